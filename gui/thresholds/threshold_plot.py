"""A plot whose x axis is a threshold, which can be dragged anywhere on it."""

import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent

from engine.charts.panels import Lines
from engine.thresholds.panels import CURRENT
from gui.widgets.basics import plain_tip
from gui.widgets.line_plot import LinePlot


class ThresholdPlot(LinePlot):
    grabbed = Signal()
    dragged = Signal(float)

    def __init__(self, name: str, legend: bool) -> None:
        super().__init__(name, legend)
        self.dragging = False
        self.handle = pg.InfiniteLine(pen=self.pen(CURRENT, 1.5))
        self.handle.addMarker("<|>", 0.9, 11)
        self.handle.setZValue(10)
        self.plot.vb.addItem(self.handle, ignoreBounds=True)
        self.canvas.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        self.setToolTip(plain_tip("Drag to move the threshold."))

    def show_threshold(self, lines: Lines | None, threshold: float) -> None:
        self.show_lines(lines, hidden_marks=("threshold",))
        self.handle.setVisible(lines is not None)
        if not self.dragging:
            self.handle.setValue(threshold)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (
            self.lines
            and event.button() == Qt.MouseButton.LeftButton
            and self.canvas.geometry().contains(event.position().toPoint())
        ):
            self.dragging = True
            self.grabbed.emit()
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.dragging:
            low, high = self.plot.vb.viewRange()[0]
            on_canvas = event.position() - QPointF(self.canvas.pos())
            threshold = min(max(self.plot.vb.mapSceneToView(on_canvas).x(), low), high)
            self.handle.setValue(threshold)
            self.dragged.emit(threshold)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.dragging = False
