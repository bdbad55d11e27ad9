"""Draws charts for print, with matplotlib. Markers and dashes keep them readable in greyscale."""

import io
import textwrap
import threading
from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure, SubFigure

from engine.charts.panels import Bars, Chart, Heatmap, Lines, Panel, Pictures
from engine.common.arrays import Picture

COLUMN_INCHES = 3.4
_MARKERS = "os^Dv<>PX*hp"
_STYLE: Any = {
    "font.size": 7,
    "axes.titlesize": 7.5,
    "legend.fontsize": 6.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "text.parse_math": False,  # a class may be called $x$
    "pdf.fonttype": 42,
    "svg.hashsalt": "biasswitch",
}
# Without dates, the same numbers give the same bytes.
_METADATA: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
# The style is global to matplotlib, and two tabs may draw at once.
_LOCK = threading.Lock()


def render(chart: Chart, formats: Sequence[str], dpi: float = 300) -> list[bytes]:
    with _LOCK, matplotlib.rc_context(_STYLE):
        figure = _figure(chart)
        contents = []
        for suffix in formats:
            file = io.BytesIO()
            figure.savefig(file, format=suffix, dpi=dpi, metadata=_METADATA.get(suffix))
            figure.set_layout_engine("none")  # the layout is found once, and is the slow part
            contents.append(file.getvalue())
        return contents


def pixels(chart: Chart, width: int, height: int) -> Picture:
    with _LOCK, matplotlib.rc_context(_STYLE):
        figure = _figure(chart)
        figure.set_dpi(max(min((width, height) / figure.get_size_inches()), 30))
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
        return np.array(canvas.buffer_rgba())[..., :3]


def _figure(chart: Chart) -> Figure:
    columns = min(chart.columns, len(chart.panels))
    rows = [chart.panels[at : at + columns] for at in range(0, len(chart.panels), columns)]
    dense = any(isinstance(panel, Heatmap) and len(panel.columns) > 24 for panel in chart.panels)
    width = COLUMN_INCHES * (2.06 if columns > 1 or dense else 1)
    lines = [panel for panel in chart.panels if isinstance(panel, Lines)]
    names = list(dict.fromkeys(curve.name for panel in lines for curve in panel.curves))
    one_legend = columns > 2
    note = textwrap.fill(chart.note, int(width * 19))
    heights = [max(_height(panel, width / columns, one_legend) for panel in row) for row in rows]
    extra = 0.1 * len(note.splitlines()) + 0.3 * one_legend
    figure = Figure((width, sum(heights) + extra), layout="constrained")
    cells = figure.subfigures(len(rows), columns, squeeze=False, height_ratios=heights)

    entries: dict[str, Any] = {}
    for cell, panel in zip(cells.flat, chart.panels):
        if isinstance(panel, Pictures):
            _pictures(cell, panel)
            continue
        axes = cell.subplots()
        axes.set_title(textwrap.fill(panel.title, int(width / columns * 15)))
        if isinstance(panel, Lines):
            _lines(axes, panel, names)
            handles, labels = axes.get_legend_handles_labels()
            entries |= zip(labels, handles)
            if handles and not one_legend:
                cell.legend(handles, labels, loc="outside lower center", ncols=2, frameon=False)
        elif isinstance(panel, Heatmap):
            _heatmap(axes, panel)
        else:
            _bars(axes, panel)
    if one_legend and entries:
        figure.legend(entries.values(), entries, loc="outside upper center", ncols=6, frameon=False)
    if note:
        figure.supxlabel(note, fontsize=6, color="0.3")
    return figure


