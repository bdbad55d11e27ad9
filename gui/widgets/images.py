"""Pictures between numpy and Qt, and a widget that shows one."""

from typing import override

import numpy as np
from PySide6.QtCore import QBuffer, QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from engine.common.arrays import Picture
from gui.widgets.basics import CENTRE

# Up to this side, a picture shows its pixels as squares.
_PIXELATED = 64


def image_of(picture: Picture) -> QImage:
    """A grey or RGB picture as Qt's image, with its own copy of the pixels."""
    pixels = np.ascontiguousarray(picture, np.uint8)
    layout = QImage.Format.Format_Grayscale8 if pixels.ndim == 2 else QImage.Format.Format_RGB888
    image = QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], layout)
    return image.convertToFormat(QImage.Format.Format_RGB32)


def rgba_of(image: QImage) -> Picture:
    """Qt's image as RGBA pixels."""
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return (
        np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4).copy()
    )


def png_of(image: QImage) -> bytes:
    """The image as a PNG file."""
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def fitted(image: QImage, room: QRectF) -> QRectF:
    """The largest place of the image's shape in the middle of `room`."""
    target = QRectF(
        room.topLeft(), QSizeF(image.size()).scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio)
    )
    target.moveCenter(room.center())
    return target


def draw_picture(painter: QPainter, target: QRectF, image: QImage) -> None:
    """Draws a small image's pixels as squares, and any other smoothly."""
    painter.setRenderHint(
        QPainter.RenderHint.SmoothPixmapTransform, image.width() > min(_PIXELATED, target.width())
    )
    painter.drawImage(target, image)


class PictureView(QWidget):
    """A picture, or a message in its place."""

    def __init__(self) -> None:
        super().__init__()
        self.image: QImage | None = None
        self.message = ""
        self.setMinimumSize(40, 40)

    @property
    def target(self) -> QRectF:
        """Where the picture is drawn."""
        return fitted(self.image, QRectF(self.rect())) if self.image else QRectF(self.rect())

    def show_picture(self, picture: Picture | None, message: str = "") -> None:
        """Shows the picture or, with none, the message."""
        self.image, self.message = None if picture is None else image_of(picture), message
        self.update()

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.paint(painter)

    def paint(self, painter: QPainter) -> None:
        """Draws the widget."""
        if self.image:
            draw_picture(painter, self.target, self.image)
        else:
            painter.fillRect(self.rect(), self.palette().base())
            painter.drawText(
                self.rect().adjusted(6, 0, -6, 0), CENTRE | Qt.TextFlag.TextWordWrap, self.message
            )
