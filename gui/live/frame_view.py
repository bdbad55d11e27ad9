"""The source's frame, with the digits boxed. A drag marks a region or, on the pad, draws."""

from typing import override

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen, QPolygonF

from engine.common.boxes import Box
from engine.live.showcase import Showcase
from engine.scenes.scene import PAD
from engine.sources import pad
from gui.state import State
from gui.widgets.basics import CENTRE, WRONG, scaled_font
from gui.widgets.images import PictureView, draw_picture

_FOUND = "#009E73"
_SMALLEST_REGION = 0.03


class FrameView(PictureView):
    """Regions and strokes are kept as shares of the frame, the right way round."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.boxes: tuple[tuple[Box, str], ...] = ()
        self._path: list[tuple[float, float]] = []
        self.setCursor(Qt.CursorShape.CrossCursor)

    @property
    def _is_pad(self) -> bool:
        return self._state.scene.source == PAD

    @property
    def _mirrored(self) -> bool:
        return self._state.scene.mirror and not self._is_pad

    def show_example(self, shown: Showcase | None) -> None:
        """Shows an example's frame, with a box round each digit."""
        self.boxes = shown.boxes if shown else ()
        self.show_picture(shown.frame if shown else None, "Waiting for a picture…")

    @override
    def paint(self, painter: QPainter) -> None:
        if not self.image:
            super().paint(painter)
            return
        scene = self._state.scene
        draw_picture(
            painter,
            self.target,
            self.image.flipped(Qt.Orientation.Horizontal) if self._mirrored else self.image,
        )
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self._is_pad:
            self._draw_strokes(painter)
        elif region := self._dragged_region() or scene.region:
            painter.setPen(QPen(QColor(WRONG), 2, Qt.PenStyle.DashLine))
            painter.drawRect(self._rect_of(region))
        painter.setFont(scaled_font(self, 0.9, bold=True))
        side, width, height = (
            painter.fontMetrics().height(),
            self.image.width(),
            self.image.height(),
        )
        for box, text in self.boxes:
            place = self._rect_of(
                Box(box.left / width, box.top / height, box.right / width, box.bottom / height)
            )
            painter.setPen(QPen(QColor(_FOUND), 1.5))
            painter.drawRect(place)
            tag = QRectF(place.left(), max(place.top() - side, 0), 0.8 * side, side)
            painter.fillRect(tag, QColor(_FOUND))
            painter.setPen(QColor("white"))
            painter.drawText(tag, CENTRE, text)

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.RightButton:
            self._state.update(strokes=(), region=None)
        elif self.image:
            self._path = [self._share_of(event.position())]

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._path:
            self._path.append(self._share_of(event.position()))
            self.update()

    @override
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._path:
            return
        stroke, region, self._path = tuple(self._path), self._dragged_region(), []
        if self._is_pad:
            self._state.update(strokes=(*self._state.scene.strokes, stroke))
        else:
            self._state.update(region=region)

    def _draw_strokes(self, painter: QPainter) -> None:
        """Drawn here too, so that the ink never lags behind the hand."""
        width = pad.PEN * self.target.width() / pad.WIDTH
        painter.setPen(
            QPen(
                QColor(pad.INK, pad.INK, pad.INK),
                width,
                c=Qt.PenCapStyle.RoundCap,
                j=Qt.PenJoinStyle.RoundJoin,
            )
        )
        strokes = [*self._state.scene.strokes[-1:] * (not self._state.scene.on_frame), self._path]
        for stroke in filter(None, strokes):
            painter.drawPolyline(QPolygonF([self._point_of(*point) for point in stroke]))
        if not self._state.scene.strokes and not self._path:
            painter.setPen(QColor("grey"))
            painter.drawText(self.target, CENTRE, "Write digits here.\nA right click clears them.")

    def _dragged_region(self) -> Box | None:
        if not self._path:
            return None
        (left, right), (top, bottom) = map(sorted, zip(self._path[0], self._path[-1]))
        return (
            Box(left, top, right, bottom)
            if min(right - left, bottom - top) > _SMALLEST_REGION
            else None
        )

    def _share_of(self, point: QPointF) -> tuple[float, float]:
        target = self.target
        x, y = (
            (point.x() - target.left()) / target.width(),
            (point.y() - target.top()) / target.height(),
        )
        x, y = (
            round(min(max(value, 0.0), 1.0), 3) for value in (1 - x if self._mirrored else x, y)
        )
        return x, y

    def _point_of(self, x: float, y: float) -> QPointF:
        target = self.target
        return target.topLeft() + QPointF(
            (1 - x if self._mirrored else x) * target.width(), y * target.height()
        )

    def _rect_of(self, box: Box) -> QRectF:
        return QRectF(
            self._point_of(box.left, box.top), self._point_of(box.right, box.bottom)
        ).normalized()
