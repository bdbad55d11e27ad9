"""The whole network's score at each threshold of one neuron."""

from typing import override

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from engine.charts.panels import Lines
from engine.thresholds import panels
from engine.thresholds.snapshot import ThresholdsSnapshot
from gui.thresholds.editor import Editor
from gui.thresholds.explained import LEFT, RIGHT, tinted
from gui.thresholds.threshold_plot import ThresholdPlot


class ScoreCurve(ThresholdPlot):
    """It stands below the histogram, and carries the axis of both."""

    def __init__(self, editor: Editor) -> None:
        super().__init__("Score against threshold", editor)
        self.setMinimumSize(220, 75)

    @property
    @override
    def area(self) -> QRectF:
        line = self.line
        return QRectF(self.rect()).adjusted(2.6 * line, 1.1 * line, -0.6 * line, -2 * line)

    @override
    def lines_of(self, view: ThresholdsSnapshot) -> Lines:
        scored_at = view.board.thresholds(view.edits)[view.neuron.slot]
        return panels.score_curve(view.tried, scored_at, 100 * view.score.accuracy, self.x_range)

    @override
    def paint_lines(self, painter: QPainter, view: ThresholdsSnapshot, lines: Lines) -> None:
        area, line, (curve, now) = self.area, self.line, lines.curves
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(tinted(self.ink(), 22))
        painter.drawPolygon(self.polygon(curve, closed=True))
        painter.setPen(QPen(self.ink(190), 1.5))
        painter.drawPolyline(self.polygon(curve))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(now.colour))
        painter.drawEllipse(self.polygon(now).first(), 0.3 * line, 0.3 * line)

        for percent in lines.y_range or ():
            place = QRectF(0, self.y_of(percent) - line / 2, area.left() - 4, line)
            self.write(painter, place, f"{percent:.0f}%", RIGHT, 0.8)
        name = QRectF(area.left(), 0, area.width(), line)
        title = "the whole network's score, by this threshold"
        self.write(
            painter, name, title + " (scoring…)" * (not view.tried), LEFT, 0.85, self.ink(190)
        )
        low, high = self.x_range
        steps = 10 ** np.floor(np.log10((high - low) / 8)) * np.array([1, 2, 5, 10])
        step = steps[steps >= (high - low) / 8][0]
        for tick in step * np.arange(np.ceil(low / step), high / step):
            place = QRectF(self.x_of(tick) - 2 * line, area.bottom() + 1, 4 * line, line)
            self.write(painter, place, f"{round(tick, 9) + 0:g}", size=0.8)
        below = QRectF(area.left(), self.height() - 1.1 * line, area.width(), line)
        self.write(painter, below, "the neuron's response, and its threshold", size=0.85)

    @override
    def explain(self, point: QPointF) -> str:
        if not self.lines or len(self.lines.curves[0].x) < 2:
            return ""
        curve = self.lines.curves[0]
        at = np.abs(curve.x - self.threshold_at(point.x())).argmin()
        return (
            f"With this one threshold at {curve.x[at]:.2f} and the others as they are, the "
            f"network gets {curve.y[at]:.1f}% right. Click to put it here."
        )
