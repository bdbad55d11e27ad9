"""Each method's score at the present level, with its interval and both its names."""

from typing import NamedTuple, override

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.live.snapshot import Snapshot
from engine.switching.methods import colour_of, plain_name
from gui.widgets.basics import plain_tip, scaled_font
from gui.widgets.painting import LEFT, RIGHT, blend

# In lines of text.
_NARROWEST, _HEIGHT, _GAP = 9, 3.4, 0.3


class Cell(NamedTuple):
    """One method's texts."""

    name: str
    title: str
    score: str
    interval: str


class ScoreCells(QWidget):
    """A cell for each method, in as many rows as they need."""

    def __init__(self) -> None:
        super().__init__()
        self.cells: list[Cell] = []
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setToolTip(plain_tip("Each method's score at this level, and its 95% interval."))

    def show_scores(self, snapshot: Snapshot | None, frozen: bool = False) -> None:
        """Shows a snapshot's methods. `frozen` is as for `plain_name`."""
        names, now = (snapshot.names, snapshot.standings) if snapshot else ([], None)
        cells = [
            Cell(
                name,
                plain_name(name, frozen),
                f"{now.scores[row]:.1f}%" if now else "–",
                "{:.1f}–{:.1f}".format(*now.intervals[row]) if now else "",
            )
            for row, name in enumerate(names)
        ]
        before, self.cells = len(self.cells), cells
        if len(cells) != before:
            self.updateGeometry()
        self.update()

    @override
    def sizeHint(self) -> QSize:
        rows = max(-(-len(self.cells) // self._across), 1)
        return QSize(100, round(rows * _HEIGHT * self.fontMetrics().height()))

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        self.updateGeometry()

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        line = self.fontMetrics().height()
        width, gap = (self.width() + _GAP * line) / self._across, _GAP * line
        with QPainter(self) as painter:
            for index, cell in enumerate(self.cells):
                down, across = divmod(index, self._across)
                top = down * _HEIGHT * line
                self._draw(
                    painter, QRectF(across * width, top, width - gap, (_HEIGHT - 0.1) * line), cell
                )

    @property
    def _across(self) -> int:
        return max(
            min(self.width() // (_NARROWEST * self.fontMetrics().height()), len(self.cells)), 1
        )

    def _draw(self, painter: QPainter, room: QRectF, cell: Cell) -> None:
        line, ink = self.fontMetrics().height(), self.palette().text().color()
        quiet = blend(self.palette().base().color(), ink, 0.7)
        painter.fillRect(room, self.palette().base())
        stripe = QRectF(room.left(), room.top(), 0.35 * line, room.height())
        painter.fillRect(stripe, QColor(colour_of(cell.name)))
        room = room.adjusted(0.7 * line, 0.15 * line, -0.3 * line, 0)

        def write(
            text: str,
            top: float,
            height: float,
            size: float,
            colour: QColor,
            align: Qt.AlignmentFlag,
            width: float,
        ) -> float:
            painter.setFont(scaled_font(self, size, bold=size > 1))
            painter.setPen(colour)
            text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(width))
            place = QRectF(room.left(), room.top() + top * line, room.width(), height * line)
            painter.drawText(place, align, text)
            return width - painter.fontMetrics().horizontalAdvance(text) - 0.3 * line

        write(cell.title, 0, 1.1, 1, ink, LEFT, room.width())
        left = write(cell.score, 1.1, 1.9, 1.6, ink, LEFT, room.width())
        write(cell.name, 1.15, 0.95, 0.9, quiet, RIGHT, left)
        write(cell.interval, 2.05, 0.95, 0.9, quiet, RIGHT, left)
