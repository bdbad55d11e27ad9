"""Names in their colours."""

from collections.abc import Iterator
from typing import override

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from gui.widgets.basics import scaled_font


class Legend(QWidget):
    """A line of names, which wraps."""

    def __init__(self, size: float = 0.9, bold: bool = False) -> None:
        super().__init__()
        self.entries: list[tuple[str, str]] = []
        self._size, self._bold, self._lines = size, bold, 1
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_entries(self, entries: list[tuple[str, str]]) -> None:
        """Shows these entries, each a text and a colour."""
        if entries != self.entries:
            # It shrinks only when entries go, or changing numbers would make the layout jump.
            self._lines = 1 if len(entries) < len(self.entries) else self._lines
            self.entries = entries
            self.updateGeometry()
            self.update()

    @override
    def sizeHint(self) -> QSize:
        return QSize(100, self._lines * self._metrics().height())

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        places, height = list(self._places()), self._metrics().height()
        if places and (lines := round(places[-1].bottom() / height)) > self._lines:
            self._lines = lines
            self.updateGeometry()
        with QPainter(self) as painter:
            painter.setFont(scaled_font(self, self._size, self._bold))
            for (text, colour), place in zip(self.entries, places):
                if colour:
                    painter.fillRect(
                        QRectF(
                            place.left(), place.top() + 0.2 * height, 0.6 * height, 0.6 * height
                        ),
                        QColor(colour),
                    )
                painter.drawText(
                    place.adjusted(0.85 * height, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text
                )

    def _metrics(self) -> QFontMetrics:
        return QFontMetrics(scaled_font(self, self._size, self._bold))

    def _places(self) -> Iterator[QRectF]:
        metrics, left, top = self._metrics(), 0.0, 0.0
        for text, _ in self.entries:
            width = metrics.horizontalAdvance(text) + metrics.height()
            if left and left + width > self.width():
                left, top = 0, top + metrics.height()
            yield QRectF(left, top, width, metrics.height())
            left += width + 0.6 * metrics.height()
