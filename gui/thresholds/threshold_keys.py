"""The keys that move a threshold, wherever one can be dragged."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from engine.thresholds.board import Board

MARK_KEYS = "With Shift they go further. C puts it on its clean mark, and T on its tuned mark."


def keyed_threshold(
    event: QKeyEvent, board: Board, slot: int, now: float, steps: dict[Qt.Key, float]
) -> float | None:
    """Where this key puts the threshold in `slot`, or None if it does not move thresholds."""
    key, held = Qt.Key(event.key()), event.modifiers()
    if key in steps:
        return now + steps[key] * (5 if held & Qt.KeyboardModifier.ShiftModifier else 1)
    marks = {Qt.Key.Key_C: board.clean, Qt.Key.Key_T: board.tuned}.get(key)
    return None if marks is None or held & Qt.KeyboardModifier.ControlModifier else marks[slot]
