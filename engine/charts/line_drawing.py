"""Draws panels of curves, and collects their legend."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from engine.charts.panels import Chart, Curve, Lines

_MARKERS = "os^Dv<>PX*hp"
# In grey, curves differ in their dashes and in whether their markers are filled.
_DASHES: list[Any] = ["-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.3, 1, 1.3))]
_GREYS = ("0", "0", "0", "0.3", "0.45")
_BAND_OPACITY = 0.2


class Pen:
    """Draws all of a chart's curves, so that a name has one look and one entry in the legend."""

    def __init__(self, chart: Chart) -> None:
        self._chart = chart
        self._first: dict[str, Curve] = {}
        for panel in chart.panels:
            for curve in panel.curves if isinstance(panel, Lines) else ():
                self._first.setdefault(curve.name, curve)
        self._series: dict[str, Any] = {}
        self._others: dict[str, Any] = {}

    @property
    def legend(self) -> list[tuple[Any, str]]:
        """An artist and its words for each series so far, and then for what else was drawn."""
        series = [(artist, self._chart.label(name)) for name, artist in self._series.items()]
        return series + [(artist, words) for words, artist in self._others.items() if words]

    def draw(self, axes: Axes, panel: Lines) -> None:
        """Draws one panel, without its title and labels."""
        grey = self._chart.grey
        for band in panel.bands:
            look: dict[str, Any] = (
                {"facecolor": "none", "edgecolor": "0.75", "hatch": "////"}
                if grey
                else {"color": band.colour, "alpha": 0.16}
            )
            span = axes.axvspan(band.start, band.end, lw=0, zorder=0, **look)
            self._others.setdefault(band.label or band.name, span)
        for curve in panel.curves:
            artist = self._curve(axes, curve)
            # The window names dots in its own key, which a printed figure lacks.
            if curve.name and (curve.in_legend or curve.style == "points"):
                self._series.setdefault(curve.name, artist)
        for number, mark in enumerate(panel.marks):
            dashes = [":", "--", "-.", "-"][number % 4]
            line = axes.axvline(mark.x, color="0.2" if grey else mark.colour, lw=0.9, ls=dashes)
            self._others.setdefault(mark.name, line)
        if panel.x_range:
            axes.set_xlim(panel.x_range)
        if panel.y_range:
            axes.set_ylim(panel.y_range)
        axes.grid(lw=0.3, color="0.85")
        axes.set_axisbelow(True)

    def _curve(self, axes: Axes, curve: Curve) -> Any:
        number, grey = list(self._first).index(curve.name), self._chart.grey
        colour = _GREYS[number % len(_GREYS)] if grey else self._first[curve.name].colour
        if curve.style == "area":
            hatch = ["////", "\\\\\\\\"][number % 2]
            look: dict[str, Any] = (
                {"facecolor": "none", "edgecolor": colour, "lw": 0.6}
                if grey
                else {"color": colour, "alpha": 0.35, "lw": 0}
            )
            return axes.fill_between(curve.x, curve.y, hatch=hatch, **look)
        look = {"color": colour, "marker": _MARKERS[number % len(_MARKERS)]}
        look |= {"ms": 3.4, "mew": 0.7, "lw": 1}
        if curve.style == "dashed" or (grey and number % 2):
            look["mfc"] = "white"
        low, high = curve.low, curve.high
        if curve.style == "points":
            ends = None if low is None or high is None else np.abs([curve.y - low, high - curve.y])
            dots = axes.errorbar(curve.x, curve.y, ends, ls="none", **look)
            if ends is not None:
                key = axes.errorbar([np.nan], [np.nan], [[1], [1]], ls="none", color="0.3", lw=1)
                self._others.setdefault(f"Bars: {self._chart.interval}", key)
            return dots[0]
        if low is not None and high is not None:
            shade = "0.45" if grey else colour
            axes.fill_between(curve.x, low, high, color=shade, alpha=_BAND_OPACITY, lw=0)
            patch = Patch(color="0.45", alpha=1.5 * _BAND_OPACITY, lw=0)
            self._others.setdefault(f"Bands: {self._chart.interval}", patch)
        dashes = _DASHES[number % len(_DASHES) if grey else curve.style == "dashed"]
        every = max(1, len(curve.x) // 10)
        return axes.plot(curve.x, curve.y, ls=dashes, markevery=every, **look)[0]
