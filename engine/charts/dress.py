"""Changes how a finished chart looks, without computing it again."""

import math
import unicodedata
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from engine.charts.panels import ACCURACY, Bars, Chart, Curve, Heatmap, Lines, Panel
from engine.charts.recipe import Word, options
from engine.common.arrays import Floats
from engine.common.errors import UserError

MAX_TEXT = 200
MAX_LIMIT = 1e9
Measure = Literal["accuracy", "error"]
# An axis's two ends. None leaves an end as the chart has it.
Limits = tuple[float | None, float | None]
NO_LIMITS: Limits = (None, None)
# Each axis of accuracy, with the same axis of error.
_ERRORS = {ACCURACY: "Error (%)", "Mean accuracy (%)": "Mean error (%)"}
_OPPOSITES: dict[Measure | None, dict[str, str]] = {
    None: {},
    "error": _ERRORS,
    "accuracy": {error: accuracy for accuracy, error in _ERRORS.items()},
}
# The commands that take a dress's options.
_COMMANDS = ("evaluate", "figures")


@dataclass(frozen=True)
class Dress:
    """The user's wishes for a chart. Empty text and None leave a thing as the chart has it."""

    title: str = ""
    x_label: str = ""
    y_label: str = ""
    x_limits: Limits = NO_LIMITS
    y_limits: Limits = NO_LIMITS
    # By a series' own name, what to call it.
    names: dict[str, str] = field(default_factory=dict)
    measure: Measure | None = None
    width: Literal[1, 2] | None = None
    grey: bool = False
    note: bool = True

    def check(self) -> None:
        """Raises UserError if it cannot be drawn."""
        for text in (self.title, self.x_label, self.y_label, *self.names.values()):
            if len(text) > MAX_TEXT:
                raise UserError(f"A title, label or name has a limit of {MAX_TEXT} characters.")
            if any(unicodedata.category(each) in ("Cc", "Cs") for each in text.replace("\n", "")):
                raise UserError(f"{text!r} holds a character that cannot be printed.")
        for low, high in (self.x_limits, self.y_limits):
            if not all(end is None or abs(end) <= MAX_LIMIT for end in (low, high)):
                raise UserError(f"An axis's limits must lie within {MAX_LIMIT:,.0f} of zero.")
            if low is not None and high is not None and low >= high:
                raise UserError(f"An axis cannot go from {low:g} up to {high:g}.")

    @property
    def words(self) -> list[Word]:
        """The options that ask for it on the command line."""
        names = (options(name=f"{name}={label}") for name, label in self.names.items())
        return [
            *options(title=self.title, x_label=self.x_label, y_label=self.y_label),
            *options(x_limits=self.x_limits != NO_LIMITS and self.x_limits),
            *options(y_limits=self.y_limits != NO_LIMITS and self.y_limits),
            *(word for pair in names for word in pair),
            *options(error=self.measure == "error", accuracy=self.measure == "accuracy"),
            *options(columns=self.width, grey=self.grey, no_note=not self.note),
        ]


def dressed(chart: Chart, dress: Dress) -> Chart:
    """The chart as the dress asks for it, with the dress in its recipe."""
    dress.check()
    dress = replace(
        dress, names={name: dress.names[name] for name in series(chart) if dress.names.get(name)}
    )
    panels = [_with_names(_measured(panel, dress.measure), dress.names) for panel in chart.panels]
    main = main_panel(replace(chart, panels=panels))
    panels = [_with_axes(panel, main, dress) for panel in panels]
    title, titled = chart.title, [at for at, panel in enumerate(panels) if panel.title] or [0]
    if dress.title and (title or len(titled) > 1):
        title = dress.title
    elif dress.title:
        panels[titled[0]] = replace(panels[titled[0]], title=dress.title)
    recipe = chart.recipe
    if recipe and recipe.words and recipe.words[0] in _COMMANDS:
        recipe = recipe.extended(*dress.words)
    return replace(
        chart,
        panels=panels,
        title=title,
        note=chart.note * dress.note,
        labels=chart.labels | dress.names,
        width=dress.width or chart.width,
        grey=dress.grey,
        recipe=recipe,
    )


def series(chart: Chart) -> list[str]:
    """The names of a chart's curves and bars, each once."""
    names: list[str] = []
    for panel in chart.panels:
        if isinstance(panel, Lines):
            names += [curve.name for curve in panel.curves]
        elif isinstance(panel, Bars):
            names += panel.names
    return list(filter(None, dict.fromkeys(names)))


