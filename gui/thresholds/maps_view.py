"""A page of a layer's neurons: each one's filter, and its map clean, before the edits and now."""

from typing import override

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPen

from engine.charts.panels import Chart, Pictures
from engine.thresholds.board import Neuron
from engine.thresholds.colours import CURRENT
from engine.thresholds.maps import HEADINGS, page_of
from gui.thresholds.editor import Editor
from gui.thresholds.explained import Explained
from gui.widgets.heat_plot import ARROWS
from gui.widgets.images import image_of

_NUMBER_ROOM = 0.65  # beside each neuron's tiles, in tiles
_MEANINGS = (
    "The pattern that {} looks for.",
    "What {} gives for the clean picture.",
    "What {} gives for the noisy picture, before your edits.",
    "What {} gives for the noisy picture now.",
)


class MapsView(Explained):
    """The page is the one that holds the chosen neuron."""

    def __init__(self, editor: Editor) -> None:
        super().__init__("Feature maps", "The arrow keys choose a neuron, on any page.")
        self._editor = editor
        self._tiles: list[QImage] = []
        self._neuron: Neuron | None = None
        self.numbers = range(0)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setMinimumSize(200, 200)

    def show_maps(self, maps: Pictures, neuron: Neuron) -> None:
        """Shows the tiles of this neuron's page."""
        self.chart, self._neuron, self.numbers = Chart([maps]), neuron, page_of(neuron)
        self._tiles = [image_of(tile) for tile in maps.images]
        self.update()

    def neuron_rect(self, number: int) -> QRectF:
        """Where a neuron's four tiles are."""
        rows, side = self._arrangement()
        column, row = divmod(self.numbers.index(number), rows)
        left = (column * (len(HEADINGS) + _NUMBER_ROOM) + _NUMBER_ROOM) * side
        return QRectF(left, self.line + row * side, len(HEADINGS) * side, side)

    @override
    def paint(self, painter: QPainter) -> None:
        if not self._neuron:
            return
        (rows, side), tiles = self._arrangement(), iter(self._tiles)
        size = min(0.8, 0.36 * side / self.line)
        for at, number in enumerate(self.numbers):
            place = self.neuron_rect(number)
            beside = place.adjusted(-_NUMBER_ROOM * side, 0, -place.width(), 0)
            self.write(painter, beside, str(number), size=size)
            for index, heading in enumerate(HEADINGS):
                tile = QRectF(place.left() + index * side, place.top(), side - 1, side - 1)
                painter.drawImage(tile, next(tiles))
                if at % rows == 0:
                    self.write(painter, QRectF(tile.left(), 0, side, self.line), heading, size=size)
        painter.setPen(QPen(QColor(CURRENT), 3))
        painter.drawRect(self.neuron_rect(self._neuron.number).adjusted(0, 0, -1, -1))

    @override
    def explain(self, point: QPointF) -> str:
        if (number := self._number_at(point)) is None:
            return ""
        place = self.neuron_rect(number)
        meaning = _MEANINGS[min(int((point.x() - place.left()) / place.height()), 3)]
        return f"{meaning.format(f'neuron {number}')} Click to choose it."

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        number = self._number_at(event.position())
        if number is not None and event.button() == Qt.MouseButton.LeftButton:
            self._pick(number)

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._neuron and (chosen := self._editor.neuron) and event.key() in ARROWS:
            down, across = ARROWS[Qt.Key(event.key())]
            self._pick(chosen.number + down + across * self._arrangement()[0])
        else:
            event.ignore()

    def _pick(self, number: int) -> None:
        if view := self._editor.view:
            shown = view.neuron
            self._editor.choose(view.board.neuron(shown.layer, number % shown.layer.width))

    def _number_at(self, point: QPointF) -> int | None:
        return next((each for each in self.numbers if self.neuron_rect(each).contains(point)), None)

    def _arrangement(self) -> tuple[int, float]:
        """The number of rows that gives the largest tiles, and their side."""
        count = len(self.numbers)

        def side(rows: int) -> float:
            across = -(-count // rows) * (len(HEADINGS) + _NUMBER_ROOM)
            return min(self.width() / across, (self.height() - self.line) / rows)

        rows = max((-(-count // columns) for columns in range(1, 5)), key=side)
        return rows, side(rows)
