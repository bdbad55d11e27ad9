"""One method's answer and score, large enough for the back row."""

from typing import override

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from engine.live.showcase import Verdict
from engine.live.story import Card
from engine.switching.methods import colour_of
from gui.widgets.basics import WRONG
from gui.widgets.painting import Canvas, inset, stacked

_MARKS = {True: "  ✓", False: "  ✗", None: ""}


class CardView(Canvas):
    """From the top: the method, its answer, its score, how it compares, and what it changed."""

    def __init__(self) -> None:
        super().__init__()
        self.card: Card | None = None
        self.verdict: Verdict | None = None

    def show_card(self, card: Card | None, verdict: Verdict | None) -> None:
        """Shows a method's standing, and its answer on the picture."""
        if (card, verdict) != (self.card, self.verdict):
            self.card, self.verdict = card, verdict
            self.update()

    @override
    def paint(self, painter: QPainter) -> None:
        if not (card := self.card):
            return
        unit, colour = self.unit, colour_of(card.entrant.name)
        self.draw_panel(painter, self.faded(colour, 0.2 * card.leads))
        if card.leads:
            painter.setPen(QPen(QColor(colour), 6 * unit))
            border = inset(QRectF(self.rect()), 3 * unit, 3 * unit)
            painter.drawRoundedRect(border, 8 * unit, 8 * unit)
        room, quiet = inset(QRectF(self.rect()), 14 * unit, 9 * unit), self.faded(self.ink, 0.7)
        title, name, answer, score, bar, interval, remark, cost = stacked(
            room, (13, 5.5, 17, 29, 4, 6.5, 11, 14)
        )
        self.write(painter, title, card.entrant.title, 27, self.legible(colour), bold=True)
        self.write(painter, name, card.entrant.name, 17, quiet)
        if verdict := self.verdict:
            text = " ".join(verdict.text.split(",")[0].split()) + _MARKS[verdict.right]
            ink = QColor(WRONG) if verdict.right is False else self.ink
            self.write(painter, answer, f"reads {text}" if len(text) < 9 else text, 46, ink, True)
        self.write(painter, cost, card.entrant.cost, 20)
        if card.score is None:
            self.write(painter, score, "no score", 34, quiet)
            return
        # A font's own leading would shrink the digits, so they may reach into the next rows'.
        self.write(painter, inset(score, 0, -8 * unit), card.figure, 104, bold=True)
        self._draw_bar(painter, bar, card.score / 100, colour)
        self.write(painter, interval, card.interval, 16, quiet)
        if card.leads:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(self.ink)
            _draw_pill(painter, remark)
        ink = self.palette().base().color() if card.leads else self.ink
        self.write(painter, inset(remark, 8 * unit, 0), card.remark, 28, ink, bold=True)

    def _draw_bar(self, painter: QPainter, room: QRectF, share: float, colour: str) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        for part, brush in ((1, self.faded(self.ink, 0.14)), (share, QColor(colour))):
            painter.setBrush(brush)
            _draw_pill(painter, room.adjusted(0, 0, (part - 1) * room.width(), 0))


def _draw_pill(painter: QPainter, room: QRectF) -> None:
    painter.drawRoundedRect(room, room.height() / 2, room.height() / 2)
