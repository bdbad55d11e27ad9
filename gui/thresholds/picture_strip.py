"""A row of the sample's pictures, each with its clean self in a corner and its answers below."""

from typing import override

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen, QWheelEvent

from engine.common.arrays import Ints
from engine.thresholds.colours import CURRENT
from engine.thresholds.snapshot import ThresholdsSnapshot
from gui.thresholds.explained import LEFT, Explained
from gui.widgets.images import draw_picture, image_of

_GAP = 4
_SIDE = 3.9  # in lines of text


class PictureStrip(Explained):
    """It shows one page of its pictures, with arrows to the others."""

    # A row of the sample.
    picked = Signal(int)

    def __init__(self, name: str, changes: bool = True) -> None:
        """With `changes`, a picture whose answer the edits changed has both answers below it."""
        keys = "Left and Right choose a picture. With Shift they turn the page."
        super().__init__(name, keys, lines=_SIDE + 2.1)
        self._view: ThresholdsSnapshot | None = None
        self.title, self._empty, self._changes = "", "", changes
        self.rows: Ints = np.zeros(0, int)
        self._first, self._chosen = 0, -1
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_rows(self, view: ThresholdsSnapshot, title: str, rows: Ints, empty: str) -> None:
        """Shows these rows of the view's sample or, if there are none, the words `empty`."""
        self._view, self.title, self.rows, self._empty = view, title, rows, empty
        if view.picture != self._chosen and view.picture in rows:
            self._first = rows.tolist().index(view.picture)
        self._chosen = view.picture
        self._turn(0)

    def tile_rect(self, place: int) -> QRectF:
        """Where the picture in this place of the page is."""
        return QRectF(place * (self._side + _GAP) + 2, 1.15 * self.line, self._side, self._side)

    @override
    def paint(self, painter: QPainter) -> None:
        if not (view := self._view):
            return
        line = self.line
        heading = QRectF(0, 0, self.width() - 2.6 * line, line)
        self.write(painter, heading, self.title, LEFT, 1, bold=True)
        if not len(self.rows):
            room = QRectF(0, 1.15 * line, self.width(), self._side)
            painter.fillRect(room, self.ink(12))
            self.write(painter, room, self._empty, colour=self.ink(150))
        for pages, arrow in ((-1, "◂"), (1, "▸")):
            if 0 <= self._first + pages * self._capacity < len(self.rows):
                self.write(painter, self._arrow(pages), arrow, size=1.3)
        for place, row in enumerate(self._page):
            tile = self.tile_rect(place)
            draw_picture(painter, tile, image_of(view.noisy[row]))
            # In heavy noise a person cannot tell what the picture shows.
            corner = tile.adjusted(0.62 * tile.width(), 0.62 * tile.height(), 0, 0)
            painter.fillRect(corner.adjusted(-1, -1, 0, 0), self.palette().base())
            draw_picture(painter, corner, image_of(view.clean[row]))
            truth, before, after = (view.labels[each[row]] for each in view.changes)
            caption = QRectF(tile.left(), tile.bottom() + 1, tile.width(), 0.9 * line)
            changed = self._changes and before != after
            text = f"{before} → {after}" if changed else f"{truth} as {after}"
            self.write(painter, caption, text if len(text) < 10 else after, size=0.85)
            if row == self._chosen:
                painter.setPen(QPen(QColor(CURRENT), 3))
                painter.drawRect(tile)

    @override
    def explain(self, point: QPointF) -> str:
        if not (view := self._view) or (row := self._row_at(point)) is None:
            return "The pictures as the network sees them, each with its clean self in the corner."
        truth, before, after = (view.labels[each[row]] for each in view.changes)
        went = (
            f"is read as {after}"
            if before == after
            else f"was read as {before}, and now as {after}"
        )
        return f"This should be {truth}. It {went}. Click to see why."

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (row := self._row_at(event.position())) is not None:
            self._pick(row)
        for pages in (-1, 1):
            if self._arrow(pages).contains(event.position()):
                self._turn(pages)

    @override
    def wheelEvent(self, event: QWheelEvent) -> None:
        self._turn(-int(np.sign(event.angleDelta().y())))

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        if not (step and len(self.rows)):
            event.ignore()
            return
        step *= self._capacity if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
        rows = self.rows.tolist()
        at = (rows.index(self._chosen) + step) % len(rows) if self._chosen in rows else self._first
        self._first = at
        self._pick(rows[at])

    @property
    def _side(self) -> int:
        return round(_SIDE * self.line)

    @property
    def _capacity(self) -> int:
        return max(1, self.width() // (self._side + _GAP))

    @property
    def _page(self) -> list[int]:
        rows: list[int] = self.rows[self._first :][: self._capacity].tolist()
        return rows

    def _arrow(self, pages: int) -> QRectF:
        side = 1.2 * self.line
        return QRectF(self.width() - side * (1 if pages > 0 else 2), 0, side, self.line)

    def _turn(self, pages: int) -> None:
        page = self._first // self._capacity + pages
        self._first = self._capacity * max(min(page, (len(self.rows) - 1) // self._capacity), 0)
        self.update()

    def _pick(self, row: int) -> None:
        self._chosen = row  # at once, so that a quick second key press starts from here
        self._turn(0)
        self.picked.emit(row)

    def _row_at(self, point: QPointF) -> int | None:
        places = enumerate(self._page)
        return next((row for place, row in places if self.tile_rect(place).contains(point)), None)