def _height(panel: Panel, width: float, one_legend: bool) -> float:
    if isinstance(panel, Pictures):
        aspect = panel.images.shape[1] / panel.images.shape[2]
        return 0.25 + -(-len(panel.images) // panel.columns) * (
            aspect * width / panel.columns + 0.15
        )
    if isinstance(panel, Bars):
        return 0.65 + 0.15 * len(panel.names)
    if isinstance(panel, Heatmap):
        return 0.88 * width
    entries = sum(curve.in_legend for curve in panel.curves) + len(panel.marks) + bool(panel.bands)
    return 1.75 if one_legend else 2.3 + 0.135 * -(-entries // 2)


def _lines(axes: Axes, panel: Lines, names: list[str]) -> None:
    for number, band in enumerate(panel.bands):
        label = None if number else band.name
        axes.axvspan(band.start, band.end, color=band.colour, alpha=0.16, lw=0, label=label)
    for curve in panel.curves:
        number = names.index(curve.name)
        style: dict[str, Any] = {
            "color": curve.colour,
            "label": curve.name if curve.in_legend else None,
        }
        if curve.style == "area":
            axes.fill_between(
                curve.x, curve.y, alpha=0.35, lw=0, hatch=["//", "\\\\"][number % 2] * 2, **style
            )
            continue
        style |= {"marker": _MARKERS[number % len(_MARKERS)], "ms": 3, "mew": 0.7, "lw": 1}
        if curve.style == "points":
            ends = None
            if curve.low is not None and curve.high is not None:
                ends = np.abs([curve.y - curve.low, curve.high - curve.y])
            axes.errorbar(curve.x, curve.y, ends, ls="none", **style)
            continue
        if curve.style == "dashed":
            style |= {"ls": "--", "mfc": "white"}
        axes.plot(curve.x, curve.y, markevery=max(1, len(curve.x) // 10), **style)
        if curve.low is not None and curve.high is not None:
            axes.fill_between(curve.x, curve.low, curve.high, color=curve.colour, alpha=0.2, lw=0)
    for number, mark in enumerate(panel.marks):
        dashes = [":", "--", "-.", "-"][number % 4]
        axes.axvline(mark.x, color=mark.colour, lw=0.9, ls=dashes, label=mark.name or None)
    axes.set(xlabel=panel.x_label, ylabel=panel.y_label)
    if panel.x_range:
        axes.set_xlim(panel.x_range)
    if panel.y_range:
        axes.set_ylim(panel.y_range)
    axes.grid(lw=0.3, alpha=0.5)


def _heatmap(axes: Axes, panel: Heatmap) -> None:
    low, high = panel.limits
    image = axes.imshow(
        panel.values, panel.colour_map, vmin=low, vmax=high, aspect="auto", interpolation="none"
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
    axes.set(xlabel=panel.x_label, ylabel=panel.y_label)
    for row in panel.marked_rows:
        axes.axhspan(row - 0.5, row + 0.5, fill=False, lw=1)
    if panel.annotated and len(panel.columns) <= 12:
        for (row, column), value in np.ndenumerate(panel.values):
            ink = "black" if value > (low + high) / 2 else "white"
            axes.text(column, row, f"{value:.0f}", ha="center", va="center", color=ink, size=5)


def _bars(axes: Axes, panel: Bars) -> None:
    ends = None
    if panel.low is not None and panel.high is not None:
        ends = np.abs([panel.values - panel.low, panel.high - panel.values])
    places = np.arange(len(panel.names))
    bars = axes.barh(places, panel.values, color=panel.colours, xerr=ends, error_kw={"lw": 0.6})
    labels = [f"{value:,.0f}" if value >= 100 else f"{value:.3g}" for value in panel.values]
    axes.bar_label(bars, labels, padding=2, fontsize=6)
    axes.set_yticks(places, panel.names)
    if panel.logarithmic:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()
    axes.margins(x=0.25, y=0.01)
    axes.invert_yaxis()
    axes.set_xlabel(panel.unit)


def _pictures(cell: SubFigure, panel: Pictures) -> None:
    """One mosaic, since an axes for each picture would take seconds to lay out."""
    count, height, width = panel.images.shape[:3]
    gap, text = max(1, width // 14), max(3, round(width * panel.columns / 22))
    rows = -(-count // panel.columns)
    sheet = np.full((rows * (height + text), panel.columns * (width + gap), 3), 255, np.uint8)
    axes = cell.subplots()
    for index, (caption, image) in enumerate(zip(panel.captions, panel.images, strict=True)):
        top, left = np.multiply(divmod(index, panel.columns), (height + text, width + gap))
        sheet[top : top + height, left : left + width] = np.atleast_3d(image)
        axes.text(
            left + width / 2, top + height + gap / 2, caption, ha="center", va="top", size=5.5
        )
    axes.imshow(sheet, interpolation="none")
    axes.set_axis_off()
    axes.set_title(panel.title)
