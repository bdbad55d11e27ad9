"""A strip of small pictures, each with a mark or two below it."""

from typing import NamedTuple, override

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.common.arrays import Picture
from gui.widgets.basics import CENTRE, WRONG, scaled_font
from gui.widgets.heat_plot import ARROWS
from gui.widgets.images import draw_picture, image_of

_GAP = 3


class Entry(NamedTuple):
    """One small picture, and what is written under it."""

    image: Picture
    # Each is a text, and the colour of its background if it is to stand out.
    marks: tuple[tuple[str, str | None], ...] = ()


class Tiles(QWidget):
    """Rows of small pictures, of which one can be picked."""

    picked = Signal(int)

    def __init__(self, lines: float, marked: bool, rows: int = 1) -> None:
        """`lines` is a picture's side, in lines of text."""
        super().__init__()
        self.entries: list[Entry] = []
        self.selected: int | None = None
        self._lines, self._marked, self._rows = lines, marked, rows
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    @property
    def capacity(self) -> int:
        """How many pictures fit."""
        return self._rows * self._across

    @property
    def _across(self) -> int:
        return max(1, (self.width() + _GAP) // (self._side + _GAP))

    @property
    def _side(self) -> int:
        return round(self._lines * self.fontMetrics().height())

    def show_entries(self, entries: list[Entry], selected: int | None = None) -> None:
        """Shows these pictures, with one outlined."""
        self.entries, self.selected = entries, selected
        self.update()

    def tile_rect(self, index: int) -> QRectF:
        """Where a picture is drawn."""
        row, column = divmod(index, self._across)
        return QRectF(
            column * (self._side + _GAP), row * (self._side + _GAP), self._side, self._side
        )

    @override
    def sizeHint(self) -> QSize:
        return QSize(
            100, self._rows * (self._side + _GAP) + self._marked * self.fontMetrics().height()
        )

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for index, entry in enumerate(self.entries[: self.capacity]):
                place = self.tile_rect(index)
                draw_picture(painter, place, image_of(entry.image))
                for number, (text, colour) in enumerate(entry.marks):
                    width = place.width() / len(entry.marks)
                    self._draw_mark(
                        painter,
                        QRectF(
                            place.left() + number * width,
                            place.bottom(),
                            width,
                            self.height() - place.bottom(),
                        ),
                        text,
                        colour,
                    )
                if index == self.selected:
                    painter.setPen(QPen(QColor(WRONG), 3))
                    painter.drawRect(place.adjusted(1, 1, -2, -2))

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        for index in range(min(len(self.entries), self.capacity)):
            if self.tile_rect(index).contains(event.position()):
                self.picked.emit(index)

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.entries and event.key() in ARROWS:
            index = 0 if self.selected is None else self.selected + sum(ARROWS[Qt.Key(event.key())])
            self.picked.emit(index % min(len(self.entries), self.capacity))
        else:
            event.ignore()

    def _draw_mark(self, painter: QPainter, place: QRectF, text: str, colour: str | None) -> None:
        painter.setFont(scaled_font(self, 0.9, bold=bool(colour)))
        painter.setPen(QColor("white") if colour else self.palette().text().color())
        if colour:
            painter.fillRect(place, QColor(colour))
        fits = painter.fontMetrics().horizontalAdvance(text) <= place.width()
        painter.drawText(place, CENTRE, text if fits else "✗" if colour else "✓")
