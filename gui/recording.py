"""Records the window as it runs, for the menu item."""

import time
from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import QObject, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QWidget

from engine.common.arrays import Picture
from engine.common.errors import UserError
from engine.common.progress import Progress
from engine.live.clips import FORMATS, Clip, check_clip_path
from gui import dialogs
from gui.exports import Exports
from gui.state import State
from gui.widgets.images import fitted, rgba_of
from gui.worker import Job, Worker


def frame_of(window: QWidget, clip: Clip) -> Picture:
    """The window as it looks now, at the clip's size. One of another shape gets black bars."""
    frame, seen = QImage(*clip.size, QImage.Format.Format_RGB32), window.grab().toImage()
    seen.setDevicePixelRatio(1)
    room = fitted(seen, QRectF(frame.rect())).toRect()
    frame.fill(Qt.GlobalColor.black)
    with QPainter(frame) as painter:
        smooth = Qt.TransformationMode.SmoothTransformation
        painter.drawImage(room.topLeft(), seen.scaled(room.size(), mode=smooth))
    return rgba_of(frame)[..., :3]


class Recorder(QObject):
    """Keeps to the clock: where the machine falls behind, a frame is shown for longer."""

    changed = Signal()

    def __init__(self, window: QWidget, state: State, exports: Exports) -> None:
        super().__init__(window)
        self._window, self._state, self._exports = window, state, exports
        self._clip: Clip | None = None
        self._began, self._frames = 0.0, 0
        self.worker, self._timer = Worker(self), QTimer(self)
        self._timer.timeout.connect(self._take_frame)

    @property
    def is_on(self) -> bool:
        """Whether a recording is under way."""
        return self._clip is not None

    def toggle(self) -> None:
        """Asks for a file and starts, or stops and completes the file."""
        if self._clip:
            self.stop()
        elif path := dialogs.file_of_one_kind(self._window, "Record", "biasswitch", tuple(FORMATS)):
            try:
                check_clip_path(path)
            except UserError as error:
                self._state.complain(str(error))
                return
            size = self._window.size() * self._window.devicePixelRatioF()
            self._clip = Clip(path, size.width(), size.height())
            self._began, self._frames = time.monotonic(), 0
            self._timer.start(1000 // self._clip.rate)
            self.changed.emit()
            self._take_frame()

    def stop(self) -> None:
        """Completes the file, if a recording is under way."""
        if not (clip := self._clip):
            return
        self._take_frame(last=True)
        self._end()

        def finish(progress: Progress) -> Iterator[str]:
            clip.finish()
            yield f"Saved {clip.path}"

        self.worker.queue(Job(finish, self._state.complain, self._exports.wrote.emit))

    def _take_frame(self, last: bool = False) -> None:
        if not (clip := self._clip) or (self.worker.busy and self._frames and not last):
            return
        due = 1 + int((time.monotonic() - self._began) * clip.rate) - self._frames
        if due > 0:
            self._frames += due
            add = partial(_add, clip, frame_of(self._window, clip), due)
            self.worker.queue(Job(add, partial(self._fail, clip)))

    def _fail(self, clip: Clip, message: str) -> None:
        if clip is self._clip:
            self._end()
        self._state.complain(message)

    def _end(self) -> None:
        self._timer.stop()
        self._clip = None
        self.changed.emit()


def _add(clip: Clip, frame: Picture, times: int, progress: Progress) -> list[object]:
    try:
        clip.add(frame, times)
    except UserError:
        clip.discard()
        raise
    return []
