"""What a plot shows, as plain data. The window draws it, and so does `export`."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from engine.common.arrays import Floats, Ints

GREY = "#8C8C8C"


@dataclass(frozen=True, eq=False)
class Curve:
    name: str
    colour: str
    x: Floats
    y: Floats
    # The ends of a 95% interval.
    low: Floats | None = None
    high: Floats | None = None
    style: Literal["line", "dashed", "points", "area"] = "line"
    in_legend: bool = True


@dataclass(frozen=True)
class Band:
    """A shaded range of x."""

    name: str
    start: float
    end: float
    colour: str = GREY


@dataclass(frozen=True)
class Mark:
    """An upright line."""

    name: str
    x: float
    colour: str = GREY


@dataclass(frozen=True, eq=False)
class Lines:
    title: str
    x_label: str
    y_label: str
    curves: list[Curve]
    bands: list[Band] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    x_range: tuple[float, float] | None = None
    y_range: tuple[float, float] | None = None


@dataclass(frozen=True, eq=False)
class Heatmap:
    title: str
    x_label: str
    y_label: str
    columns: list[str]
    rows: list[str]
    values: Floats  # (row, column); NaN where there is nothing yet
    unit: str
    limits: tuple[float, float]
    marked_rows: list[int] = field(default_factory=list)
    annotated: bool = False
    # The ends of each value's 95% interval.
    low: Floats | None = None
    high: Floats | None = None

    @property
    def colour_map(self) -> str:
        return "coolwarm" if self.limits[0] < 0 else "cividis"


@dataclass(frozen=True, eq=False)
class Bars:
    title: str
    unit: str
    names: list[str]
    colours: list[str]
    values: Floats
    low: Floats | None = None
    high: Floats | None = None
    logarithmic: bool = False


@dataclass(frozen=True, eq=False)
class Pictures:
    title: str
    captions: list[str]
    images: NDArray[Any]  # 8-bit values, whatever their type
    columns: int


Panel = Lines | Heatmap | Bars | Pictures


@dataclass(frozen=True, eq=False)
class Chart:
    panels: list[Panel]
    note: str = ""
    columns: int = 1
    # What the numbers show, in sentences made from them.
    findings: list[str] = field(default_factory=list)
    # Whether the numbers came with the program, and were not computed on this machine.
    shipped: bool = False


def accuracy_range(curves: list[Curve]) -> tuple[float, float]:
    """In percent. The floor moves in steps, so that a live axis stands still."""
    values = np.concatenate([[100], *(curve.y for curve in curves)])
    return float(next(floor for floor in (90, 75, 50, 0) if floor <= np.nanmin(values))), 100.5


def confusion(names: list[str], classes: Ints, truth: Ints, answers: Ints) -> Heatmap:
    counts = (truth == classes[:, None]).astype(float) @ (answers[:, None] == classes)
    # Scaled to the mistakes, which the diagonal would otherwise drown.
    limit = max(1.5 * float((counts - np.diag(counts.diagonal())).max()), 1)
    return Heatmap(
        "Confusion", "Answer", "Truth", names, names, counts, "Images", (0, limit), annotated=True
    )
