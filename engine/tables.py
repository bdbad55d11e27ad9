"""Bias tables, and the step functions that pick a set or a polarity by level."""

from dataclasses import dataclass, field
from itertools import product
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from engine.arrays import Floats, Ints

Value = TypeVar("Value")


@dataclass(frozen=True)
class Steps(Generic[Value]):
    """`values[0]` holds up to `points[0]`, `values[1]` up to `points[1]`, and so on."""

    points: tuple[float, ...]
    values: tuple[Value, ...]

    def __post_init__(self) -> None:
        if len(self.values) != len(self.points) + 1 or list(self.points) != sorted(self.points):
            raise ValueError("switch points must rise, and have one more value than points")

    def index(self, levels: Floats) -> Ints:
        return np.searchsorted(self.points, levels)

    def at(self, level: float) -> Value:
        return self.values[self.index(np.array([level]))[0]]


@dataclass(frozen=True, eq=False)
class BiasTable:
    """For each level, a row of biases by layer name and a gain for the first layer."""

    levels: Floats
    biases: dict[str, Floats]
    gain: Floats

    def locate(
        self, levels: Floats, nearest: bool = False, extrapolate: bool = False
    ) -> tuple[Ints, Floats]:
        """The row below each level, and how far the level is on the way to the next row."""
        below = np.searchsorted(self.levels[1:-1], levels, side="right")
        low, high = self.levels[below], self.levels[below + 1]
        part = ((levels - low) / (high - low)).astype(np.float32)
        if nearest:
            return below, (part > 0.5).astype(np.float32)
        return below, part if extrapolate else part.clip(0, 1)

    def read(self, below: Ints, part: Floats) -> tuple[dict[str, Floats], Floats]:
        biases = {name: blend(rows, below, part[:, None]) for name, rows in self.biases.items()}
        return biases, blend(self.gain, below, part)

    def cut(self, rows: slice) -> "BiasTable":
        biases = {name: values[rows] for name, values in self.biases.items()}
        return BiasTable(self.levels[rows], biases, self.gain[rows])


def blend(rows: Floats, below: Ints, part: Floats) -> Floats:
    return rows[below] * (1 - part) + rows[below + 1] * part


class TableKey(NamedTuple):
    kind: str
    layers: int
    polarity: int


@dataclass(frozen=True)
class SetTables:
    """All tables of one parameter set."""

    tables: dict[TableKey, BiasTable] = field(default_factory=dict)
    # By noise kind, then by how many layers switch: 0, 1 or 2.
    polarities: dict[str, dict[int, Steps[int]]] = field(default_factory=dict)

    def find(self, kind: str, layers: int, polarity: int) -> tuple[BiasTable, int] | None:
        """The closest table, and the polarity that it was tuned for.

        A jointly trained set has two-layer tables only; their first layer serves for one layer.
        """
        for sign, depth in product((polarity, -polarity), (layers, 2)):
            if table := self.tables.get(TableKey(kind, depth, sign)):
                return table, sign
        return None

    def polarity(self, kind: str, layers: int) -> Steps[int]:
        return self.polarities.get(kind, {}).get(layers, Steps((), (1,)))