def main_panel(chart: Chart) -> Panel:
    """The panel whose axes a dress speaks of: the first with curves, or else the first."""
    return next((panel for panel in chart.panels if isinstance(panel, Lines)), chart.panels[0])


def axis_labels(panel: Panel) -> tuple[str | None, str | None]:
    """A panel's x and y labels, with None for an axis that takes none."""
    if isinstance(panel, Lines | Heatmap):
        return panel.x_label, panel.y_label
    return panel.unit if isinstance(panel, Bars) else None, None


def measure_of(chart: Chart) -> Measure | None:
    """Whether the chart shows accuracy or error. None if it shows neither."""
    labels = [label for panel in chart.panels for label in axis_labels(panel)]
    shown = next((each for each in labels if each in (*_ERRORS, *_ERRORS.values())), None)
    return None if shown is None else "accuracy" if shown in _ERRORS else "error"


def _measured(panel: Panel, measure: Measure | None) -> Panel:
    opposites = _OPPOSITES[measure]
    if isinstance(panel, Lines) and panel.y_label in opposites:
        curves = [
            replace(each, y=100 - each.y, low=_rest(each.high), high=_rest(each.low))
            for each in panel.curves
        ]
        span = panel.y_range and (100 - panel.y_range[1], 100 - panel.y_range[0])
        return replace(panel, y_label=opposites[panel.y_label], curves=curves, y_range=span)
    if isinstance(panel, Bars) and panel.unit in opposites:
        values, low, high = 100 - panel.values, _rest(panel.high), _rest(panel.low)
        return replace(panel, unit=opposites[panel.unit], values=values, low=low, high=high)
    return panel


def _rest(percent: Floats | None) -> Floats | None:
    return None if percent is None else 100 - percent


def _with_names(panel: Panel, names: dict[str, str]) -> Panel:
    """Renames a series where a panel's own words speak of it."""
    if not isinstance(panel, Lines):
        return panel
    phrases = {
        form.format(name): form.format(label)
        for form in ("{} wins", "Lead over {} (points)")
        for name, label in names.items()
    }
    bands = [replace(band, label=phrases.get(band.name, "")) for band in panel.bands]
    return replace(panel, bands=bands, y_label=phrases.get(panel.y_label, panel.y_label))


def _with_axes(panel: Panel, main: Panel, dress: Dress) -> Panel:
    """Axes change in the main panel, and in those that show the same quantity."""
    if isinstance(panel, Lines) and isinstance(main, Lines):
        x_range = _limited(dress.x_limits, panel.x_range, [curve.x for curve in panel.curves])
        panel = replace(panel, x_label=dress.x_label or panel.x_label, x_range=x_range)
        if panel.y_label == main.y_label:
            y_range = _limited(dress.y_limits, panel.y_range, list(map(_heights, panel.curves)))
            return replace(panel, y_label=dress.y_label or panel.y_label, y_range=y_range)
    elif isinstance(panel, Bars) and isinstance(main, Bars) and panel.unit == main.unit:
        start = panel.values / 2 if panel.logarithmic else np.zeros(1)
        limits = _limited(dress.x_limits, panel.limits, [start, 1.25 * panel.values])
        return replace(panel, unit=dress.x_label or panel.unit, limits=limits)
    elif isinstance(panel, Heatmap) and isinstance(main, Heatmap):
        x_label, y_label = dress.x_label or panel.x_label, dress.y_label or panel.y_label
        return replace(panel, x_label=x_label, y_label=y_label)
    return panel


def _heights(curve: Curve) -> Floats:
    return np.concatenate([each for each in (curve.y, curve.low, curve.high) if each is not None])


def _limited(
    wanted: Limits, own: tuple[float, float] | None, values: list[Floats]
) -> tuple[float, float] | None:
    """The wanted ends, with the panel's own or its data's for one that is not given."""
    if wanted == NO_LIMITS:
        return own
    finite = [float(value) for each in values for value in each if math.isfinite(value)]
    usual = own or (min(finite, default=0), max(finite, default=1))
    low, high = (end if given is None else given for given, end in zip(wanted, usual))
    if low < high:
        return low, high
    return (high - 1, high) if wanted[0] is None else (low, low + 1)
