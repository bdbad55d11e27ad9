"""Bias tables, and the step functions that pick a set or a polarity by level."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import product
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats, Ints


class Depth(IntEnum):
    """Which layers' biases switch. Stored files hold the numbers."""

    NO_LAYERS = 0
    FIRST_LAYER = 1
    ALL_LAYERS = 2

    def of(self, layers: Iterable[str]) -> list[str]:
        """Those of a network's layers that switch."""
        return list(layers)[: None if self == Depth.ALL_LAYERS else self]


@dataclass(frozen=True)
class Steps[Value]:
    """`values[0]` holds up to `points[0]`, `values[1]` up to `points[1]`, and so on."""

    points: tuple[float, ...]
    values: tuple[Value, ...]

    def __post_init__(self) -> None:
        if len(self.values) != len(self.points) + 1 or list(self.points) != sorted(self.points):
            raise ValueError("switch points must rise, and have one more value than points")

    def at(self, level: float) -> Value:
        """The value at this level."""
        return self.values[bisect_left(self.points, level)]


@dataclass(frozen=True, eq=False)
class BiasTable:
    """For each level, a row of biases by layer name and a gain for the first layer."""

    levels: Floats
    biases: dict[str, Floats]
    gain: Floats

    def pieces(self, nearest: bool, extrapolate: bool) -> tuple[Floats, Ints]:
        """Rising ranges of the level: where each ends, and the two rows that it runs between."""
        levels, last = self.levels, len(self.levels) - 1
        if nearest:
            # Rounded, so that a level that is halfway in decimals always takes the lower row.
            halfway = ((levels[:-1] + levels[1:]) / 2).round(9)
            return np.append(halfway, np.inf), np.arange(last + 1).repeat(2).reshape(-1, 2)
        # Each row gives two ranges: the one that leads up to it, and its own level exactly.
        ends = np.column_stack([np.nextafter(levels, -np.inf), levels])
        between = [(row + back, row) for row in range(last + 1) for back in (-1, 0)]
        below, above = ((0, 1), (last - 1, last)) if extrapolate else ((0, 0), (last, last))
        return np.append(ends, np.inf), np.array([below, *between[1:], above])

    def cut(self, rows: slice) -> BiasTable:
        """The table with only these rows."""
        biases = {name: values[rows] for name, values in self.biases.items()}
        return BiasTable(self.levels[rows], biases, self.gain[rows])


class TableKey(NamedTuple):
    """What one table is for."""

    kind: str
    layers: Depth = Depth.ALL_LAYERS
    polarity: int = 1


@dataclass(frozen=True)
class SetTables:
    """All tables of one parameter set."""

    tables: dict[TableKey, BiasTable] = field(default_factory=dict)
    # By noise kind, then by which layers switch.
    polarities: dict[str, dict[Depth, Steps[int]]] = field(default_factory=dict)

    def find(self, kind: str, layers: Depth, polarity: int) -> tuple[BiasTable, int] | None:
        """The closest table, and the polarity that it was tuned for.

        A jointly trained set has two-layer tables only; their first layer serves for one layer.
        """
        for sign, depth in product((polarity, -polarity), (layers, Depth.ALL_LAYERS)):
            if table := self.tables.get(TableKey(kind, depth, sign)):
                return table, sign
        return None

    def polarity(self, kind: str, layers: Depth) -> Steps[int]:
        """By level, 1 where the first layer is used as it is, and -1 where it is reversed."""
        return self.polarities.get(kind, {}).get(layers, Steps((), (1,)))

    @property
    def kinds(self) -> set[str]:
        """The noise kinds that have a table."""
        return {key.kind for key in self.tables}
