"""The score now, beside the scores that it can be compared with."""

from typing import override

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from engine.thresholds.snapshot import Reading
from gui.thresholds.explained import LEFT, Explained, tinted
from gui.widgets.basics import scaled_font


class Scoreboard(Explained):
    """A card for each score, with its count and interval, and below them what they were
    measured against."""

    def __init__(self, equal: bool = False) -> None:
        """The first card is the largest, unless all are `equal`."""
        super().__init__("Scores", lines=4.6)
        self._leading = -1 if equal else 0
        self.readings: list[Reading] = []
        self.caption = ""
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)

    def show_readings(self, readings: list[Reading], caption: str = "") -> None:
        """Shows these scores. `caption` goes below them."""
        self.readings = readings
        self.caption = caption
        self.update()

    @override
    def paint(self, painter: QPainter) -> None:
        line = self.line
        for index, reading in enumerate(self.readings):
            card, score, colour = self._card(index), reading.score, reading.colour
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(self.palette().base())
            painter.drawRoundedRect(card, 4, 4)
            inner = card.adjusted(0.4 * line, 0.1 * line, -0.4 * line, -0.3 * line)
            name = QRectF(inner.left(), inner.top(), inner.width(), line)
            self.write(painter, name, reading.name, LEFT, bold=index == self._leading)
            figure = QRectF(inner.left(), name.bottom(), inner.width(), 1.6 * line)
            text = f"{score.accuracy:.{1 if score.images >= 200 else 0}%}"
            size = 1.8 if index == self._leading else 1.35
            self.write(painter, figure, text, LEFT, size, self.readable(colour), bold=True)
            taken = QFontMetricsF(scaled_font(self, size, bold=True)).horizontalAdvance(text)
            for row, small in enumerate((f"{score.right:,} of {score.images:,}", reading.interval)):
                place = figure.adjusted(taken + 0.4 * line, 0.8 * row * line, 0.3 * line, 0)
                place.setHeight(0.8 * line)
                self.write(painter, place, small, LEFT, 0.78, self.ink(190))
            bar = QRectF(inner.left(), inner.bottom() - 0.25 * line, inner.width(), 0.25 * line)
            for share, shade in ((1, self.ink(25)), (score.interval[1], tinted(colour, 70))):
                painter.fillRect(bar.adjusted(0, 0, (share - 1) * bar.width(), 0), shade)
            painter.fillRect(
                bar.adjusted(0, 0, (score.accuracy - 1) * bar.width(), 0), QColor(colour)
            )
        below = QRectF(0, self.height() - line, self.width(), line)
        self.write(painter, below, self.caption, LEFT, 0.85, self.ink(190))

    @override
    def explain(self, point: QPointF) -> str:
        for index, reading in enumerate(self.readings):
            if self._card(index).contains(point):
                return (
                    f"{reading.explanation} It gets {reading.score.right:,} of "
                    f"{reading.score.images:,} right. On more pictures like these, its score "
                    f"would very likely lie within {reading.interval}."
                )
        return self.caption

    def _card(self, index: int) -> QRectF:
        extra = 1.5 * self.line * (self._leading == 0)
        width = (self.width() + 6 - extra) / len(self.readings)
        left = index * width + extra * (index > 0)
        return QRectF(left, 0, width - 6 + extra * (index == 0), self.height() - 1.05 * self.line)
