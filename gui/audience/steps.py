"""The talk's counter, between marks that step and leave for a presenter who has only a mouse."""

from collections.abc import Callable
from typing import override

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter

from gui.widgets.basics import plain_tip
from gui.widgets.painting import Canvas

_WIDTHS = 0.2, 0.42, 0.2, 0.18


class Steps(Canvas):
    """From the left: back, the counter, on, and leave."""

    def __init__(self, step: Callable[[int], object], leave: Callable[[], object]) -> None:
        super().__init__()
        self.counter = ""
        self._step, self._leave = step, leave
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName("Scene")
        self.setToolTip(plain_tip("PageDown and PageUp step, B blanks the screen, and Esc leaves."))

    def show_counter(self, counter: str) -> None:
        """Shows a counter such as "2/8". With none, there is nothing to step through."""
        if counter != self.counter:
            self.counter = counter
            self.update()

    def place_of(self, part: int) -> QRectF:
        """Where one of the four parts lies."""
        left = sum(_WIDTHS[:part]) * self.width()
        return QRectF(left, 0, _WIDTHS[part] * self.width(), self.height())

    @override
    def paint(self, painter: QPainter) -> None:
        texts = ("\u2039", self.counter, "\u203a") if self.counter else ("", "", "")
        for part, text in enumerate((*texts, "×")):
            colour = self.faded(self.ink, 0.75 if part == 1 else 0.45)
            self.write(painter, self.place_of(part), text, 24 if part == 1 else 28, colour)

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        back, _, on, leave = (self.place_of(part).contains(event.position()) for part in range(4))
        if leave:
            self._leave()
        elif self.counter and (back or on):
            self._step(1 if on else -1)
