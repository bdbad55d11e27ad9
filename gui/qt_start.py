"""Starts Qt, or says why it cannot start."""

import os
import subprocess
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from engine.common.errors import UserError
from engine.common.paths import ASSETS

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

_TRIAL = "from PySide6.QtGui import QGuiApplication; QGuiApplication([])"


def go_offscreen() -> None:
    """Has Qt draw into memory, at the same size on every machine."""
    os.environ |= {
        "QT_QPA_PLATFORM": "offscreen",
        "QT_SCALE_FACTOR": "1",
        "QT_SCREEN_SCALE_FACTORS": "1",
    }
    if sys.platform == "win32":  # there, offscreen Qt looks for fonts only where it is told to
        fonts = Path(os.environ.get("WINDIR", "C:/Windows"), "Fonts")
        os.environ.setdefault("QT_QPA_FONTDIR", str(fonts))


def start_qt(may_exit: bool = True) -> QApplication:
    """The running application, or a new one. Without a display Qt aborts the process: if that
    `may_exit`, it does so with advice, and otherwise Qt is first tried in another process."""
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler
        from PySide6.QtGui import QFontDatabase
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise UserError(f"Qt cannot load ({error}).{_library_advice()}") from error
    if isinstance(running := QApplication.instance(), QApplication):
        return running
    if (
        not may_exit
        and subprocess.run([sys.executable, "-c", _TRIAL], capture_output=True).returncode
    ):
        raise UserError(_platform_advice())

    def leave_before_abort(kind: QtMsgType, *message: object) -> None:
        if kind == QtMsgType.QtFatalMsg:
            print(f"biasswitch: {_platform_advice()}", file=sys.stderr, flush=True)
            os._exit(1)

    previous = qInstallMessageHandler(leave_before_abort)
    application = QApplication(["BiasSwitch"])
    qInstallMessageHandler(previous if callable(previous) else None)
    application.setStyle("Fusion")
    if not QFontDatabase.families():
        advice = _library_advice() or " Set QT_QPA_FONTDIR to a folder of fonts."
        raise UserError(f"Qt finds no fonts.{advice}")
    return application


def _platform_advice() -> str:
    if display := os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        return (
            f"Qt cannot open a window: the display {display} does not answer, or libraries are "
            f"missing.{_library_advice()}"
        )
    return "There is no display for the window. Run this on a desktop, or add --screenshot F.png."


def _library_advice() -> str:
    libraries = " ".join((ASSETS / "qt-libraries.txt").read_text().split())
    return f" On Debian or Ubuntu, run: sudo apt-get install {libraries}" * (
        sys.platform == "linux"
    )
