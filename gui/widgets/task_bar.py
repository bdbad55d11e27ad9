"""Long work, with its progress and a way to cancel it."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from gui.widgets.basics import button, row
from gui.worker import Job, Worker


class TaskBar(QWidget):
    """One job's progress and its Cancel button. It is hidden while nothing runs."""

    # Whether a job is running.
    running = Signal(bool)

    def __init__(self) -> None:
        super().__init__()
        self.worker, self.bar = Worker(self), QProgressBar()
        self.cancel_button = button("Cancel", "Stop the work. What is finished stays.", self.cancel)
        self.setLayout(row((self.bar, 1), self.cancel_button))
        policy = self.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.setSizePolicy(policy)
        self.worker.ended.connect(self._end)
        self.hide()

    def start(self, job: Job) -> None:
        """Runs a job in place of any earlier one."""
        self._report("Starting", 0, 0)
        self.worker.start(replace(job, report=self._report))
        self.show()
        self.running.emit(True)

    def cancel(self) -> None:
        """Stops the job."""
        self.worker.stop()
        self._end()

    def _report(self, task: str, done: int, total: int) -> None:
        self.bar.setRange(0, total)
        self.bar.setValue(done)
        self.bar.setFormat(f"{task}: %v of %m")

    def _end(self) -> None:
        self.hide()
        self.running.emit(False)
