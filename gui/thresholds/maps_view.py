"""Every neuron of a layer: its filter, and its map clean, noisy and switched."""

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen

from engine.charts.panels import Chart, Pictures
from gui.widgets.basics import CENTRE, WRONG, scaled_font
from gui.widgets.exportable import Exportable
from gui.widgets.heat_plot import ARROWS
from gui.widgets.images import image_of

_HEADINGS = ("filter", "clean", "noisy", "switched")
_NUMBER_ROOM = 0.55  # beside each neuron's tiles, in tiles


class MapsView(Exportable):
    picked = Signal(int)

    def __init__(self) -> None:
        super().__init__("Feature maps")
        self._tiles: list[QImage] = []
        self.neuron = 0
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setMinimumSize(200, 200)

    @property
    def count(self) -> int:
        return len(self._tiles) // len(_HEADINGS)

    def show_maps(self, maps: Pictures | None, neuron: int) -> None:
        self.chart, self.neuron = Chart([maps]) if maps else None, neuron
        self._tiles = [image_of(tile) for tile in maps.images] if maps else []
        self.update()

    def neuron_rect(self, neuron: int) -> QRectF:
        rows, side = self._arrangement()
        column, row = divmod(neuron, rows)
        left = (column * (len(_HEADINGS) + _NUMBER_ROOM) + _NUMBER_ROOM) * side
        return QRectF(left, self.fontMetrics().height() + row * side, len(_HEADINGS) * side, side)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._tiles:
            return
        (rows, side), line = self._arrangement(), self.fontMetrics().height()
        with QPainter(self) as painter:
            painter.setFont(scaled_font(self, min(0.8, 0.36 * side / line)))
            for neuron in range(self.count):
                place = self.neuron_rect(neuron)
                number = QRectF(
                    place.left() - _NUMBER_ROOM * side, place.top(), _NUMBER_ROOM * side, side
                )
                painter.drawText(number, CENTRE, str(neuron))
                for index, heading in enumerate(_HEADINGS):
                    tile = QRectF(place.left() + index * side, place.top(), side - 1, side - 1)
                    painter.drawImage(tile, self._tiles[len(_HEADINGS) * neuron + index])
                    if neuron % rows == 0:
                        align = (
                            Qt.AlignmentFlag.AlignVCenter if heading == _HEADINGS[-1] else CENTRE
                        )
                        painter.drawText(
                            QRectF(tile.left(), 0, side, line),
                            align | Qt.TextFlag.TextDontClip,
                            heading,
                        )
            if self.neuron < self.count:
                painter.setPen(QPen(QColor(WRONG), 3))
                painter.drawRect(self.neuron_rect(self.neuron).adjusted(0, 0, -1, -1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for neuron in range(self.count):
            if event.button() == Qt.MouseButton.LeftButton and self.neuron_rect(neuron).contains(
                event.position()
            ):
                self._pick(neuron)
                return

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._tiles and event.key() in ARROWS:
            down, across = ARROWS[Qt.Key(event.key())]
            self._pick((self.neuron + down + across * self._arrangement()[0]) % self.count)
        else:
            event.ignore()

    def _pick(self, neuron: int) -> None:
        self.neuron = neuron  # at once, so that a quick second key press starts from here
        self.update()
        self.picked.emit(neuron)

    def _arrangement(self) -> tuple[int, float]:
        """The number of rows that gives the largest tiles, and their side."""

        def side(rows: int) -> float:
            across = -(-self.count // rows) * (len(_HEADINGS) + _NUMBER_ROOM) + 0.3
            return min(self.width() / across, (self.height() - self.fontMetrics().height()) / rows)

        rows = max((-(-self.count // columns) for columns in range(1, 7)), key=side)
        return rows, side(rows)
