"""Draws `Lines` with pyqtgraph. Items are reused, since making them is the slow part."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any, override

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPen

from engine.charts.panels import Chart, Curve, Lines
from gui.widgets.basics import Line, column, scaled_font
from gui.widgets.exportable import Exportable
from gui.widgets.legend import Legend

_AREA_ALPHA = 110


def _faint(colour: str, alpha: int) -> QColor:
    shade = QColor(colour)
    shade.setAlpha(alpha)
    return shade


@cache
def _dot_style(colour: str) -> dict[str, object]:
    """pyqtgraph draws and keeps a new dot for every new pen or brush object."""
    return {"pen": pg.mkPen(None), "brush": pg.mkBrush(colour)}


class LinePlot(Exportable):
    """Curves with their intervals, under a title."""

    def __init__(self, name: str, legend: bool = False, x_axis: bool = True) -> None:
        super().__init__(name)
        self.lines: Lines | None = None
        self.title, self.legend = Line(bold=True), Legend()
        self.canvas = pg.PlotWidget(enableMenu=False)
        self.canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.canvas.setMinimumSize(80, 50)
        self.plot = self.canvas.getPlotItem()
        self.plot.setMouseEnabled(False, False)
        self.plot.hideButtons()
        self.plot.disableAutoRange()
        self.plot.layout.setContentsMargins(2, 8, 14, 2)
        self.plot.getAxis("bottom").setStyle(showValues=x_axis)
        for side in ("left", "bottom"):
            # Only before there is a label: later, this very call rescales a range below 1.
            self.plot.getAxis(side).enableAutoSIPrefix(False)
        self._x_axis = x_axis
        self._pools: dict[str, list[Any]] = {}
        self._used: dict[str, int] = {}
        self._labels = ("", "")
        self.setLayout(column(self.title, (self.canvas, 1), self.legend, spacing=1))
        self.legend.setVisible(legend)
        self._restyle()

    def show_lines(self, lines: Lines | None, hidden_marks: tuple[str, ...] = ()) -> None:
        """Shows these curves, or with None an empty plot."""
        if lines is self.lines:
            return
        self.lines, self.chart = lines, Chart([lines]) if lines else None
        lines = lines or Lines(self.title.text(), *self._labels, [])
        self.title.setText(lines.title)
        self.title.setVisible(bool(lines.title))
        self._label_axes(lines.x_label, lines.y_label)
        self._used = dict.fromkeys(self._pools, 0)
        for curve in lines.curves:
            if len(curve.x):
                self._draw(curve)
        for band in lines.bands:
            region = self._next(
                "band", lambda: pg.LinearRegionItem(movable=False, pen=pg.mkPen(None)), -5
            )
            region.setBrush(_faint(band.colour, 45))
            region.setRegion((band.start, band.end))
        for mark in lines.marks:
            if mark.name not in hidden_marks:
                line = self._next("mark", pg.InfiniteLine, 1)
                line.setPen(self.pen(mark.colour, 1 if mark.name else 0.5, Qt.PenStyle.DashLine))
                line.setValue(mark.x)
        for kind, pool in self._pools.items():
            for item in pool[self._used[kind] :]:
                item.hide()
        self.plot.setRange(
            xRange=lines.x_range or (0, 1), yRange=lines.y_range or (0, 1), padding=0
        )
        self.legend.show_entries(list(dict.fromkeys(self._entries(lines))))

    def pen(self, colour: str, weight: float, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
        """Its width follows the type size and the screen: pyqtgraph counts device pixels."""
        width = weight * self.devicePixelRatioF() * self.fontMetrics().height() / 7
        return QPen(pg.mkPen(colour, width=width, style=style))

    @override
    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange):
            self._restyle()

    @staticmethod
    def _entries(lines: Lines) -> Iterator[tuple[str, str]]:
        for curve in lines.curves:
            if curve.in_legend:
                colour = _faint(curve.colour, _AREA_ALPHA if curve.style == "area" else 255)
                yield curve.name, colour.name(QColor.NameFormat.HexArgb)
        yield from ((mark.name, mark.colour) for mark in lines.marks if mark.name)

    def _draw(self, curve: Curve) -> None:
        if curve.style == "points":
            dots = self._next("points", pg.ScatterPlotItem, 3)
            dots.setData(
                curve.x,
                curve.y,
                size=0.46 * self.fontMetrics().height(),
                **_dot_style(curve.colour),
                antialias=True,
            )
            if curve.low is not None and curve.high is not None:
                bars = self._next("bars", pg.PlotCurveItem, 2)
                ends = np.column_stack([curve.low, curve.high]).ravel()
                bars.setData(
                    curve.x.repeat(2), ends, connect="pairs", pen=self.pen(curve.colour, 0.5)
                )
        elif curve.style == "area":
            area = self._next("area", pg.PlotCurveItem, -1)
            area.setData(
                curve.x, curve.y, pen=None, brush=_faint(curve.colour, _AREA_ALPHA), fillLevel=0
            )
        else:
            dashes = Qt.PenStyle.DashLine if curve.style == "dashed" else Qt.PenStyle.SolidLine
            pen = self.pen(curve.colour, 1, dashes)
            line = self._next("line", pg.PlotCurveItem, 0)
            # Separate segments draw many times faster than one wide, smooth path.
            line.setSegmentedLineMode("off" if len(curve.x) < 25 else "on")
            line.setData(curve.x, curve.y, pen=pen, antialias=True, connect="finite")

    def _next(self, kind: str, make: Callable[[], Any], depth: int) -> Any:
        pool, index = self._pools.setdefault(kind, []), self._used.get(kind, 0)
        if index == len(pool):
            pool.append(make())
            pool[-1].setZValue(depth)
            self.plot.vb.addItem(pool[-1], ignoreBounds=True)
        self._used[kind] = index + 1
        pool[index].show()
        return pool[index]

    def _label_axes(self, *labels: str) -> None:
        if labels != self._labels:
            self._labels = labels[0], labels[1]
            self.plot.getAxis("bottom").setLabel(labels[0] if self._x_axis else None)
            self.plot.getAxis("left").setLabel(labels[1])
            self._centre_labels()

    def _centre_labels(self) -> None:
        for side in ("left", "bottom"):
            self.plot.getAxis(side).resizeEvent()

    def _restyle(self) -> None:
        font, ink = scaled_font(self, 0.9), self.palette().text().color()
        self.canvas.setBackground(self.palette().base().color())
        for side in ("left", "bottom"):
            axis = self.plot.getAxis(side)
            axis.setStyle(tickFont=font, maxTickLevel=0, tickLength=4, hideOverlappingLabels=False)
            axis.setTickDensity(1.4)
            axis.setPen(_faint(ink.name(), 130))
            axis.setTextPen(ink)
            axis.label.setFont(font)
        metrics = QFontMetrics(font)
        self.plot.getAxis("left").setWidth(
            metrics.horizontalAdvance("98.5") + 1.8 * metrics.height()
        )
        self.plot.getAxis("bottom").setHeight(2.4 * metrics.height() if self._x_axis else 6)
        self._centre_labels()
        if self.lines:
            self.show_lines(replace(self.lines))
