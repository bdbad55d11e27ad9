"""Thresholds that glide away from their clean marks."""

import math
from typing import override

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPen

from engine.common.arrays import Floats
from gui.widgets.basics import WRONG
from gui.widgets.painting import LEFT, Canvas, inset, stacked

_GLIDE_SECONDS = 0.22
_FRAME_MILLISECONDS = 25


class ThresholdTracks(Canvas):
    """A track for each neuron. Its side of the threshold on which the neuron fires is shaded."""

    def __init__(self, self_timed: bool) -> None:
        """Unless it is `self_timed`, it moves only when `advance` is called."""
        super().__init__()
        # Each threshold's shift from -1 to 1, and last the rule: 0 as trained, 1 reversed.
        self.shown, self._target = np.zeros(1), np.zeros(1)
        self._colour = "grey"
        self._timer = QTimer(self, interval=_FRAME_MILLISECONDS) if self_timed else None
        if self._timer:
            self._timer.timeout.connect(lambda: self.advance(_FRAME_MILLISECONDS / 1000))
        self.setAccessibleName("Thresholds")

    @property
    def rule(self) -> str:
        """The heading, which says on which side of their thresholds the neurons fire."""
        if self._target[-1]:
            return "Rule reversed: neurons fire below their thresholds"
        return "Neurons fire above their thresholds"

    def aim_at(self, shifts: Floats, is_reversed: bool, colour: str) -> None:
        """Sets where the thresholds glide to."""
        self._target, self._colour = np.append(shifts, is_reversed), colour
        if len(self.shown) != len(self._target):
            self.shown = np.zeros_like(self._target)
        if self._timer and not self._timer.isActive():
            self._timer.start()

    def advance(self, seconds: float) -> None:
        """Glides for this long."""
        left = (self.shown - self._target) * math.exp(-seconds / _GLIDE_SECONDS)
        has_arrived = np.abs(left).max() < 0.004
        self.shown = self._target + left * (not has_arrived)
        if self._timer and has_arrived:
            self._timer.stop()
        self.update()

    @override
    def paint(self, painter: QPainter) -> None:
        self.draw_panel(painter)
        *shifts, flip = self.shown
        if not shifts:
            return
        unit = self.unit
        heading, tracks, key = stacked(
            inset(QRectF(self.rect()), 14 * unit, 6 * unit), (15, 72, 13)
        )
        ink = QColor(WRONG) if self._target[-1] else self.ink
        self.write(painter, heading, self.rule, 20, ink, bold=True, align=LEFT)
        note = f"{len(shifts)} of the first layer. Dashed: clean marks. Long moves are shortened."
        self.write(painter, key, note, 16, self.faded(self.ink, 0.7), align=LEFT)
        tracks, width = inset(tracks, 0, 3 * unit), tracks.width() / len(shifts)
        middle, reach = tracks.center().y(), tracks.height() / 2 - 8 * unit
        knobs = []
        for index, shift in enumerate(shifts):
            left, y = tracks.left() + (index + 0.1) * width, middle - shift * reach
            above = QRectF(left, tracks.top(), 0.8 * width, y - tracks.top())
            below = QRectF(left, y, 0.8 * width, tracks.bottom() - y)
            painter.fillRect(above, self._side(self._colour, 1 - flip))
            painter.fillRect(below, self._side(WRONG, flip))
            knobs.append(QRectF(left - 0.04 * width, y - 4 * unit, 0.88 * width, 8 * unit))
        painter.setPen(QPen(self.faded(self.ink, 0.75), 2 * unit, Qt.PenStyle.DashLine))
        painter.drawLine(QPointF(tracks.left(), middle), QPointF(tracks.right(), middle))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(self.ink)
        for knob in knobs:
            painter.drawRoundedRect(knob, 3 * unit, 3 * unit)

    def _side(self, colour: str, firing: float) -> QColor:
        return self.faded(colour, 0.65 * firing) if firing > 0.1 else self.faded(self.ink, 0.06)
