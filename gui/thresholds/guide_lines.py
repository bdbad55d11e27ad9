"""The two lines at the top of the tab: what a threshold is, and what to try next."""

from typing import override

from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from engine.thresholds.colours import CURRENT
from gui.thresholds.explained import tinted
from gui.widgets.basics import Line, column, plain_tip


class GuideLines(QWidget):
    """They stand on a tinted band, so that a newcomer reads them first."""

    def __init__(self) -> None:
        super().__init__()
        self.note, self.next_step = Line(), Line(bold=True)
        layout = column(self.note, self.next_step, spacing=1)
        layout.setContentsMargins(11, 3, 4, 3)
        self.setLayout(layout)

    def say(self, note: str, next_step: str) -> None:
        """Shows both lines. In a narrow window, the pointer gets them whole."""
        self.note.setText(note)
        self.next_step.setText(next_step)
        self.setToolTip(plain_tip(f"{note} {next_step}"))

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), tinted(CURRENT, 22))
            painter.fillRect(0, 0, 4, self.height(), QColor(CURRENT))
