"""What the tab's painted views share: each explains whatever is under the pointer."""

from typing import override

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFocusEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QToolTip

from gui.widgets.basics import CENTRE, plain_tip, scaled_font
from gui.widgets.exportable import Exportable

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def tinted(colour: str | QColor, alpha: int) -> QColor:
    """The colour, see-through: 0 is invisible and 255 solid."""
    shade = QColor(colour)
    shade.setAlpha(alpha)
    return shade


class Explained(Exportable):
    """A subclass gives `paint` and `explain`."""

    def __init__(self, name: str, keys: str = "", lines: float = 0) -> None:
        """`keys` says what the keyboard does here, and is shown when the Tab key arrives. With
        `lines`, the view is always as tall as that many lines of text."""
        super().__init__(name)
        self.setMouseTracking(True)
        self.setAccessibleDescription(keys)
        if keys:
            self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._tabbed_to, self._lines = False, lines
        if lines:
            self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def paint(self, painter: QPainter) -> None:
        """Draws the view."""
        raise NotImplementedError

    def explain(self, point: QPointF) -> str:
        """What is at this point, in a sentence or two."""
        raise NotImplementedError

    @property
    def line(self) -> int:
        """The height of a line of text, which all sizes follow."""
        return self.fontMetrics().height()

    def ink(self, alpha: int = 255) -> QColor:
        """The colour of text."""
        return tinted(self.palette().text().color(), alpha)

    def readable(self, colour: str) -> QColor:
        """A shade of the colour that can be read as text on this background."""
        light = self.palette().base().color().lightness() > 128
        return QColor(colour).darker(135) if light else QColor(colour).lighter(115)

    def write(
        self,
        painter: QPainter,
        place: QRectF,
        text: str,
        align: Qt.AlignmentFlag = CENTRE,
        size: float = 0.9,
        colour: QColor | None = None,
        bold: bool = False,
    ) -> None:
        """Draws one line of text, shortened if it does not fit."""
        painter.setFont(scaled_font(self, size, bold))
        painter.setPen(colour or self.ink())
        text = painter.fontMetrics().elidedText(
            text, Qt.TextElideMode.ElideRight, int(place.width()) + 2
        )
        painter.drawText(place, align | Qt.TextFlag.TextDontClip, text)

    @override
    def sizeHint(self) -> QSize:
        return QSize(100, round(self._lines * self.line))

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.paint(painter)
            if self._tabbed_to:
                painter.setPen(QPen(self.palette().highlight().color(), 2))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(self.rect().adjusted(1, 1, -1, -1))

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        text = self.explain(event.position())
        QToolTip.showText(event.globalPosition().toPoint(), text and plain_tip(text), self)

    @override
    def leaveEvent(self, event: QEvent) -> None:
        QToolTip.hideText()

    @override
    def focusInEvent(self, event: QFocusEvent) -> None:
        reasons = Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason
        self._tabbed_to = event.reason() in reasons
        if self._tabbed_to:
            corner = self.mapToGlobal(self.rect().bottomLeft())
            QToolTip.showText(corner, plain_tip(self.accessibleDescription()), self)
        self.update()

    @override
    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._tabbed_to = False
        self.update()
