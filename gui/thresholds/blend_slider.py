"""The slider that moves every threshold from its clean mark to its tuned mark, and past it."""

from typing import override

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QToolTip

from engine.thresholds.board import BLENDS, Board
from engine.thresholds.colours import CLEAN, CURRENT, TUNED
from engine.thresholds.edits import Edits
from gui.thresholds.editor import Editor
from gui.thresholds.explained import LEFT, Explained, tinted

FURTHEST = BLENDS[-1]


class BlendSlider(Explained):
    """Its knob is hollow while the thresholds are near that blend but not on it."""

    def __init__(self, editor: Editor) -> None:
        keys = "Left and Right move every threshold. C puts them on clean, and T on tuned."
        super().__init__("Blend", keys, lines=2.15)
        self._editor, self._dragging = editor, False
        self._board: Board | None = None
        self.share, self._exact = 0.0, True
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setCursor(Qt.CursorShape.SizeHorCursor)

    def show_edits(self, board: Board | None, edits: Edits) -> None:
        """Puts the knob at the blend that is closest to these edits."""
        self._board = board if board and board.can_blend else None
        share, self._exact = self._board.blend_of(edits) if self._board else (0, True)
        self.share = min(max(share, 0), FURTHEST)
        self.update()

    def point_of(self, share: float) -> QPointF:
        """Where on the widget a blend is: 0 is clean, and 1 is tuned."""
        left, right = 4.4 * self.line, self.width() - 2.4 * self.line
        return QPointF(left + (right - left) * share / FURTHEST, 0.6 * self.line)

    @override
    def paint(self, painter: QPainter) -> None:
        line, board = self.line, self._board
        name = QRectF(0, 0, 4 * line, 1.2 * line)
        self.write(painter, name, "Blend", LEFT, 1, self.ink(255 if board else 90), bold=True)
        start, knob = self.point_of(0), self.point_of(self.share)
        painter.setPen(QPen(self.ink(45), 0.3 * line, c=Qt.PenCapStyle.RoundCap))
        painter.drawLine(start, self.point_of(FURTHEST))
        if not board:
            return
        painter.setPen(QPen(tinted(CURRENT, 170), 0.3 * line, c=Qt.PenCapStyle.RoundCap))
        painter.drawLine(start, knob)
        stops = (board.clean_name, CLEAN), ("tuned", TUNED), ("twice as far", CLEAN)
        for share, (text, colour) in enumerate(stops):
            x = self.point_of(share).x()
            painter.fillRect(QRectF(x - 1.5, 0.1 * line, 3, line), QColor(colour))
            place = QRectF(x - 2.4 * line, 1.1 * line, 4.8 * line, line)
            self.write(painter, place, text, colour=self.readable(colour), bold=share < FURTHEST)
        painter.setPen(QPen(QColor(CURRENT), 2))
        painter.setBrush(QColor(CURRENT) if self._exact else self.palette().base())
        painter.drawEllipse(knob, 0.45 * line, 0.45 * line)

    @override
    def explain(self, point: QPointF) -> str:
        if not self._board:
            return "There is nothing to blend: in this noise, no threshold has a tuned mark apart."
        return (
            "Moves every threshold at once, in place of your own edits. At “tuned”, that is the "
            "whole method: the same weights, with thresholds from a table for this noise."
        )

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._board and event.button() == Qt.MouseButton.LeftButton:
            QToolTip.hideText()
            self._dragging = True
            self._editor.begin()
            self.mouseMoveEvent(event)

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._dragging:
            super().mouseMoveEvent(event)
            return
        start = self.point_of(0).x()
        share = (event.position().x() - start) / (self.point_of(1).x() - start)
        self._blend(share)

    @override
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._dragging = False

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        shares = {
            Qt.Key.Key_Left: self.share - 0.1,
            Qt.Key.Key_Right: self.share + 0.1,
            Qt.Key.Key_Home: 0,
            Qt.Key.Key_C: 0,
            Qt.Key.Key_T: 1,
            Qt.Key.Key_End: FURTHEST,
        }
        event.setAccepted(bool(self._board) and event.key() in shares)
        if event.isAccepted():
            self._editor.begin()
            self._blend(shares[Qt.Key(event.key())])

    def _blend(self, share: float) -> None:
        self._editor.blend(min(BLENDS, key=lambda stop: abs(stop - share)))
