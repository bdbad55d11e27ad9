"""How sure the network is of each likely class, before the edits and with them."""

from typing import override

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from engine.charts.panels import Bars, Chart
from engine.thresholds.changes import BARS, ClassBar
from engine.thresholds.colours import CLEAN, CURRENT
from gui.thresholds.explained import LEFT, RIGHT, Explained


class ClassBars(Explained):
    """A row for each class, with the right one ticked."""

    def __init__(self) -> None:
        super().__init__("Class bars", lines=BARS + 1.1)
        self.bars: list[ClassBar] = []

    def show_bars(self, bars: list[ClassBar]) -> None:
        """Shows these classes, from the top."""
        self.bars = bars
        names, *columns = zip(*((bar.name, bar.before, bar.after) for bar in bars))
        self.chart = Chart(
            [
                Bars(
                    title,
                    "Probability (%)",
                    list(names),
                    [colour] * len(bars),
                    100 * np.array(shares),
                )
                for (title, colour), shares in zip((("Before", CLEAN), ("Now", CURRENT)), columns)
            ],
            columns=2,
        )
        self.update()

    @override
    def paint(self, painter: QPainter) -> None:
        if not self.bars:
            return
        line, names = self.line, [f"{'✓ ' * bar.right}{bar.name}" for bar in self.bars]
        longest = max(map(QFontMetricsF(self.font()).horizontalAdvance, names))
        left = min(max(longest + line, 4.3 * line), 0.36 * self.width())
        width = (self.width() - left) / 2
        self.write(painter, QRectF(0, 0, left, line), "Answer", LEFT, 1, bold=True)
        for side, heading in enumerate(("how sure before", "how sure now")):
            self.write(painter, QRectF(left + side * width, 0, width, line), heading, LEFT, 0.85)
        for row, (bar, name) in enumerate(zip(self.bars, names), 1):
            self.write(painter, QRectF(0, row * line, left - 8, line), name, RIGHT, bold=bar.right)
            for side, (share, colour) in enumerate(((bar.before, CLEAN), (bar.after, CURRENT))):
                track = QRectF(
                    left + side * width, (row + 0.15) * line, width - 2.7 * line, 0.7 * line
                )
                painter.fillRect(track, self.ink(20))
                painter.fillRect(
                    track.adjusted(0, 0, (share - 1) * track.width(), 0), QColor(colour)
                )
                figure = QRectF(track.right() + 3, row * line, 2.5 * line, line)
                self.write(painter, figure, f"{share:.0%}", LEFT, 0.85)

    @override
    def explain(self, point: QPointF) -> str:
        row = int(point.y() // self.line) - 1
        if not 0 <= row < len(self.bars):
            return "The network answers with the class that has the longest bar."
        bar = self.bars[row]
        return (
            f"{bar.name}{', the right answer' * bar.right}: {bar.before:.0%} sure before your "
            f"edits, and {bar.after:.0%} now."
        )
