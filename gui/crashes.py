"""An unexpected error is logged and shown, and the app goes on."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from logging.handlers import RotatingFileHandler
from types import TracebackType

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from engine.common.paths import USER
from gui.state import State

_LOG = logging.getLogger("biasswitch")


@contextmanager
def reporting_crashes(window: QWidget, state: State) -> Iterator[QMessageBox]:
    """Catches unexpected errors. They open the box that it yields, but never during a talk."""
    path = USER.user_log_path / "errors.log"
    # One box for all errors, since a fault in painting repeats with every frame.
    box = QMessageBox(QMessageBox.Icon.Warning, "Unexpected error", "", parent=window)
    box.setTextFormat(Qt.TextFormat.PlainText)
    handler = RotatingFileHandler(
        path, maxBytes=1 << 20, backupCount=1, encoding="utf-8", delay=True
    )
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))

    def report(
        kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
        _LOG.error("Unexpected error", exc_info=(kind, error, trace))
        if state.presenting:
            state.complain(f"Something went wrong ({kind.__name__}). The log has the details.")
        elif not box.isVisible():
            box.setText(
                f"{kind.__name__}: {error}\n\nYou can go on working. The details are in {path}."
            )
            box.open()

    _LOG.addHandler(handler)
    previous, sys.excepthook = sys.excepthook, report
    try:
        yield box
    finally:
        sys.excepthook = previous
        _LOG.removeHandler(handler)
        handler.close()
