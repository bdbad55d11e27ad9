"""Draws the panels that have no legend: heatmaps, bars and pictures."""

import numpy as np
from matplotlib.axes import Axes

from engine.charts.lettering import wrapped
from engine.charts.panels import Bars, Chart, Heatmap, Pictures

BAR_NAME_POINTS = 6.5


def draw_heatmap(axes: Axes, panel: Heatmap, grey: bool) -> None:
    """Draws the cells and their colour bar, with the numbers if there are few."""
    low, high = panel.limits
    colours = "gray" if grey else panel.colour_map
    image = axes.imshow(
        panel.values, colours, vmin=low, vmax=high, aspect="auto", interpolation="none"
    )
    axes.figure.colorbar(image, label=panel.unit)
    upright = max(map(len, panel.columns)) > 2
    for axis, names, turn in (
        (axes.xaxis, panel.columns, 90 * upright),
        (axes.yaxis, panel.rows, 0),
    ):
        every = -(-len(names) // 32)
        shown = [name[:24] for name in names[::every]]
        axis.set_ticks(range(0, len(names), every), shown, rotation=turn, fontsize=6)
    for row in panel.marked_rows:
        axes.axhspan(row - 0.5, row + 0.5, fill=False, lw=1)
    if panel.annotated and len(panel.columns) <= 12:
        for (row, column), value in np.ndenumerate(panel.values):
            ink = "black" if value > (low + high) / 2 else "white"
            axes.text(column, row, f"{value:.0f}", ha="center", va="center", color=ink, size=5)


def bar_names(panel: Bars, chart: Chart, width: float) -> list[str]:
    """The bars' names, broken so as to leave half of a panel of that width for the bars."""
    return [wrapped(chart.label(name), BAR_NAME_POINTS, width / 2) for name in panel.names]


def draw_bars(axes: Axes, panel: Bars, names: list[str], grey: bool) -> None:
    """Draws the bars, each with its interval and its value."""
    ends = None
    if panel.low is not None and panel.high is not None:
        ends = np.abs([panel.values - panel.low, panel.high - panel.values])
    places, colours = np.arange(len(names)), "0.7" if grey else panel.colours
    bars = axes.barh(places, panel.values, color=colours, xerr=ends, error_kw={"lw": 0.6})
    labels = [f"{value:,.0f}" if value >= 100 else f"{value:.3g}" for value in panel.values]
    axes.bar_label(bars, labels, padding=2, fontsize=6)
    axes.set_yticks(places, names, fontsize=BAR_NAME_POINTS)
    if panel.logarithmic:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()
    axes.margins(x=0.25, y=0.01)
    if panel.limits:  # a logarithmic axis cannot reach zero
        low, high = (None if panel.logarithmic and end <= 0 else end for end in panel.limits)
        axes.set_xlim(low, high)
    axes.invert_yaxis()


def draw_pictures(axes: Axes, panel: Pictures) -> None:
    """Draws the pictures as one mosaic, since an axes for each would take seconds to lay out."""
    count, height, width = panel.images.shape[:3]
    gap, text = max(1, width // 14), max(3, round(width * panel.columns / 22))
    rows = -(-count // panel.columns)
    sheet = np.full((rows * (height + text), panel.columns * (width + gap), 3), 255, np.uint8)
    for index, (caption, image) in enumerate(zip(panel.captions, panel.images, strict=True)):
        top, left = np.multiply(divmod(index, panel.columns), (height + text, width + gap))
        sheet[top : top + height, left : left + width] = np.atleast_3d(image)
        axes.text(
            left + width / 2, top + height + gap / 2, caption, ha="center", va="top", size=5.5
        )
    axes.imshow(sheet, interpolation="none")
    axes.set_axis_off()
