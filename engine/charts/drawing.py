"""Lays a chart out for print, with matplotlib: a title, the panels, one legend and a note."""

import io
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from engine.charts.dress import axis_labels
from engine.charts.lettering import fonts_for, inches, wrapped
from engine.charts.line_drawing import Pen
from engine.charts.panel_drawing import bar_names, draw_bars, draw_heatmap, draw_pictures
from engine.charts.panels import Bars, Chart, Heatmap, Lines, Panel, Pictures
from engine.common.arrays import Picture
from engine.common.version import program_version

# By the number of a page's columns that a figure spans.
WIDTH_INCHES = {1: 3.4, 2: 7.0}
# Type sizes, in points.
_TITLE, _LABEL, _LEGEND, _NOTE = 8, 7.5, 7, 6
_GAP = 0.05  # inches
# What a legend's entry needs beside its words, and an axis for its label and numbers.
_HANDLE, _AXIS = 0.45, 0.6
_STYLE = {
    "font.size": 7,
    "axes.labelsize": _LABEL,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "hatch.linewidth": 0.5,
    "text.parse_math": False,  # a class may be called $x$
    "pdf.fonttype": 42,  # embedded TrueType, since publishers refuse Type 3
    "svg.hashsalt": "biasswitch",
}
# The style is global to matplotlib, and two tabs may draw at once.
_LOCK = threading.Lock()


def render(chart: Chart, formats: Sequence[str], dpi: float = 300) -> list[bytes]:
    """The content of a file in each format, with the chart's recipe in its metadata."""
    with _drawn(chart) as figure:
        contents = []
        for suffix in formats:
            file = io.BytesIO()
            figure.savefig(file, format=suffix, dpi=dpi, metadata=_metadata(chart, suffix))
            figure.set_layout_engine("none")  # the layout is found once, and is the slow part
            contents.append(file.getvalue())
        return contents


def pixels(chart: Chart, width: int, height: int) -> Picture:
    """The chart as large as fits in that many pixels."""
    with _drawn(chart) as figure:
        figure.set_dpi(max(min((width, height) / figure.get_size_inches()), 30))
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
        return np.array(canvas.buffer_rgba())[..., :3]


@contextmanager
def _drawn(chart: Chart) -> Iterator[Figure]:
    # From the defaults, since a user's matplotlibrc could turn on TeX or crop the page.
    with _LOCK, matplotlib.rc_context():
        matplotlib.rcdefaults()
        style: Any = _STYLE | {"font.family": fonts_for(chart)[0]}
        matplotlib.rcParams.update(style)
        yield _figure(chart)


def _metadata(chart: Chart, suffix: str) -> dict[str, Any]:
    """Without dates, so that the same numbers give the same bytes."""
    program, recipe = f"BiasSwitch {program_version()}", chart.recipe and chart.recipe.public
    keys = {"png": ("Software", "Description"), "svg": ("Creator", "Description")}
    texts = dict(zip(keys.get(suffix, ("Creator", "Subject")), (program, recipe)))
    texts["Title"] = chart.heading.encode(errors="replace").decode()
    dates = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(suffix, {})
    return {key: text for key, text in texts.items() if text} | dates


def _grid(chart: Chart) -> tuple[float, int]:
    """The figure's width in inches, and the number of panels in a row."""
    columns = min(chart.columns, len(chart.panels))
    dense = any(isinstance(panel, Heatmap) and len(panel.columns) > 24 for panel in chart.panels)
    span = chart.width or (2 if columns > 1 or dense else 1)
    if span == 1 and columns > 1:
        columns = 2 if len(chart.panels) > 4 else 1
    elif span == 2 and columns == 1 and all(isinstance(each, Lines) for each in chart.panels):
        columns = min(2, len(chart.panels))
    return WIDTH_INCHES[span], columns


