"""A chart's numbers as LaTeX tables. The file compiles alone, and also by `\\input`."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.charts.latex_text import CHARACTER_MACRO, latex_text
from engine.charts.panels import Bars, Chart, Heatmap, Lines, Panel
from engine.common.arrays import Floats

SIGNATURE = "% Written by BiasSwitch."
# What fits on a page. A larger table is cut into several.
_MOST_COLUMNS, _MOST_LINES = 5, 42
# LaTeX holds back only so many tables while it looks for room.
_MOST_WAITING = 12
# Within a document, LaTeX has made \@nodocument do nothing.
_OPENING = r"""\expandafter\ifx\csname @nodocument\endcsname\relax\def\biasswitchend{}\else
\documentclass{article}\def\biasswitchend{\end{document}}\begin{document}\fi"""


class _Table(NamedTuple):
    quantity: str
    corner: str
    rows: list[str]
    columns: list[str]
    # As (row, column, 3): the value and the ends of its interval, each NaN if there is none.
    cells: Floats


def chart_latex(chart: Chart) -> bytes:
    """A table for each panel, under the recipe as comments."""
    floats = [each for panel in chart.panels for each in _floats(chart, panel)]
    for at in range(_MOST_WAITING, len(floats), _MOST_WAITING):
        floats[at] = f"\\clearpage\n{floats[at]}"
    recipe = chart.recipe.public.splitlines() if chart.recipe else []
    body = "\n\n".join(floats) or "There are no numbers yet."
    macro = [CHARACTER_MACRO] * ("\\biasswitchchar" in body)
    lines = [SIGNATURE, *(f"% {line}" for line in recipe), _OPENING, *macro, "", body, ""]
    return "\n".join([*lines, "\\biasswitchend\n"]).encode()


def _floats(chart: Chart, panel: Panel) -> Iterator[str]:
    table = _table(chart, panel)
    has_intervals = not np.isnan(table.cells[..., 1]).all()
    sentences = [chart.title, panel.title, table.quantity, chart.note]
    sentences.insert(3, f"In brackets: {chart.interval}" * has_intervals)
    caption = " ".join(each + "." * (each[-1] not in ".?!") for each in sentences if each)
    height = _MOST_LINES // (1 + has_intervals)
    for left in range(0, len(table.columns), _MOST_COLUMNS):
        for top in range(0, len(table.rows), height):
            rows, columns = slice(top, top + height), slice(left, left + _MOST_COLUMNS)
            part = table._replace(
                rows=table.rows[rows],
                columns=table.columns[columns],
                cells=table.cells[rows, columns],
            )
            yield _float(part, f"{table.quantity}, continued." if left or top else caption)


def _float(table: _Table, caption: str) -> str:
    header = [_heading(table.corner, "raggedright")]
    header += [_heading(name, "centering") for name in table.columns]
    lines = [
        r"\begin{table}[htbp]",
        r"\centering\footnotesize\setlength{\tabcolsep}{3pt}",
        rf"\caption{{{latex_text(caption)}}}\smallskip",
        rf"\begin{{tabular}}{{l{'c' * len(table.columns)}}}",
        r"\hline\noalign{\smallskip}",
        " & ".join(header) + r" \\",
        r"\noalign{\smallskip}\hline\noalign{\smallskip}",
    ]
    for name, cells in zip(table.rows, table.cells, strict=True):
        lines.append(" & ".join([latex_text(name), *map(_number, cells[:, 0])]) + r" \\")
        if not np.isnan(cells[:, 1]).all():
            intervals = (
                "" if np.isnan(low) else rf"{{\scriptsize[{_number(low)}, {_number(high)}]}}"
                for _, low, high in cells
            )
            lines.append(" & ".join(["", *intervals]) + r" \\[2pt]")
    return "\n".join([*lines, r"\hline", r"\end{tabular}", r"\end{table}"])


def _heading(text: str, alignment: str) -> str:
    """A long heading gets a box in which it can break."""
    escaped = latex_text(text)
    return rf"\parbox[b]{{19mm}}{{\{alignment} {escaped}}}" if len(text) > 12 else escaped


def _number(value: float) -> str:
    if np.isnan(value):
        return ""
    return f"{value:.{3 if 0 < abs(value) < 0.1 else 2}f}".replace("-", "$-$")


def _table(chart: Chart, panel: Panel) -> _Table:
    if isinstance(panel, Lines):
        curves = [curve for curve in panel.curves if len(curve.x)]
        places = np.unique(np.concatenate([[], *(curve.x for curve in curves)]))
        cells = np.full((len(places), len(curves), 3), np.nan)
        for column, curve in enumerate(curves):
            cells[places.searchsorted(curve.x), column] = _stacked(curve.y, curve.low, curve.high)
        names = [chart.label(curve.name) for curve in curves]
        return _Table(panel.y_label, panel.x_label, [f"{x:g}" for x in places], names, cells)
    if isinstance(panel, Heatmap):
        cells = _stacked(panel.values, panel.low, panel.high)
        quantity = f"{panel.unit}, with a column for each {panel.x_label.lower() or 'case'}"
        return _Table(quantity, panel.y_label, panel.rows, panel.columns, cells)
    if isinstance(panel, Bars):
        cells = _stacked(panel.values, panel.low, panel.high)[:, None]
        return _Table(panel.unit, "", list(map(chart.label, panel.names)), [panel.unit], cells)
    means = np.array([[image.mean() / 255] for image in panel.images])
    return _Table("Mean pixel", "", panel.captions, ["Mean pixel"], _stacked(means, None, None))


def _stacked(values: Floats, low: Floats | None, high: Floats | None) -> Floats:
    ends = (np.full(np.shape(values), np.nan) if end is None else end for end in (low, high))
    return np.stack([values, *ends], -1).astype(float)
