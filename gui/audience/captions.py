"""Plain text at a size for the back row."""

from typing import override

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from gui.widgets.painting import LEFT, Canvas, inset

_LONGEST = 1000


class LargeText(Canvas):
    """A text that shrinks only where it would not fit."""

    def __init__(self, size: float, bold: bool = False, align: Qt.AlignmentFlag = LEFT) -> None:
        super().__init__()
        self.text = ""
        self._size, self._bold, self._align = size, bold, align

    def say(self, text: str) -> None:
        """Shows this text."""
        if text[:_LONGEST] != self.text:
            self.text = text[:_LONGEST]
            self.setAccessibleName(self.text)
            self.update()

    @override
    def paint(self, painter: QPainter) -> None:
        room = inset(QRectF(self.rect()), 12 * self.unit, 0)
        self.write(painter, room, self.text, self._size, bold=self._bold, align=self._align)
