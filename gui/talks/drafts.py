"""Keeps an unsaved talk on disk, so that it survives a crash."""

import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject

from engine.common.files import require_writable_folder
from engine.common.paths import USER
from engine.common.progress import Progress
from engine.scenes.scene import Scene
from gui.worker import Job, Worker


class Draft(QObject):
    """This window's draft. A lock beside it tells other windows that its owner still runs."""

    def __init__(self, parent: QObject, complain: Callable[[str], None]) -> None:
        super().__init__(parent)
        self._complain, self._folder = complain, USER.user_data_path / "unsaved-talks"
        self.path = self._folder / f"{uuid.uuid4().hex}.json"
        self._lock, self._is_written = _lock_of(self.path), False
        self.worker = Worker(self)

    def left_behind(self) -> Path | None:
        """The newest draft of a window that no longer runs."""
        with suppress(OSError):
            for path in sorted(self._folder.glob("*.json"), key=lambda path: -path.stat().st_mtime):
                if (lock := _lock_of(path)).tryLock(0):
                    lock.unlock()
                    return path
        return None

    def keep(self, scenes: tuple[Scene, ...], replacing: Path | None = None) -> None:
        """Writes these scenes or, with none, removes the draft. Then removes `replacing`."""

        def write(progress: Progress) -> Iterator[object]:
            from engine.scenes.files import write_talk  # pydantic would slow every start

            if scenes:
                require_writable_folder(self._folder)
                self._lock.tryLock(0)
                write_talk(self.path, scenes)
            for path in filter(None, (replacing, None if scenes else self.path)):
                path.unlink(missing_ok=True)
            yield None

        if scenes or self._is_written:
            self._is_written = bool(scenes)
            job = Job(write, lambda cause: self._complain(f"The talk has no backup. {cause}"))
            self.worker.start(job)

    def close(self) -> None:
        """Finishes the writing, and gives the draft up."""
        self.worker.close(None)
        self._lock.unlock()


def _lock_of(path: Path) -> QLockFile:
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale only once its process has gone, however long a talk takes
    return lock
