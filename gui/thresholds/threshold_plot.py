"""A plot whose x axis is one neuron's threshold, which can be dragged anywhere on it."""

from typing import override

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen, QPolygonF
from PySide6.QtWidgets import QToolTip

from engine.charts.panels import Chart, Curve, Lines
from engine.thresholds.colours import CURRENT
from engine.thresholds.panels import range_with
from engine.thresholds.snapshot import ThresholdsSnapshot
from gui.thresholds.editor import Editor
from gui.thresholds.explained import Explained
from gui.thresholds.threshold_keys import MARK_KEYS, keyed_threshold

# A drag that comes this many pixels close to a mark lands on it.
_SNAP = 4
_KEY_STEPS = 60


class ThresholdPlot(Explained):
    """A subclass says what is plotted. All have the same x axis, so that they can be stacked."""

    def __init__(self, name: str, editor: Editor) -> None:
        super().__init__(name, f"Left and Right move the threshold. {MARK_KEYS}")
        self._editor, self.dragging = editor, False
        self.view: ThresholdsSnapshot | None = None
        self.lines: Lines | None = None
        self.threshold, self.x_range = 0.0, (0.0, 1.0)
        self.setCursor(Qt.CursorShape.SizeHorCursor)

    @property
    def area(self) -> QRectF:
        """The part of the widget within the axes."""
        raise NotImplementedError

    def lines_of(self, view: ThresholdsSnapshot) -> Lines:
        """What is plotted, with the threshold where it stands now."""
        raise NotImplementedError

    def paint_lines(self, painter: QPainter, view: ThresholdsSnapshot, lines: Lines) -> None:
        """Draws all but the threshold."""
        raise NotImplementedError

    def show_view(self, view: ThresholdsSnapshot | None, threshold: float, still: bool) -> None:
        """`threshold` may be newer than the view. With `still`, as in a drag, the axis stays."""
        self.view, self.threshold = view, threshold
        if view and not (still and self.x_range[0] <= threshold <= self.x_range[1]):
            self.x_range = range_with(view.hypotheses, threshold, *(mark.x for mark in view.marks))
        self.lines = self.lines_of(view) if view else None
        self.chart = Chart([self.lines]) if self.lines else None
        self.update()

    def x_of(self, threshold: float) -> float:
        """Where on the widget a threshold is."""
        (low, high), area = self.x_range, self.area
        return area.left() + area.width() * (threshold - low) / (high - low)

    def threshold_at(self, x: float) -> float:
        """The threshold at this place on the widget, or at the nearest end of the axis."""
        area = self.area
        return float(np.interp(x, (area.left(), area.right()), self.x_range))

    def y_of(self, value: float) -> float:
        """Where on the widget a value is. One above the axis is drawn at its top."""
        assert self.lines and self.lines.y_range
        return float(np.interp(value, self.lines.y_range, (self.area.bottom(), self.area.top())))

    def polygon(self, curve: Curve, closed: bool = False) -> QPolygonF:
        """A curve's points on the widget. `closed` adds the two corners on the axis below it."""
        assert self.lines and self.lines.y_range
        area = self.area
        x = np.interp(curve.x, self.x_range, (area.left(), area.right()))
        y = np.interp(curve.y, self.lines.y_range, (area.bottom(), area.top()))
        if closed:
            x, y = np.pad(x, 1, "edge"), np.pad(y, 1, constant_values=area.bottom())
        polygon: QPolygonF = pg.functions.arrayToQPolygonF(x, y)
        return polygon

    @override
    def paint(self, painter: QPainter) -> None:
        area = self.area
        painter.fillRect(self.rect(), self.palette().base())
        if not (self.view and self.lines):
            return
        self.paint_lines(painter, self.view, self.lines)
        painter.setPen(QPen(self.ink(110), 1))
        painter.drawLine(area.bottomLeft(), area.bottomRight())
        for mark in self.view.marks:
            painter.setPen(QPen(QColor(mark.colour), 1.5, Qt.PenStyle.DashLine))
            painter.drawLine(self._upright(mark.x))
        painter.setPen(QPen(QColor(CURRENT), self.line / 6))
        painter.drawLine(self._upright(self.threshold))

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.view and event.button() == Qt.MouseButton.LeftButton:
            QToolTip.hideText()
            self.dragging = True
            self._editor.begin()
            if abs(event.position().x() - self.x_of(self.threshold)) > 2 * _SNAP:
                self._drag_to(event.position())

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.dragging:
            self._drag_to(event.position())
        else:
            super().mouseMoveEvent(event)

    @override
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.dragging = False
        self._editor.ended.emit()

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not (view := self.view):
            event.ignore()
            return
        step = float(np.ptp(view.hypotheses.edges)) / _KEY_STEPS
        steps = {Qt.Key.Key_Left: -step, Qt.Key.Key_Right: step}
        to = keyed_threshold(event, view.board, view.neuron.slot, self.threshold, steps)
        event.setAccepted(to is not None)
        if to is not None:
            self._editor.put(to)

    def _upright(self, threshold: float) -> QLineF:
        x = self.x_of(threshold)
        return QLineF(x, self.area.top(), x, self.area.bottom())

    def _drag_to(self, point: QPointF) -> None:
        marks = self.view.marks if self.view else []
        near = (mark.x for mark in marks if abs(self.x_of(mark.x) - point.x()) <= _SNAP)
        self._editor.drag(next(near, self.threshold_at(point.x())))
