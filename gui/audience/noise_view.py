"""The noisy picture, above a gauge of the noise that was added and the noise that was measured."""

from dataclasses import replace
from typing import override

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPen, QPolygonF

from engine.live.showcase import Showcase
from engine.noise.injector import Noise
from gui.state import State
from gui.widgets.images import draw_picture, fitted, image_of
from gui.widgets.painting import Canvas, inset, stacked


class NoiseView(Canvas):
    """A drag on the gauge sets the level."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._shown: Showcase | None = None
        self._image: QImage | None = None
        self.setAccessibleName("Noisy picture and level")

    @property
    def track(self) -> QRectF:
        """Where the gauge lies."""
        return inset(self._rows()[3], 14 * self.unit, 0)

    def show_example(self, shown: Showcase | None) -> None:
        """Shows an example's noisy input."""
        if shown is not self._shown:
            self._shown = shown
            self._image = image_of(shown.noisy) if shown and shown.noisy is not None else None
        self.update()

    @override
    def paint(self, painter: QPainter) -> None:
        self.draw_panel(painter)
        scene, shown = self._state.scene, self._shown
        label, picture, added, _, measured = self._rows()
        if self._image:
            draw_picture(painter, fitted(self._image, picture), self._image)
        else:
            self.write(painter, picture, "No digit in view" if shown else "", 30)
        known = shown.label.split(",")[0] if shown else ""
        self.write(painter, label, f"It shows: {known}" if known else "What they see", 22)
        self.write(painter, added, " + ".join(map(str, scene.noise)), 24, bold=True)
        reading = shown.reading if shown else None
        self._draw_gauge(painter, reading)
        if reading:
            verb = "sensor says" if scene.sensor else "measured"
            kind = "" if reading.kind == scene.noise[0].kind or not reading.level else reading.kind
            self.write(painter, measured, f"▲ {verb} {kind} {reading.level:.2f}", 21)

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.position().y() > self._rows()[1].bottom():
            self._drag_to(event.position().x(), dragging=False)
        else:
            event.ignore()

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._drag_to(event.position().x(), dragging=True)

    @property
    def _top(self) -> float:
        scene = self._state.scene
        return max(self._state.model.top(scene.noise[0].kind), scene.level)

    def _rows(self) -> list[QRectF]:
        return stacked(inset(QRectF(self.rect()), 10 * self.unit, 8 * self.unit), (8, 65, 9, 10, 8))

    def _drag_to(self, x: float, dragging: bool) -> None:
        share = min(max((x - self.track.left()) / self.track.width(), 0), 1)
        scene = self._state.scene.at_level(min(round(share * self._top, 2), self._top))
        self._state.set_scene(replace(scene, sweep=False), dragging)

    def _draw_gauge(self, painter: QPainter, reading: Noise | None) -> None:
        track, unit, scene = self.track, self.unit, self._state.scene

        def place(level: float) -> QPointF:
            x = track.left() + min(level / self._top, 1) * track.width()
            return QPointF(x, track.top() + 12 * unit)

        for level, strength in ((self._top, 0.18), (scene.level, 0.75)):
            pen = QPen(self.faded(self.ink, strength), 8 * unit, c=Qt.PenCapStyle.RoundCap)
            painter.setPen(pen)
            painter.drawLine(place(0), place(level))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(self.ink)
        painter.drawEllipse(place(scene.level), 10 * unit, 10 * unit)
        if reading and (reading.kind == scene.noise[0].kind or not reading.level):
            corners = (QPointF(x, y) * unit for x, y in ((0, 11), (-9, 25), (9, 25)))
            painter.drawPolygon(QPolygonF([place(reading.level) + corner for corner in corners]))
