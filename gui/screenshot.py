"""Pictures of the window."""

from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from engine.common.errors import UserError
from engine.common.files import write_atomically
from engine.scenes.scene import Scene
from engine.switching.model import Model
from gui.widgets.images import png_of
from gui.window import SIZE, Window


def take_screenshot(model: Model, scene: Scene, path: Path) -> None:
    window = Window(model, scene, repeatable=True)
    problems: list[str] = []
    window.state.complained.connect(problems.append)
    window.setFixedSize(SIZE)
    window.show()
    try:
        settle(window)
        if (snapshot := window.runner.snapshot) and not snapshot.showcase:
            problems.append(snapshot.trouble or "The source gave no picture.")
        if problems:
            raise UserError(problems[0])
        write_atomically(path, png_of(window.grab().toImage()))
    finally:
        window.shut_down()


def run_for(seconds: float) -> None:
    """Unlike QTest.qWait, this lets the workers' threads run meanwhile."""
    loop = QEventLoop()
    QTimer.singleShot(int(1000 * seconds), loop.quit)
    loop.exec()


def settle(window: Window) -> None:
    """Returns once no work is left and the layout has followed."""
    for _ in range(3):
        QApplication.processEvents()
        while window.busy:
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
