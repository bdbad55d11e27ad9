"""Writes a chart as PNG, SVG and PDF, with its numbers as CSV and as a LaTeX table."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from engine.charts.latex import SIGNATURE, chart_latex
from engine.charts.panels import Bars, Chart, Heatmap, Lines, Panel
from engine.common.arrays import Picture
from engine.common.files import write_atomically
from engine.common.progress import SILENT, Progress

FORMATS = ("png", "svg", "pdf")
SUFFIXES = (*FORMATS, "csv", "tex")


def export_chart(chart: Chart, folder: Path, name: str, progress: Progress = SILENT) -> list[Path]:
    """Writes a file for each of SUFFIXES, and gives their paths."""
    from engine.charts.drawing import render  # matplotlib would slow every start
    from engine.charts.lettering import fonts_for

    contents = [*render(chart, FORMATS), chart_csv(chart), chart_latex(chart)]
    files = dict(zip((folder / f"{name}.{suffix}" for suffix in SUFFIXES), contents, strict=True))
    # An author may well name a figure as they named a chapter.
    table = folder / f"{name}.tex"
    if table.is_file() and not table.read_bytes().startswith(SIGNATURE.encode()):
        progress.warn(f"{table} is a file of your own, so it is kept, and no table is written.")
        del files[table]
    if missing := fonts_for(chart)[1]:
        progress.warn(f"No installed font has {missing[:20]}, so {name} shows boxes there.")
    for path, content in files.items():
        write_atomically(path, content)
    return list(files)


def preview(chart: Chart, width: int, height: int) -> Picture:
    """The chart as it will print, as large as fits."""
    from engine.charts.drawing import pixels

    return pixels(chart, width, height)


def chart_csv(chart: Chart) -> bytes:
    """Every number in the chart. A series goes by its own name, whatever the legend calls it."""
    rows = ((panel.title, *row) for panel in chart.panels for row in _rows(panel))
    return csv_bytes(("panel", "series", "x", "y", "low", "high"), rows)


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """A table as UTF-8, with no cell that a spreadsheet would run."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(header)
    writer.writerows([_cell(value) for value in row] for row in rows)
    return text.getvalue().encode(errors="replace")


def _cell(value: object) -> object:
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else f"{value:.6g}"
    # A spreadsheet would run a name such as =1+1 as a formula.
    if isinstance(value, str) and value.lstrip(" \n").startswith(tuple("=+-@\t\r")):
        return f"'{value}"
    return value


def _rows(panel: Panel) -> Iterator[tuple[object, ...]]:
    if isinstance(panel, Lines):
        for curve in panel.curves:
            for point, (x, y) in enumerate(zip(curve.x, curve.y, strict=True)):
                ends = (None if end is None else end[point] for end in (curve.low, curve.high))
                yield curve.name, x, y, *ends
        yield from ((band.name, None, None, band.start, band.end) for band in panel.bands)
        yield from ((mark.name, mark.x, None, None, None) for mark in panel.marks)
    elif isinstance(panel, Heatmap):
        for (row, column), value in np.ndenumerate(panel.values):
            ends = (None if end is None else end[row, column] for end in (panel.low, panel.high))
            yield panel.rows[row], panel.columns[column], value, *ends
    elif isinstance(panel, Bars):
        for row, name in enumerate(panel.names):
            ends = (None if end is None else end[row] for end in (panel.low, panel.high))
            yield name, None, panel.values[row], *ends
    else:
        for caption, image in zip(panel.captions, panel.images, strict=True):
            yield "mean pixel", caption, float(image.mean() / 255), None, None
