"""A verdict in the window: the answer, a bar for each contender, and the figures."""

from typing import TYPE_CHECKING, override

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QGridLayout, QWidget

from gui.widgets.basics import Line, Paragraph, column, scaled_font

if TYPE_CHECKING:
    from engine.rescue.verdict import Row, Verdict


class VerdictView(QWidget):
    """Shows one verdict for good."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__()
        self.headline = Paragraph(verdict.headline)
        self.headline.setFont(scaled_font(self, 1.35, bold=True))
        header, rows = verdict.table()
        bars, figures = QGridLayout(), QGridLayout()
        for place, (result, cells) in enumerate(zip(verdict.rows, rows)):
            ours = result is verdict.rows[-1]
            bars.addWidget(Line(result.name, ours, elided=False), place, 0)
            bars.addWidget(_Bar(result), place, 1)
            bars.addWidget(
                Line(cells[1], ours, elided=False), place, 2, Qt.AlignmentFlag.AlignRight
            )
        for place, cells in enumerate([header, *rows]):
            for across, cell in enumerate([cells[0], *cells[2:]]):
                side = Qt.AlignmentFlag.AlignRight if across else Qt.AlignmentFlag.AlignLeft
                figures.addWidget(Line(cell, not place, elided=False), place, across, side)
        bars.setColumnStretch(1, 1)
        bars.setHorizontalSpacing(12)
        figures.setVerticalSpacing(2)
        title = Line(f"{verdict.measure} in the recorded noise", bold=True)
        notes = Paragraph(" ".join(verdict.notes))
        self.setLayout(
            column(self.headline, title, bars, figures, notes, None, margin=12, spacing=12)
        )


class _Bar(QWidget):
    def __init__(self, result: Row) -> None:
        super().__init__()
        self._result = result
        self.setMinimumSize(60, self.fontMetrics().height())

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        score, width, middle = self._result.noisy, self.width(), self.height() / 2
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(128, 128, 128, 40))
            painter.fillRect(
                QRectF(0, 0, width * score.accuracy, self.height()), QColor(self._result.colour)
            )
            painter.setPen(QPen(self.palette().text(), 1.5))
            low, high = (QPointF(width * end, middle) for end in score.interval)
            painter.drawLine(low, high)
