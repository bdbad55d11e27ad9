"""One method's answer, large, with a bar for each class."""

from typing import override

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from engine.live.showcase import Verdict
from gui.widgets.basics import CENTRE, WRONG, scaled_font

_LEFT = Qt.AlignmentFlag.AlignVCenter


class VerdictView(QWidget):
    """Short class names get upright bars, and long ones a list of the likeliest."""

    def __init__(self) -> None:
        super().__init__()
        self.verdict: Verdict | None = None
        self._colour = QColor()
        self.setMinimumSize(90, 60)

    def show_verdict(self, verdict: Verdict | None, colour: str) -> None:
        """Shows an answer in its method's colour."""
        self.verdict, self._colour = verdict, QColor(colour)
        self.update()

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().base())
            painter.fillRect(0, 0, self.width(), 4, self._colour)
            if not self.verdict:
                return
            room = QRectF(self.rect()).adjusted(6, 8, -6, -4)
            short_names = all(len(name) <= 2 for name, _ in self.verdict.bars)
            split = room.height() * (0.55 if short_names else 0.2)
            self._draw_answer(painter, room.adjusted(0, 0, 0, split - room.height()), self.verdict)
            painter.setFont(scaled_font(self, 0.9))
            painter.setPen(self.palette().text().color())
            draw = self._draw_upright_bars if short_names else self._draw_lying_bars
            draw(painter, room.adjusted(0, split, 0, 0), self.verdict.bars)

    def _draw_answer(self, painter: QPainter, room: QRectF, verdict: Verdict) -> None:
        text = verdict.text.split(",")[0] + " ✗" * (verdict.right is False)
        font = scaled_font(self, 1, bold=True)
        painter.setFont(font)
        size = painter.fontMetrics().size(0, text)
        factor = min(0.95 * room.width() / max(size.width(), 1), room.height() / size.height())
        painter.setFont(scaled_font(self, max(factor, 0.7), bold=True))
        painter.setPen(QColor(WRONG) if verdict.right is False else self.palette().text().color())
        painter.drawText(room, CENTRE, text)

    def _draw_upright_bars(
        self, painter: QPainter, room: QRectF, bars: list[tuple[str, float]]
    ) -> None:
        width, line = room.width() / len(bars), painter.fontMetrics().height()
        floor, tallest = room.bottom() - line, room.height() - line
        for index, (name, chance) in enumerate(bars):
            left, height = room.left() + index * width, max(chance * tallest, 1)
            painter.fillRect(QRectF(left + 1, floor - height, width - 2, height), self._colour)
            painter.drawText(QRectF(left, floor, width, line), CENTRE, name)

    def _draw_lying_bars(
        self, painter: QPainter, room: QRectF, bars: list[tuple[str, float]]
    ) -> None:
        bars = sorted(bars, key=lambda bar: -bar[1])
        bars = bars[: max(int(room.height() // (painter.fontMetrics().height() + 2)), 1)][:5]
        height, colour, metrics = (
            room.height() / len(bars),
            QColor(self._colour),
            painter.fontMetrics(),
        )
        colour.setAlpha(130)
        for index, (name, chance) in enumerate(bars):
            place = QRectF(room.left(), room.top() + index * height, room.width(), height - 2)
            painter.fillRect(place.adjusted(0, 0, (chance - 1) * place.width(), 0), colour)
            text_width = int(place.width()) - metrics.horizontalAdvance(" 100%")
            painter.drawText(
                place.adjusted(2, 0, 0, 0),
                _LEFT,
                metrics.elidedText(name.split(",")[0], Qt.TextElideMode.ElideRight, text_width),
            )
            painter.drawText(place, _LEFT | Qt.AlignmentFlag.AlignRight, f"{chance:.0%}")
