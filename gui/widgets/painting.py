"""Text that always fits its room, and colours that read in either theme."""

from collections.abc import Sequence
from functools import lru_cache
from typing import override

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from gui.widgets.basics import CENTRE

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_SMALLEST = 9


class Canvas(QWidget):
    """A widget that paints itself in `paint`, at whatever size it is given."""

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    @property
    def unit(self) -> float:
        """One pixel of a 1280x720 window, at the present window's size."""
        return min(self.window().width() / 1152, self.window().height() / 720)

    @property
    def ink(self) -> QColor:
        """The colour of text."""
        return self.palette().text().color()

    def faded(self, colour: QColor | str, strength: float) -> QColor:
        """A colour, mixed with the ground of a panel."""
        return blend(self.palette().base().color(), QColor(colour), strength)

    def legible(self, colour: str) -> QColor:
        """A method's colour, taken far enough toward the ink's to be read as text."""
        return blend(QColor(colour), self.ink, 0.28)

    def draw_panel(self, painter: QPainter, colour: QColor | None = None) -> None:
        """Fills the widget with a rounded ground."""
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour or self.palette().base().color())
        painter.drawRoundedRect(QRectF(self.rect()), 10 * self.unit, 10 * self.unit)

    def write(
        self,
        painter: QPainter,
        room: QRectF,
        text: str,
        size: float,
        colour: QColor | None = None,
        bold: bool = False,
        align: Qt.AlignmentFlag = CENTRE,
    ) -> None:
        """Draws plain text of `size` units, wrapped and then shrunk until it fits."""
        pixels = round(size * self.unit)
        family, width, height = self.font().family(), int(room.width()), int(room.height())
        font, flags = _fitted(text, family, pixels, bold, width, height)
        painter.setFont(font)
        painter.setPen(colour or self.ink)
        painter.drawText(room, align.value | flags, text)

    def paint(self, painter: QPainter) -> None:
        """Draws the widget."""
        raise NotImplementedError

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.paint(painter)


def blend(start: QColor, end: QColor, share: float) -> QColor:
    """The colour that lies this share of the way from one to the other."""
    pairs = (start.red(), end.red()), (start.green(), end.green()), (start.blue(), end.blue())
    return QColor(*(round(first + share * (second - first)) for first, second in pairs))


def stacked(room: QRectF, heights: Sequence[float]) -> list[QRectF]:
    """`room`, cut from top to bottom into rows in these proportions."""
    rows, top = [], room.top()
    for height in heights:
        rows.append(QRectF(room.left(), top, room.width(), room.height() * height / sum(heights)))
        top = rows[-1].bottom()
    return rows


def inset(room: QRectF, across: float, down: float) -> QRectF:
    """`room`, less a margin on every side."""
    return room.adjusted(across, down, -across, -down)


@lru_cache(512)
def _fitted(
    text: str, family: str, pixels: int, bold: bool, width: int, height: int
) -> tuple[QFont, int]:
    font, flags = QFont(family), Qt.TextFlag.TextWordWrap.value
    font.setBold(bold)
    while pixels >= _SMALLEST:
        font.setPixelSize(pixels)
        needed = QFontMetrics(font).boundingRect(QRect(0, 0, width, height), flags, text)
        if needed.width() <= width and needed.height() <= height:
            return font, flags
        pixels -= max(1, pixels // 20)
    font.setPixelSize(_SMALLEST)
    return font, Qt.TextFlag.TextWrapAnywhere.value