def _figure(chart: Chart) -> Figure:
    width, columns = _grid(chart)
    room = width / columns
    rows = [chart.panels[at : at + columns] for at in range(0, len(chart.panels), columns)]
    heights = [max(_height(panel, chart, room) for panel in row) for row in rows]
    layout = ConstrainedLayoutEngine()
    figure = Figure((width, sum(heights)), dpi=300, layout=layout)
    pen = Pen(chart)
    # Curves share a grid, so that their axes line up. Other panels need margins of their own.
    aligned = all(isinstance(panel, Lines) for panel in chart.panels)
    split: Any = figure.subplots if aligned else figure.subfigures
    cells = list(split(len(rows), columns, squeeze=False, height_ratios=heights).flat)
    for at, (cell, panel) in enumerate(zip(cells, chart.panels)):
        axes = cell if aligned else cell.subplots()
        _panel(axes, panel, chart, pen, room, heights[at // columns])
        if panel.title:
            entitle = cell.suptitle if isinstance(panel, Bars | Pictures) else axes.set_title
            entitle(_title(panel, room), fontsize=_TITLE)
    for cell in cells[len(chart.panels) :] if aligned else ():
        cell.set_axis_off()

    below = _add_note(figure, chart.note, width)
    below += _add_legend(figure, pen.legend, width, below)
    title = wrapped(chart.title, _TITLE + 1, width - 4 * _GAP)
    above = 0.16 * len(title.splitlines()) + _GAP * bool(title)
    whole = below + sum(heights) + above
    figure.set_size_inches(width, whole)
    figure.text(0.5, 1 - _GAP / whole, title, ha="center", va="top", size=_TITLE + 1)
    layout.set(rect=(0, below / whole, 1, sum(heights) / whole))
    return figure


def _panel(axes: Axes, panel: Panel, chart: Chart, pen: Pen, width: float, height: float) -> None:
    if isinstance(panel, Lines):
        pen.draw(axes, panel)
    elif isinstance(panel, Heatmap):
        draw_heatmap(axes, panel, chart.grey)
    elif isinstance(panel, Bars):
        draw_bars(axes, panel, bar_names(panel, chart, width), chart.grey)
    else:
        draw_pictures(axes, panel)
    x_label, y_label = axis_labels(panel)
    across = width * 0.6 if isinstance(panel, Bars) else width - _AXIS
    axes.set_xlabel(wrapped(x_label or "", _LABEL, across))
    axes.set_ylabel(wrapped(y_label or "", _LABEL, height - 0.4))


def _title(panel: Panel, width: float) -> str:
    centred_on_axes = isinstance(panel, Lines | Heatmap)
    return wrapped(panel.title, _TITLE, width - (_AXIS if centred_on_axes else 2 * _GAP))


def _height(panel: Panel, chart: Chart, width: float) -> float:
    title = 0.14 * len(_title(panel, width).splitlines())
    if isinstance(panel, Pictures):
        aspect = panel.images.shape[1] / panel.images.shape[2]
        rows = -(-len(panel.images) // panel.columns)
        return title + 0.1 + rows * (aspect + panel.columns / 22) * width / panel.columns
    if isinstance(panel, Bars):
        lines = max((name.count("\n") for name in bar_names(panel, chart, width)), default=0)
        return title + 0.52 + (0.15 + 0.1 * lines) * len(panel.names)
    if isinstance(panel, Heatmap):
        return title + 0.85 * width
    # A panel with no title belongs to the one above it.
    tall = panel.title or panel is chart.panels[0]
    return title + min(0.66 * width + 0.05, 1.6 + 0.2 * width) * (1 if tall else 0.7)


def _add_note(figure: Figure, note: str, width: float) -> float:
    """Writes the note at the foot, and gives the inches that it takes."""
    lines = wrapped(note, _NOTE, width - 4 * _GAP)
    place = figure.dpi_scale_trans
    text = figure.text(
        width / 2, _GAP, lines, transform=place, ha="center", va="bottom", size=_NOTE, color="0.25"
    )
    return _GAP + text.get_window_extent().height / figure.dpi if note else 0


def _add_legend(figure: Figure, entries: list[tuple[Any, str]], width: float, foot: float) -> float:
    """Sets the legend `foot` inches up, in as many columns as fit, and gives its height."""
    if not entries:
        return 0
    labels = [wrapped(label, _LEGEND, width - _HANDLE - 2 * _GAP) for _, label in entries]
    widths = np.array([inches(label, _LEGEND) + _HANDLE for label in labels])
    columns = max(
        count
        for count in range(1, len(labels) + 1)
        if count == 1 or sum(part.max() for part in np.array_split(widths, count)) <= width
    )
    legend = figure.legend(
        [artist for artist, _ in entries],
        labels,
        loc="lower center",
        bbox_to_anchor=(width / 2, foot),
        bbox_transform=figure.dpi_scale_trans,
        ncols=columns,
        fontsize=_LEGEND,
        frameon=False,
        borderaxespad=0,
        handlelength=2.8,
        handletextpad=0.5,
        columnspacing=1.2,
        labelspacing=0.35,
    )
    return legend.get_window_extent().height / figure.dpi
