"""Starts Qt, or says why it cannot start."""

import gc
import os
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from engine.common.errors import UserError
from engine.common.files import require_writable_folder
from engine.common.paths import ASSETS
from engine.live.scene_loading import check_whole
from engine.scenes.scene import Scene
from engine.scoring.parallel import leave_a_core
from engine.switching.model import Model

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication


def run_window(model: Model, scene: Scene, screenshot: Path | None = None) -> bool:
    """Returns when the window closes: False if a thread of it could not be stopped."""
    check_whole(model, scene)
    if screenshot:
        require_writable_folder(screenshot.parent)
        os.environ |= {
            "QT_QPA_PLATFORM": "offscreen",
            "QT_SCALE_FACTOR": "1",
            "QT_SCREEN_SCALE_FACTORS": "1",
        }
    application = start_qt()

    from PySide6.QtCore import QTimer

    from gui.crashes import reporting_crashes
    from gui.screenshot import take_screenshot
    from gui.window import Window

    if screenshot:
        take_screenshot(model, scene, screenshot)
        return True
    window = Window(model, scene)
    window.show()
    interval = sys.getswitchinterval()
    share_processor()
    interrupt = signal.signal(signal.SIGINT, lambda *_: application.exit())
    # Python hears Ctrl-C only while it runs, which in a paused window it would never do.
    wake = QTimer(window, interval=500)
    wake.timeout.connect(lambda: None)
    wake.start()
    try:
        with reporting_crashes(window):
            application.exec()
        return window.shut_down()
    finally:
        wake.stop()
        signal.signal(signal.SIGINT, interrupt)
        sys.setswitchinterval(interval)
        gc.unfreeze()
        leave_a_core(False)


def share_processor() -> None:
    """Keeps the window quick while the engine works flat out on another thread."""
    # A repaint takes the interpreter's lock hundreds of times, and waits this long for each.
    sys.setswitchinterval(0.0003)
    gc.freeze()  # a full collection of all that was imported would stall the window


def start_qt() -> "QApplication":
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler
        from PySide6.QtGui import QFontDatabase
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise UserError(f"Qt cannot load ({error}). {_library_advice()}") from error
    if isinstance(running := QApplication.instance(), QApplication):
        return running

    def leave_before_abort(kind: QtMsgType, *message: object) -> None:
        if kind == QtMsgType.QtFatalMsg:
            print(f"biasswitch: {_platform_advice()}", file=sys.stderr, flush=True)
            os._exit(1)

    qInstallMessageHandler(leave_before_abort)
    application = QApplication(["BiasSwitch"])
    qInstallMessageHandler(None)
    application.setStyle("Fusion")
    if not QFontDatabase.families():
        raise UserError(f"Qt finds no fonts. {_library_advice()}")
    return application


def _platform_advice() -> str:
    if display := os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        return (
            f"Qt cannot open a window: the display {display} does not answer, or libraries are "
            f"missing. {_library_advice()}"
        )
    return "There is no display for the window. Run this on a desktop, or add --screenshot F.png."


def _library_advice() -> str:
    libraries = " ".join((ASSETS / "qt-libraries.txt").read_text().split())
    return f"On Debian or Ubuntu, run: sudo apt-get install {libraries}"
