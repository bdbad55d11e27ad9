"""Real mouse and key events."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from gui.widgets.basics import Heading

LEFT = Qt.MouseButton.LeftButton


def until(qtbot, condition):
    qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)


def fresh(qtbot, window):
    """The next result of the current tab."""
    signal = window.runner.streamed if window.state.scene.tab == "live" else window.runner.inspected
    with qtbot.waitSignal(signal, timeout=60_000) as caught:
        pass
    return caught.args[0]


def answer(window):
    shown = window.runner.snapshot and window.runner.snapshot.showcase
    return shown.verdicts[0].text if shown and shown.verdicts else None


def click(widget, point=None):
    QTest.mouseClick(
        widget, LEFT, pos=point.toPoint() if point else QPointF(8, widget.height() / 2).toPoint()
    )


def press(widget, keys):
    widget.activateWindow()  # with no window manager, a closed popup keeps the keyboard
    QApplication.processEvents()
    QTest.keySequence(widget, keys)


def pick(choice, value):
    choice.showPopup()
    choice.view().setCurrentIndex(choice.model().index(list(choice.options).index(value), 0))
    QTest.keyClick(choice.view(), Qt.Key.Key_Return)


def choices(choice):
    return [value for value in choice.options if not isinstance(value, Heading)]


def drag(widget, area, *shares):
    points = [
        (area.topLeft() + QPointF(x * area.width(), y * area.height())).toPoint() for x, y in shares
    ]
    QTest.mousePress(widget, LEFT, pos=points[0])
    for point in points[1:]:
        QTest.mouseMove(widget, point)
    QTest.mouseRelease(widget, LEFT, pos=points[-1])
