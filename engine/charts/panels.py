"""What a plot shows, as plain data. The window draws it, and so does `export`."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from engine.charts.recipe import Recipe
from engine.common.arrays import Floats, Ints

GREY = "#8C8C8C"
ACCURACY = "Accuracy (%)"


@dataclass(frozen=True, eq=False)
class Curve:
    """One series of points. Curves of the same name look alike in all of a chart's panels."""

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
    # What the legend calls it, where that is not its name.
    label: str = ""


@dataclass(frozen=True)
class Mark:
    """An upright line."""

    name: str
    x: float
    colour: str = GREY


@dataclass(frozen=True, eq=False)
class Lines:
    """A panel of curves on one pair of axes."""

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
    """A panel of coloured cells."""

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
        """The name of its colours, in matplotlib."""
        return "coolwarm" if self.limits[0] < 0 else "cividis"


@dataclass(frozen=True, eq=False)
class Bars:
    """A panel of level bars, each with a name."""

    title: str
    unit: str
    names: list[str]
    colours: list[str]
    values: Floats
    low: Floats | None = None
    high: Floats | None = None
    logarithmic: bool = False
    limits: tuple[float, float] | None = None


@dataclass(frozen=True, eq=False)
class Pictures:
    """A panel of small pictures, each with a caption."""

    title: str
    captions: list[str]
    images: NDArray[Any]  # 8-bit values, whatever their type
    columns: int


Panel = Lines | Heatmap | Bars | Pictures


@dataclass(frozen=True, eq=False)
class Chart:
    """A whole figure: its panels in rows of `columns`, and a note under them."""

    panels: list[Panel]
    note: str = ""
    columns: int = 1
    # What the numbers show, in sentences made from them.
    findings: list[str] = field(default_factory=list)
    # Whether the numbers came with the program, and were not computed on this machine.
    shipped: bool = False
    # Above all the panels.
    title: str = ""
    # What the legend calls each series, where that is not its name. The CSV keeps the name.
    labels: dict[str, str] = field(default_factory=dict)
    # What the legend says of the curves' `low` and `high`.
    interval: str = "95% interval"
    # How many columns of a page it spans: 1 or 2. None leaves that to its panels.
    width: int | None = None
    grey: bool = False
    recipe: Recipe | None = None

    @property
    def heading(self) -> str:
        """Its own title or, if only one panel has a title, that."""
        titles = [panel.title for panel in self.panels if panel.title]
        return self.title or (titles[0] if len(titles) == 1 else "")

    def label(self, name: str) -> str:
        """What the reader sees for a series' name."""
        return self.labels.get(name, name)


def accuracy_range(curves: list[Curve]) -> tuple[float, float]:
    """An accuracy axis, in percent. Its floor moves in steps, so that a live axis stands still."""
    values = np.concatenate([[100], *(curve.y for curve in curves)])
    return float(next(floor for floor in (90, 75, 50, 0) if floor <= np.nanmin(values))), 100.5


def confusion(names: list[str], classes: Ints, truth: Ints, answers: Ints) -> Heatmap:
    """How often each of `classes` was taken for each other."""
    counts = (truth == classes[:, None]).astype(float) @ (answers[:, None] == classes)
    # Scaled to the mistakes, which the diagonal would otherwise drown.
    limit = max(1.5 * float((counts - np.diag(counts.diagonal())).max()), 1)
    return Heatmap(
        "Confusion", "Answer", "Truth", names, names, counts, "Images", (0, limit), annotated=True
    )
