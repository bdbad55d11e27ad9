"""One picture, clean and noisy, beside what one neuron makes of it."""

from typing import override

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from engine.charts.panels import Chart, Pictures
from engine.thresholds.changes import Case
from engine.thresholds.colours import ABSENT, PRESENT
from engine.thresholds.reversal import BothWays
from gui.thresholds.explained import LEFT, RIGHT, Explained
from gui.widgets.images import draw_picture, fitted, image_of

_GAP = 4
_SIDE = 5  # at most, in lines of text


class MapsRow(Explained):
    """Two pictures and three maps, with the errors of the last two counted below them."""

    def __init__(self, name: str, ways: tuple[str, str]) -> None:
        """`ways` are the headings of the two maps of the noisy picture."""
        super().__init__(name, lines=_SIDE + 4.1)
        self.headings = ("clean", "noisy", "clean", *ways)
        self.shown: Case | BothWays | None = None
        self._sought = ""

    def show_maps(self, shown: Case | BothWays, sought: str) -> None:
        """`sought` is the word for what the neuron looks for."""
        self.shown, self._sought = shown, sought
        maps = Pictures(
            f"Maps of {shown.neuron}",
            list(self.headings[2:]),
            np.stack([each.image for each in shown.maps]),
            len(shown.maps),
        )
        self.chart = Chart([maps])
        self.update()

    @override
    def paint(self, painter: QPainter) -> None:
        if not (shown := self.shown):
            return
        line, tiles = self.line, [self._tile(index) for index in range(5)]
        for text, first, last in (("The picture", 0, 1), (str(shown.neuron).capitalize(), 2, 4)):
            place = QRectF(tiles[first].left(), 0, tiles[last].right() - tiles[first].left(), line)
            self.write(painter, place, text, LEFT, 1, bold=True)
        images = [shown.clean, shown.noisy, *(each.image for each in shown.maps)]
        for tile, heading, picture in zip(tiles, self.headings, images):
            image = image_of(picture)
            draw_picture(painter, fitted(image, tile), image)
            self.write(painter, QRectF(tile.left(), line, tile.width(), line), heading, size=0.85)
        counts = (
            ("false alarms", ABSENT, [each.false_alarms for each in shown.maps]),
            ("misses", PRESENT, [each.misses for each in shown.maps]),
        )
        for row, (name, colour, numbers) in enumerate(counts):
            top = tiles[0].bottom() + 1 + row * line
            label = QRectF(0, top, tiles[2].right() - line, line)
            self.write(painter, label, name, RIGHT)
            swatch = QRectF(label.right() + 0.3 * line, top + 0.2 * line, 0.6 * line, 0.6 * line)
            painter.fillRect(swatch, QColor(colour))
            for tile, number in zip(tiles[3:], numbers[1:]):
                place = QRectF(tile.left(), top, tile.width(), line)
                self.write(painter, place, f"{number:,}", colour=self.readable(colour), bold=True)

    @override
    def explain(self, point: QPointF) -> str:
        sought = self._sought
        if point.x() < self._tile(2).left():
            return "The picture without noise, and as the network gets it."
        if point.x() < self._tile(3).left():
            return f"White is where this neuron finds its kind of {sought} in the clean picture."
        return (
            f"The same neuron on the noisy picture. White is a {sought} that it still finds, "
            f"orange one that it misses, and blue a false alarm: a {sought} that is not there."
        )

    @property
    def _side(self) -> float:
        return min((self.width() - 6 * _GAP) / 5, _SIDE * self.line)

    def _tile(self, index: int) -> QRectF:
        left = index * (self._side + _GAP) + 2 * _GAP * (index > 1)
        return QRectF(left, 2 * self.line, self._side, self._side)
