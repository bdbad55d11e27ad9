"""Loads a talk's models in the background, so that a scene is ready when it is called."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import QObject, Signal

from engine.common.progress import Progress
from engine.storage.loading import load_model
from engine.switching.model import Model
from gui.worker import Job, Worker

_KEPT = 4


class LoadedModels(QObject):
    """Models by what a scene calls them."""

    # A model has loaded, or has failed to.
    settled = Signal()

    def __init__(self, parent: QObject, first: Model) -> None:
        super().__init__(parent)
        self.device = str(next(iter(first.sets.values())).device)
        self.ready: dict[str | None, Model] = {first.location: first}
        # Why a model did not load when it was last tried.
        self.problems: dict[str | None, str] = {}
        self._first, self._loading = first.location, set[str | None]()
        self._workers: dict[bool, Worker] = {}

    def keep(self, model: Model) -> None:
        """Takes a model that was loaded elsewhere."""
        self.ready[model.location] = model
        self.problems.pop(model.location, None)

    def prepare(self, names: Iterable[str | None]) -> None:
        """Loads the first few of these, and lets the others go. The window's first model stays,
        since it may be a Python module that no name could bring back."""
        wanted = list(dict.fromkeys(names))[:_KEPT]
        self.ready = {
            name: model for name, model in self.ready.items() if name in (*wanted, self._first)
        }
        for name in wanted:
            if name not in self.ready and name not in self._loading:
                self._loading.add(name)
                job = Job(partial(self._load, name), partial(self._fail, name), self._arrive)
                self._worker_for(name).queue(job)

    def _worker_for(self, name: str | None) -> Worker:
        """The digit model has a thread of its own, so that it never waits behind a download."""
        if (name is None) not in self._workers:
            self._workers[name is None] = Worker(self)
        return self._workers[name is None]

    def _load(self, name: str | None, progress: Progress) -> list[tuple[str | None, Model]]:
        return [(name, load_model(name, self.device, progress))]

    def _arrive(self, loaded: tuple[str | None, Model]) -> None:
        name, self.ready[loaded[0]] = loaded
        self._loading.discard(name)
        self.problems.pop(name, None)
        self.settled.emit()

    def _fail(self, name: str | None, problem: str) -> None:
        self._loading.discard(name)
        self.problems[name] = problem
        self.settled.emit()
