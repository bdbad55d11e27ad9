"""The keys that a clicker sends, taken from whichever widget has the focus."""

from collections.abc import Callable
from typing import override

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QWidget

from gui.state import State

_Key = Qt.Key
_BLANK = 0
_DIRECTIONS: dict[int, int] = {
    **dict.fromkeys((_Key.Key_PageDown, _Key.Key_Right, _Key.Key_Down, _Key.Key_Space), 1),
    **dict.fromkeys((_Key.Key_PageUp, _Key.Key_Left, _Key.Key_Up), -1),
    **dict.fromkeys((_Key.Key_B, _Key.Key_Period), _BLANK),
}
_COMMANDS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier


class Blank(QWidget):
    """A black sheet over the whole window."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setCursor(Qt.CursorShape.BlankCursor)
        self.hide()

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), Qt.GlobalColor.black)


class Clicker(QObject):
    """Steps and blanks while presenting. Shortcuts would not do, since a number box, a list or
    an open menu keeps the arrows and Space for itself."""

    def __init__(self, window: QWidget, state: State, step: Callable[[int], None]) -> None:
        super().__init__(window)
        self._window, self._state, self._step = window, state, step
        self.blank = Blank(window)
        window.installEventFilter(self)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._watch_focus)
        state.changed.connect(self._sync)

    @override
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is self._window and event.type() == QEvent.Type.Resize:
            self.blank.setGeometry(self._window.rect())
        if not (isinstance(event, QKeyEvent) and self._state.presenting):
            return False
        if event.key() not in _DIRECTIONS or event.modifiers() & _COMMANDS:
            return False
        event.accept()  # of a ShortcutOverride, this says that the key is to come as a press
        if event.type() == QEvent.Type.KeyPress and not event.isAutoRepeat():
            self._act(_DIRECTIONS[event.key()])
        return True

    def _act(self, direction: int) -> None:
        if popup := QApplication.activePopupWidget():
            popup.close()
        if self.blank.isVisible() or direction == _BLANK:  # any key comes back to the same scene
            self.blank.raise_()
            self.blank.setVisible(self.blank.isHidden())
        else:
            self._step(direction)

    def _watch_focus(self) -> None:
        focus = QApplication.focusWidget()
        if not (focus and self._state.presenting):
            return
        top = focus.window()
        if top is self._window or top.windowType() == Qt.WindowType.Popup:
            focus.installEventFilter(self)

    def _sync(self) -> None:
        self._watch_focus()
        if not self._state.presenting:
            self.blank.hide()
