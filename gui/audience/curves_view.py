"""One plot of score against level, with each curve named at its end."""

from typing import override

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from engine.charts.panels import Lines
from gui.widgets.painting import LEFT, RIGHT, Canvas, inset, stacked


class CurvesView(Canvas):
    """Draws `Lines` in percent, with a dot on each curve at the present level."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: Lines | None = None
        self.setAccessibleName("Score against level")

    def show_lines(self, lines: Lines | None) -> None:
        """Shows these curves, or none."""
        if lines is not self.lines:
            self.lines = lines
            self.update()

    @override
    def paint(self, painter: QPainter) -> None:
        self.draw_panel(painter)
        if not (lines := self.lines) or not lines.x_range:
            return
        unit, quiet, top = self.unit, self.faded(self.ink, 0.7), lines.x_range[1]
        title, body, axis = stacked(inset(QRectF(self.rect()), 14 * unit, 6 * unit), (15, 72, 13))
        self.write(painter, title, lines.title, 20, bold=True, align=LEFT)
        plot = body.adjusted(54 * unit, 10 * unit, -0.38 * body.width(), -3 * unit)

        def place(x: float, y: float) -> QPointF:
            return plot.bottomLeft() + QPointF(x / top * plot.width(), -y / 100 * plot.height())

        for percent in (0, 50, 100):
            painter.setPen(QPen(self.faded(self.ink, 0.18), unit))
            painter.drawLine(place(0, percent), place(top, percent))
            tick = QRectF(body.left(), place(0, percent).y() - 11 * unit, 48 * unit, 22 * unit)
            self.write(painter, tick, f"{percent}%", 16, quiet, align=RIGHT)
        axis = QRectF(plot.left(), axis.top(), plot.width(), axis.height())
        self.write(painter, axis, "0", 16, quiet, align=LEFT)
        self.write(painter, axis, f"{top:g}", 16, quiet, align=RIGHT)
        self.write(painter, inset(axis, 34 * unit, 0), lines.x_label, 16, quiet)
        level = lines.marks[0].x
        painter.setPen(QPen(quiet, 1.5 * unit, Qt.PenStyle.DashLine))
        painter.drawLine(place(level, 0), place(level, 100))

        curves = [curve for curve in lines.curves if len(curve.x)]
        for curve in curves:
            pen = QPen(QColor(curve.colour), 5 * unit, c=Qt.PenCapStyle.RoundCap)
            pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
            painter.setPen(pen)
            painter.drawPolyline(QPolygonF(list(map(place, curve.x, curve.y))))
            if curve.x[0] <= level <= curve.x[-1]:
                painter.setPen(QPen(self.palette().base().color(), 2 * unit))
                painter.setBrush(QColor(curve.colour))
                dot = place(level, float(np.interp(level, curve.x, curve.y)))
                painter.drawEllipse(dot, 8 * unit, 8 * unit)
        ends = [place(curve.x[-1], curve.y[-1]).y() for curve in curves]
        height = min(40 * unit, body.height() / 3)
        left, width = plot.right() + 12 * unit, body.right() - plot.right() - 6 * unit
        for curve, y in zip(curves, spread(ends, height, body.top(), body.bottom())):
            room = QRectF(left, y - height / 2, width, height)
            self.write(painter, room, curve.name, 19, self.legible(curve.colour), True, LEFT)


def spread(wanted: list[float], gap: float, low: float, high: float) -> list[float]:
    """Middles for labels of height `gap`, near those wanted, apart, and from `low` to `high`."""
    placed, order = list(wanted), sorted(range(len(wanted)), key=wanted.__getitem__)
    for rank, index in enumerate(order):
        placed[index] = min(
            max(wanted[index], low + gap / 2), high - (len(order) - rank - 0.5) * gap
        )
        low = placed[index] + gap / 2
    return placed
