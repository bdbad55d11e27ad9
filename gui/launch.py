"""Opens the window, and leaves the process as it found it."""

import gc
import locale
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import torch

from engine.common.progress import SILENT, Progress
from engine.live.clips import check_clip_path
from engine.live.scene_loading import check_whole
from engine.live.stills import check_still_path
from engine.scenes.scene import Scene
from engine.sources.camera import any_still_open
from engine.switching.model import Model
from gui.qt_start import go_offscreen, start_qt

if TYPE_CHECKING:
    from gui.appearance import Theme
    from gui.window import Window

# A repaint takes the interpreter's lock hundreds of times, and waits this long for each.
_SWITCH_SECONDS = 0.0003


@dataclass(frozen=True)
class Opening:
    """How the window opens."""

    # The scenes of a talk. Of several, the first takes the place of the opening scene.
    talk: tuple[Scene, ...] = ()
    present: bool = False
    tour: bool = False
    theme: Theme | None = None
    # Whether the process is ours alone, and not a host program's.
    own_process: bool = False


def run_window(model: Model, scene: Scene, opening: Opening = Opening()) -> bool:
    """Shows the window until it closes. False if a thread of it could not be stopped."""
    check_whole(model, scene)
    with _host_kept():
        application = start_qt(may_exit=opening.own_process)

        from PySide6.QtCore import QEvent, QEventLoop, QTimer

        from gui.appearance import set_theme
        from gui.crashes import reporting_crashes

        palette, window = application.palette(), open_window(model, scene, opening)
        loop = QEventLoop(window)
        window.closed.connect(loop.quit)
        _show(window, opening)
        sys.setswitchinterval(_SWITCH_SECONDS)
        if opening.own_process:
            share_processor()
        # Python hears Ctrl-C only while it runs, which in a paused window it would never do.
        wake = QTimer(window, interval=500)
        wake.timeout.connect(lambda: None)
        wake.start()
        try:
            with _interrupt_calls(loop.quit), reporting_crashes(window, window.state):
                loop.exec()
            return window.shut_down() and not any_still_open()
        finally:
            window.hide()
            if window.theme != "system":
                set_theme("system")
                application.setPalette(palette)
            if not opening.own_process:
                window.deleteLater()
                application.sendPostedEvents(window, QEvent.Type.DeferredDelete)


def run_offscreen(
    model: Model,
    scene: Scene,
    opening: Opening,
    screenshot: Path | None = None,
    clip: Path | None = None,
    progress: Progress = SILENT,
) -> None:
    """Saves a picture of the window, a film of it, or both."""
    check_whole(model, scene)
    if screenshot:
        check_still_path(screenshot)
    if clip:
        check_clip_path(clip)
    go_offscreen()
    start_qt()

    from gui.screenshot import record, take_screenshot

    if screenshot:
        take_screenshot(open_window(model, scene, opening, repeatable=True), screenshot)
    if clip:
        record(open_window(model, scene, opening, repeatable=True), clip, progress)


def open_window(model: Model, scene: Scene, opening: Opening, repeatable: bool = False) -> Window:
    """The window, at work but not yet shown."""
    from gui.window import Window

    window = Window(model, scene, repeatable)
    if opening.theme:
        window.set_theme(opening.theme)
    window.state.set_presenting(opening.present)
    window.documents.editor.open(opening.talk, show=len(opening.talk) > 1)
    if opening.tour:
        window.player.start_tour()
    return window


def share_processor() -> None:
    """Keeps the window quick while the engine works flat out, in a process that is ours alone."""
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.freeze()  # a full collection of all that was imported would stall the window


def _show(window: Window, opening: Opening) -> None:
    if not window.has_own_size:
        screen = window.screen().availableSize()
        window.resize(window.size().expandedTo(screen * (2 / 3)).boundedTo(screen))
    window.show()
    if opening.present:
        window.present(True)
    if window.documents.editor.draft.left_behind():
        if len(opening.talk) < 2:
            window.documents.recover_talk()
        elif not opening.present:
            window.state.complain("Another talk was left unsaved. The Talk menu recovers it.")


@contextmanager
def _host_kept() -> Iterator[None]:
    """Puts back the settings of the process that Qt and the engine change."""
    with ExitStack() as restore:
        restore.callback(_set_environment, dict(os.environ))
        restore.callback(locale.setlocale, locale.LC_ALL, locale.setlocale(locale.LC_ALL))
        restore.callback(sys.setswitchinterval, sys.getswitchinterval())
        restore.callback(torch.set_num_threads, torch.get_num_threads())
        yield


def _set_environment(wanted: dict[str, str]) -> None:
    for name in os.environ.keys() - wanted.keys():
        del os.environ[name]
    os.environ |= {name: value for name, value in wanted.items() if os.environ.get(name) != value}


@contextmanager
def _interrupt_calls(stop: Callable[[], object]) -> Iterator[None]:
    """Has Ctrl-C call `stop`, where the handler can be put back afterwards."""
    previous = signal.getsignal(signal.SIGINT)
    with ExitStack() as restore:
        if previous is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGINT, lambda *_: stop())
            restore.callback(signal.signal, signal.SIGINT, previous)
        yield
