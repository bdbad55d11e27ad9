"""Writes a chart as PNG, SVG and PDF, with its numbers as CSV."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.charts.panels import Bars, Chart, Heatmap, Lines, Panel
from engine.common.arrays import Picture
from engine.common.files import write_atomically

FORMATS = ("png", "svg", "pdf")


def export_chart(chart: Chart, folder: Path, name: str) -> list[Path]:
    from engine.charts.drawing import render  # matplotlib would slow every start

    contents = dict(zip(FORMATS, render(chart, FORMATS), strict=True)) | {"csv": chart_csv(chart)}
    for suffix, content in contents.items():
        write_atomically(folder / f"{name}.{suffix}", content)
    return [folder / f"{name}.{suffix}" for suffix in contents]


def preview(chart: Chart, width: int, height: int) -> Picture:
    """The chart as it will print, as large as fits. A wide screen gets its panels side by side."""
    from engine.charts.drawing import pixels

    side_by_side = width > 1.3 * height and all(isinstance(panel, Lines) for panel in chart.panels)
    return pixels(replace(chart, columns=max(chart.columns, 1 + side_by_side)), width, height)


def chart_csv(chart: Chart) -> bytes:
    rows = ((panel.title, *row) for panel in chart.panels for row in _rows(panel))
    return csv_bytes(("panel", "series", "x", "y", "low", "high"), rows)


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(header)
    writer.writerows([_cell(value) for value in row] for row in rows)
    return text.getvalue().encode(errors="replace")


def _cell(value: object) -> object:
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else f"{value:.6g}"
    # A spreadsheet would run a name such as =1+1 as a formula.
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")):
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
