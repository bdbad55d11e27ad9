"""Runs the engine on another thread, and hands its newest results to the window."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, override

from PySide6.QtCore import QObject, Qt, Signal

from engine.common.errors import UserError
from engine.common.memory import release_freed_memory
from engine.common.progress import Progress, Wait

_RELEASE_SECONDS = 10


def _ignore(*values: object) -> None:
    pass


@dataclass(eq=False)
class Job:
    """A piece of work. `run` is called on the worker's thread, and the rest on the window's."""

    run: Callable[[Progress], Iterable[Any]]
    fail: Callable[[str], object]
    show: Callable[[Any], object] = _ignore
    done: Callable[[], object] = _ignore
    report: Callable[[str, int, int], object] = _ignore
    warn: Callable[[str], object] = _ignore
    number: int = 0


class _Cancelled(BaseException):
    """Ends a job that was replaced. It is no Exception, so that no library catches it."""


class Worker(QObject):
    """A thread that runs jobs in turn. The result of a job that was replaced is never shown, and
    results do not queue up: a window that falls behind gets only the newest."""

    ended = Signal()
    _posted = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._changed = threading.Condition()
        self._waiting: deque[Job] = deque()
        self._mail: dict[tuple[Job, Callable[..., object]], tuple[Any, ...]] = {}
        self._issued = self._finished = 0
        self._first_to_run = self._first_to_show = 1
        self._closed = False
        self._thread = threading.Thread(target=self._work, name="worker", daemon=True)
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        """Whether a job that is still wanted has yet to end."""
        return self._issued > self._finished and self._issued >= self._first_to_run

    def start(self, job: Job, gently: bool = False) -> None:
        """Replaces the work in hand. `gently` still shows its next result, as a drag needs."""
        self.stop(gently)
        self.queue(job)

    def queue(self, job: Job) -> None:
        """Runs a job after those in hand."""
        with self._changed:
            if self._closed:
                return
            self._issued = job.number = self._issued + 1
            self._waiting.append(job)
            self._changed.notify()
        if self._thread.ident is None:
            self._thread.start()

    def stop(self, gently: bool = False) -> None:
        """Drops all work. `gently` still shows the running job's next result."""
        with self._changed:
            self._waiting.clear()
            self._first_to_run = self._issued + 1
            self._first_to_show = self._first_to_show if gently else self._first_to_run
            self._changed.notify()

    def close(self, seconds: float | None) -> bool:
        """Lets queued jobs end. False if the thread is still at work after `seconds`."""
        with self._changed:
            self._closed, self._first_to_show = True, self._issued + 1
            self._changed.notify()
        if self._thread.is_alive():
            self._thread.join(seconds)
        return not self._thread.is_alive()

    def post(self, job: Job, receiver: Callable[..., object], *values: object) -> None:
        """Has the window's thread call `receiver`, in place of any such call still waiting."""
        with self._changed:
            first = not self._mail
            self._mail[job, receiver] = values
        if first:
            self._posted.emit()

    def rest(self, job: Job, seconds: float) -> None:
        """Waits, and ends the job if it has been replaced by then."""
        with self._changed:
            if self._changed.wait_for(lambda: job.number < self._first_to_run, seconds):
                raise _Cancelled

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._closed)
                if not self._waiting:
                    return
                job = self._waiting.popleft()
            try:
                self._run(job)
            except _Cancelled:
                pass
            except UserError as error:
                self.post(job, self._end, job, job.fail, str(error))
            except Exception as error:
                self.post(job, self._end, job, _raise, error)
            else:
                self.post(job, self._end, job, job.done)
            if not self._waiting:
                release_freed_memory()

    def _run(self, job: Job) -> None:
        results, released = iter(job.run(_Reporter(self, job))), time.monotonic()
        try:
            for result in results:
                if not isinstance(result, Wait):
                    self.post(job, job.show, result)
                if time.monotonic() - released > _RELEASE_SECONDS:
                    release_freed_memory()
                    released = time.monotonic()
                self.rest(job, result.seconds if isinstance(result, Wait) else 0)
        finally:
            getattr(results, "close", _ignore)()

    def _deliver(self) -> None:
        with self._changed:
            mail, self._mail = self._mail, {}
        errors = []
        for (job, receiver), values in mail.items():
            try:
                if job.number >= self._first_to_show:
                    receiver(*values)
            except Exception as error:  # the rest of the mail must still arrive
                errors.append(error)
        if errors:
            raise errors[0]

    def _end(self, job: Job, receiver: Callable[..., object], *values: object) -> None:
        self._finished = job.number
        self.ended.emit()
        receiver(*values)


class _Reporter(Progress):
    """Hands a job's progress to the window."""

    def __init__(self, worker: Worker, job: Job) -> None:
        self._worker, self._job = worker, job
        self._task, self._done, self._total = "", 0, 0

    @override
    def begin(self, task: str, total: int) -> None:
        self._task, self._done, self._total = task, 0, total
        self.advance(0)

    @override
    def advance(self, amount: int = 1) -> None:
        self._done += amount
        self._worker.rest(self._job, 0)
        self._worker.post(self._job, self._job.report, self._task, self._done, self._total)

    @override
    def warn(self, message: str) -> None:
        self._worker.post(self._job, self._job.warn, message)


def _raise(error: Exception) -> None:
    raise error
