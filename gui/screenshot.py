"""Pictures and films of a repeatable window, which need no display."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from engine.common.errors import UserError
from engine.common.progress import SILENT, Progress
from engine.live.clips import Clip
from engine.live.stills import write_still
from engine.live.sweep import Sweep
from gui.audience.view import AudienceView
from gui.recording import frame_of
from gui.widgets.images import rgba_of
from gui.window import SIZE, Window

# A scene stays for a glance and the time to read its caption.
_SHORTEST_SECONDS, _GLANCE_SECONDS = 6, 2
_WORDS_A_SECOND = 2.5


def take_screenshot(window: Window, path: Path) -> None:
    """Saves the window, once it has settled, in the format that the name says."""
    with _offstage(window):
        settle(window)
        _require_pictures(window)
        _glide(window, 10)
        write_still(path, rgba_of(window.grab().toImage())[..., :3])


def record(window: Window, path: Path, progress: Progress = SILENT) -> None:
    """Films one sweep up and down, or every scene of a talk. The film keeps its own time, so a
    slow machine makes the same one."""
    clip, player = Clip(path, SIZE.width(), SIZE.height()), window.player
    scenes = max(len(player.running.scenes), 1)
    try:
        with _offstage(window):
            progress.begin("Recording", scenes)
            window.runner.steps = 1
            window.state.reset_results()
            for _ in range(scenes):
                settle(window)
                if scenes == 1:
                    _require_pictures(window)
                _film_scene(window, clip, there_and_back=scenes == 1)
                progress.advance()
                if scenes > 1:
                    player.step(1)
        clip.finish()
    finally:
        clip.discard()


def run_for(seconds: float) -> None:
    """Handles events for a while. Unlike QTest.qWait, it lets the workers' threads run."""
    loop = QEventLoop()
    QTimer.singleShot(int(1000 * seconds), loop.quit)
    loop.exec()


def settle(window: Window) -> None:
    """Returns once no work is left and the layout has followed."""
    for _ in range(3):
        QApplication.processEvents()
        while window.busy:
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


@contextmanager
def _offstage(window: Window) -> Iterator[None]:
    window.setFixedSize(SIZE)
    window.show()
    try:
        yield
    finally:
        window.shut_down()


def _require_pictures(window: Window) -> None:
    snapshot, notice = window.runner.snapshot, window.notice
    if problem := window.state.obstacle or (notice.isVisible() and notice.label.text()):
        raise UserError(problem)
    if snapshot and not snapshot.showcase:
        raise UserError(snapshot.trouble or "The source gave no picture.")


def _glide(window: Window, seconds: float) -> None:
    if isinstance(window.page, AudienceView):
        window.page.tracks.advance(seconds)


def _film_scene(window: Window, clip: Clip, there_and_back: bool) -> None:
    state, runner, scene = window.state, window.runner, window.state.scene
    tempo, seconds = (
        runner.session.tempo,
        _GLANCE_SECONDS + len(scene.caption.split()) / _WORDS_A_SECOND,
    )
    if scene.sweep and scene.tab in ("live", "thresholds") and not state.obstacle:
        levels = 2 * (tempo.stops - 1) if there_and_back else tempo.stops
        seconds = max(seconds, levels * tempo.level)
    sweep = Sweep(state.model, scene, tempo.stops)
    for frame in range(round(max(seconds, _SHORTEST_SECONDS) * clip.rate)):
        now = frame / clip.rate
        if scene.tab == "thresholds" and scene.sweep and now >= (sweep.steps + 1) * tempo.level:
            state.set_scene(state.scene.at_level(sweep.advance()))
            settle(window)
        while scene.tab == "live" and (before := runner.session.clock) < now:
            runner.restart()
            settle(window)
            if runner.session.clock <= before:  # the source gives nothing
                break
        _glide(window, 1 / clip.rate)
        clip.add(frame_of(window, clip))
