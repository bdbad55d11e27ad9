"""The Figures tab's sheets, and the work that fills them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from engine.charts.dress import Dress
from engine.charts.panels import Chart
from engine.common.progress import Progress
from engine.experiments.experiment import Experiment
from engine.experiments.files import Saved, new_kept_path, read_experiment, write_experiment
from engine.experiments.running import Outcome, open_data, outcomes
from engine.experiments.sheets import PLOT_KEY, Group, Sheet, catalogue_sheets, kept_sheets
from engine.figures.catalogue import compute
from engine.figures.request import Request
from engine.scoring.parallel import leave_a_core
from gui.exports import Exports
from gui.state import State
from gui.widgets.task_bar import TaskBar
from gui.worker import Job, Worker


class Shelf(QObject):
    """An experiment is written to the user's data folder whenever it changes, so none is lost."""

    # The key of a sheet that changed or went. It is empty when the sheets were loaded.
    changed = Signal(str)
    # The key of a sheet that the user has just made or opened.
    added = Signal(str)

    def __init__(self, parent: QObject, state: State, exports: Exports, task: TaskBar) -> None:
        super().__init__(parent)
        self._state, self._exports, self._task = state, exports, task
        self.sheets: dict[str, Sheet] = {}
        self._worker = Worker(self)
        task.running.connect(self._note_end)
        state.model_changed.connect(self._start_over)
        exports.handed_over.connect(self._take_plots)

    def load(self, own: bool) -> None:
        """Fetches the catalogue and, with `own`, the user's experiments."""
        if own:
            self._worker.queue(Job(lambda _: [kept_sheets()], self._state.complain, self._adopt))
        self._load_catalogue()
        self._take_plots()

    def update(self, key: str, **changes: Any) -> None:
        """Changes some of a sheet's fields."""
        if key in self.sheets:
            self.sheets[key] = sheet = replace(self.sheets[key], **changes)
            if sheet.experiment:
                self._exports.quietly(partial(write_experiment, Path(key), sheet.saved))
            self.changed.emit(key)

    def run(self, experiment: Experiment, dress: Dress) -> None:
        """Starts an experiment, as a new sheet."""
        model = self._state.model

        def work(progress: Progress) -> Iterator[Outcome]:
            leave_a_core(True)
            examples = open_data(model, experiment, progress)
            return outcomes(model, experiment, examples, progress, gradually=True)

        self._task.cancel()
        key = self._keep(Saved(experiment, dress=dress), running=True)
        complain = self._state.complain
        self._task.start(
            Job(work, complain, lambda outcome: self.update(key, outcome=outcome), warn=complain)
        )

    def recompute(self, names: list[str], request: Request) -> None:
        """Computes these of the catalogue's figures or, with no names, all."""
        model = self._state.model

        def work(progress: Progress) -> Iterator[dict[str, Chart]]:
            leave_a_core(True)
            charts: dict[str, Chart] = {}
            for name, chart in compute(model, request, names, progress):
                # All so far, since a window that falls behind gets only the newest result.
                charts = charts | {name: chart}
                yield charts

        complain = self._state.complain
        self._task.start(Job(work, complain, self._take_charts, warn=complain))

    def open(self, path: Path) -> None:
        """Adds the experiment in a file, unless it is here already. The file is left as it is."""

        def adopt(saved: Saved) -> None:
            own = (each for each in self.sheets.values() if each.experiment)
            if same := next((each.key for each in own if each.saved == saved), None):
                self.added.emit(same)
            else:
                self._keep(saved)

        self._worker.queue(Job(lambda _: [read_experiment(path)], self._state.complain, adopt))

    def remove(self, key: str) -> None:
        """Takes a sheet away, and deletes an experiment's kept file."""
        if self.sheets[key].running:
            self._task.cancel()
        if self.sheets.pop(key).experiment:
            self._exports.quietly(partial(Path(key).unlink, missing_ok=True))
        self.changed.emit(key)

    def _keep(self, saved: Saved, running: bool = False) -> str:
        sheet = Sheet.of(new_kept_path(), saved)
        self.sheets[sheet.key] = sheet
        self.update(sheet.key, running=running)
        self.added.emit(sheet.key)
        return sheet.key

    def _load_catalogue(self) -> None:
        model = self._state.model
        job = Job(lambda _: [(catalogue_sheets(model), [])], self._state.complain, self._adopt)
        self._worker.queue(job)

    def _adopt(self, found: tuple[list[Sheet], list[str]]) -> None:
        sheets, troubles = found
        self.sheets |= {sheet.key: sheet for sheet in sheets}
        self.changed.emit("")
        if troubles:
            self._state.complain(" ".join(troubles))

    def _take_charts(self, charts: dict[str, Chart]) -> None:
        for name, chart in charts.items():
            if self.sheets[name].chart is not chart:
                self.update(name, chart=chart)

    def _take_plots(self) -> None:
        while self._exports.handed:
            name, chart = self._exports.handed.popitem()
            key = PLOT_KEY + name
            self.sheets[key] = replace(self.sheets.get(key, Sheet(key, Group.PLOTS)), chart=chart)
            self.added.emit(key)

    def _note_end(self, running: bool) -> None:
        for key in [key for key, sheet in self.sheets.items() if sheet.running and not running]:
            self.update(key, running=False)

    def _start_over(self) -> None:
        self._task.cancel()
        self._load_catalogue()
