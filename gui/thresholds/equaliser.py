"""Many thresholds side by side, as the faders of an equaliser."""

from itertools import groupby
from typing import override

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QScrollBar, QToolTip

from engine.charts.panels import Chart
from engine.common.arrays import Floats, Ints
from engine.thresholds import panels
from engine.thresholds.board import Board, Neuron
from engine.thresholds.colours import CLEAN, CURRENT, TUNED
from gui.thresholds.editor import Editor
from gui.thresholds.explained import RIGHT, Explained, tinted
from gui.thresholds.threshold_keys import MARK_KEYS, keyed_threshold

# The narrowest fader, in lines of text. Those that do not fit are scrolled to.
_NARROWEST = 0.42


class Equaliser(Explained):
    """Each fader's height is its threshold's distance from its clean mark. The scale is wider
    near the middle, so that one far threshold does not flatten the rest."""

    def __init__(self, editor: Editor) -> None:
        keys = f"Left and Right choose a neuron. Up and Down move its threshold. {MARK_KEYS}"
        super().__init__("All thresholds", keys)
        self._editor = editor
        self.board: Board | None = None
        self.slots: Ints = np.zeros(0, int)
        self._thresholds: Floats = np.zeros(0)
        self._chosen: Neuron | None = None
        # The distances from clean at which the scale starts to narrow, and at which it ends.
        self._knee, self._reach = 1.0, 1.0
        # Whether they fit the thresholds, as they do not while a fader is held.
        self._fitted = False
        self._grip: float | None = None
        self._pressed: QPointF | None = None
        self.scroller = QScrollBar(Qt.Orientation.Horizontal)
        self.scroller.valueChanged.connect(lambda: self.update())
        self.setMinimumSize(220, 80)
        self.setCursor(Qt.CursorShape.SizeVerCursor)

    @property
    def area(self) -> QRectF:
        """The part of the widget that the faders take."""
        line = self.line
        return QRectF(self.rect()).adjusted(3.6 * line, 0.4 * line, -0.3 * line, -2.3 * line)

    @property
    def shown(self) -> Ints:
        """The slots of the faders that are scrolled into view."""
        return self.slots[self.scroller.value() :][: self._capacity]

    def show_board(self, board: Board | None, slots: Ints, thresholds: Floats) -> None:
        """Shows these slots' faders from left to right, and scrolls to a newly chosen one."""
        chosen = self._editor.neuron
        moved = chosen != self._chosen or not np.array_equal(slots, self.slots)
        same = board is self.board and np.array_equal(thresholds, self._thresholds)
        if same and not moved and (self._fitted or self._grip is not None):
            return
        self._fitted = self._grip is None
        self.board, self.slots, self._thresholds, self._chosen = board, slots, thresholds, chosen
        self.chart = Chart([panels.equaliser(board, slots, thresholds)]) if board else None
        if board:
            spans, far = np.abs(board.span[slots]), np.abs(thresholds - board.clean)[slots].max()
            if self._grip is None or far > self._reach:
                self._knee = float(np.median(spans)) if spans.any() else 0.3
                self._knee = max(self._knee, 0.05 * float(spans.max()))
                self._reach = max(2 * float(spans.max()), 3 * self._knee, 1.05 * float(far))
        self._fit_scroller()
        if moved and chosen and chosen.slot in slots and chosen.slot not in self.shown:
            self.scroller.setValue(self._position(chosen) - self._capacity // 2)
        self.update()

    def knob_of(self, slot: int) -> QPointF:
        """Where on the widget a shown threshold's knob is."""
        assert self.board
        x = self.area.left() + (self.shown.tolist().index(slot) + 0.5) * self._pitch
        return QPointF(x, self._y_of(self._thresholds - self.board.clean)[slot])

    @override
    def paint(self, painter: QPainter) -> None:
        painter.fillRect(self.rect(), self.palette().base())
        if not (board := self.board):
            return
        area, line, pitch, shown = self.area, self.line, self._pitch, self.shown
        middle, half = area.center().y(), min(0.42 * pitch, 0.55 * line)
        heights = self._y_of((self._thresholds - board.clean)[shown]), self._y_of(board.span[shown])
        track, stem, shade = self.ink(30), tinted(CURRENT, 140), self.ink(150)
        most = max(board.matters[self.slots].max(), 1e-12)
        for at, (slot, now, tuned) in enumerate(zip(shown, *heights)):
            x = area.left() + (at + 0.5) * pitch
            if self._chosen and slot == self._chosen.slot:
                column = QRectF(x - pitch / 2, 0, pitch, area.bottom() + 1.3 * line)
                painter.fillRect(column, tinted(CURRENT, 50))
            painter.fillRect(QRectF(x - 0.5, area.top(), 1, area.height()), track)
            painter.fillRect(QRectF(x - 1, middle, 2, now - middle), stem)
            painter.fillRect(QRectF(x - half, middle - 1, 2 * half, 2), QColor(CLEAN))
            if board.tuned is not None:
                painter.fillRect(QRectF(x - half, tuned - 1.5, 2 * half, 3), QColor(TUNED))
            # A knob that hides its tuned mark wears the mark's colour as a ring.
            on_mark = board.can_blend and abs(now - tuned) < 1 and now != middle
            painter.setPen(QPen(QColor(TUNED), 1.6) if on_mark else Qt.PenStyle.NoPen)
            painter.setBrush(QColor(CURRENT))
            radius = min(0.4 * pitch, 0.32 * line)
            painter.drawEllipse(QPointF(x, now), radius, radius)
            bar = max(0.9 * line * board.matters[slot] / most, 0.6)
            painter.fillRect(
                QRectF(x - half, area.bottom() + 1.2 * line - bar, 2 * half, bar), shade
            )
        self._label(painter, board)

    @override
    def explain(self, point: QPointF) -> str:
        if not (board := self.board) or not (neuron := self._neuron_at(point)):
            return "Each red knob is one neuron's threshold. The green mark is its tuned place."
        slot = neuron.slot
        marks = ", ".join(f"{mark.name} {mark.x:.2f}" for mark in panels.marks_of(board, neuron))
        basis = "what tuning does" if board.can_blend else "all thresholds' pull on the answers"
        return (
            f"{str(neuron).capitalize()} ({neuron.layer.place}). Its threshold is "
            f"{self._thresholds[slot]:.2f}; {marks}. It accounts for about "
            f"{100 * board.matters[slot]:.2g}% of {basis}. Click to see it above, or drag it."
        )

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        neuron = self._neuron_at(event.position())
        if neuron and event.button() == Qt.MouseButton.LeftButton:
            QToolTip.hideText()
            # The knob moves with the hand and does not jump to it, so a click only chooses.
            self._grip = self.knob_of(neuron.slot).y() - event.position().y()
            self._pressed = event.position()
            self._editor.choose(neuron)
            self._editor.begin()

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip is None:
            super().mouseMoveEvent(event)
        elif self.board and self._chosen:
            if self._pressed and abs(event.position().y() - self._pressed.y()) < 3:
                return
            self._pressed = None
            distance = self._distance_at(event.position().y() + self._grip)
            self._editor.drag(self.board.clean[self._chosen.slot] + distance)

    @override
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grip = None
        self._editor.ended.emit()

    @override
    def wheelEvent(self, event: QWheelEvent) -> None:
        QApplication.sendEvent(self.scroller, event)

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_scroller()

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not ((board := self.board) and (chosen := self._chosen)):
            event.ignore()
            return
        at, last = self._position(chosen), len(self.slots) - 1
        far = 10 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
        places = {
            Qt.Key.Key_Left: max(at - far, 0),
            Qt.Key.Key_Right: min(at + far, last),
            Qt.Key.Key_Home: 0,
            Qt.Key.Key_End: last,
        }
        step = max(abs(board.span[chosen.slot]), self._knee) / 8
        steps = {Qt.Key.Key_Down: -step, Qt.Key.Key_Up: step}
        to = keyed_threshold(event, board, chosen.slot, self._thresholds[chosen.slot], steps)
        if to is not None:
            self._editor.put(to)
        elif event.key() in places:
            self._editor.choose(board.neuron_at(self.slots[places[Qt.Key(event.key())]]))
        else:
            event.ignore()

    @property
    def _capacity(self) -> int:
        return max(1, int(self.area.width() / (_NARROWEST * self.line)))

    @property
    def _pitch(self) -> float:
        return self.area.width() / max(len(self.shown), 1)

    def _fit_scroller(self) -> None:
        self.scroller.setRange(0, max(len(self.slots) - self._capacity, 0))
        self.scroller.setPageStep(self._capacity)
        self.scroller.setVisible(self.scroller.maximum() > 0)

    def _position(self, neuron: Neuron) -> int:
        return int(np.argmax(self.slots == neuron.slot))

    def _y_of(self, distance: Floats) -> Floats:
        share = np.arcsinh(distance / self._knee) / np.arcsinh(self._reach / self._knee)
        y: Floats = self.area.center().y() - share * self.area.height() / 2
        return y

    def _distance_at(self, y: float) -> float:
        share = np.clip(2 * (self.area.center().y() - y) / self.area.height(), -1, 1)
        return float(0.999 * self._knee * np.sinh(share * np.arcsinh(self._reach / self._knee)))

    def _neuron_at(self, point: QPointF) -> Neuron | None:
        at = int((point.x() - self.area.left()) // self._pitch)
        return (
            self.board.neuron_at(self.shown[at])
            if self.board and 0 <= at < len(self.shown)
            else None
        )

    def _label(self, painter: QPainter, board: Board) -> None:
        """What the heights mean, and under the faders their numbers or, if many, their layers."""
        area, line, pitch = self.area, self.line, self._pitch
        neurons = [board.neuron_at(slot) for slot in self.shown]
        numbered = pitch > 0.42 * line * len(str(max(neuron.number for neuron in neurons))) + 3
        bottom = area.bottom() + 1.75 * line
        for text, y in (
            ("higher", area.top() + 0.3 * line),
            (board.clean_name, area.center().y()),
            ("lower", area.bottom() - 0.3 * line),
            ("matters", area.bottom() + 0.8 * line),
            ("neuron" if numbered else "", bottom),
        ):
            self.write(painter, QRectF(0, y - line / 2, area.left() - 3, line), text, RIGHT, 0.8)
        left = area.left()
        for named, run in groupby(neurons, lambda each: each if numbered else each.layer):
            place = QRectF(left, bottom - line / 2, len(list(run)) * pitch, line)
            left = place.right()
            if isinstance(named, Neuron):
                self.write(painter, place, str(named.number), size=0.75)
                continue
            painter.fillRect(
                place.adjusted(0.5, 1, -0.5, -1), self.ink(18 + 30 * (named.number % 2))
            )
            if place.width() > 3 * line:
                self.write(painter, place, named.title, size=0.8)
