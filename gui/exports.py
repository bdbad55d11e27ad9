"""Everything that the window writes to disk, one file after another, off its own thread."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from engine.charts.export import SUFFIXES, csv_bytes, export_chart
from engine.charts.panels import Chart
from engine.common.files import write_atomically
from engine.common.progress import Progress
from engine.experiments.commands import window_recipe
from engine.live.tally import COLUMNS, Tally
from engine.scenes.scene import Scene
from engine.switching.model import Model
from gui import dialogs
from gui.state import State
from gui.widgets.images import png_of
from gui.worker import Job, Worker


class Exports(QObject):
    """Asks where to write, and says when it is done."""

    wrote = Signal(str)
    # Another tab has put a plot in `handed`, for the Figures tab to take.
    handed_over = Signal()

    def __init__(self, window: QWidget, state: State) -> None:
        super().__init__(window)
        self._window, self._state = window, state
        self.worker = Worker(self)
        self.handed: dict[str, Chart] = {}

    def write(
        self, run: Callable[[Progress], Iterable[Path]], done: Callable[[], object] = lambda: None
    ) -> None:
        """Queues work that yields the paths it has written."""
        complain = self._state.complain
        self.worker.queue(
            Job(run, complain, lambda path: self.wrote.emit(f"Saved {path}"), done, warn=complain)
        )

    def quietly(self, work: Callable[[], object]) -> None:
        """Queues a write that the user did not ask for, and hears of only if it fails."""
        self.worker.queue(Job(lambda _: [work()], self._state.complain))

    def save(self, title: str, name: str, suffix: str, write: Callable[[Path], object]) -> None:
        """Asks for a file, proposing `name`, and has `write` fill it."""
        if not (path := dialogs.file_to_save(self._window, title, name, (suffix,))):
            return

        def run(progress: Progress) -> Iterator[Path]:
            write(path)
            yield path

        self.write(run)

    def screenshot(self) -> None:
        """Saves a picture of the window."""
        image = self._window.grab().toImage()
        self._save_bytes("Save a screenshot", "biasswitch", "png", lambda: png_of(image))

    def run(self, tally: Tally | None) -> None:
        """Saves the live run as CSV."""
        if tally is None or not tally.total:
            self._state.complain("There are no live results to export yet.")
            return
        table = tally.table()
        self._save_bytes("Export the live run", "run", "csv", lambda: csv_bytes(COLUMNS, table))

    def chart(self, name: str, chart: Chart, dress_first: bool = False) -> None:
        """Exports a chart in every format or, with `dress_first`, opens it in the Figures tab."""
        signed = partial(_signed, chart, self._state.model, self._state.scene)
        if dress_first:
            hand_over = partial(self._hand_over, name)
            self.worker.queue(Job(lambda _: [signed()], self._state.complain, hand_over))
        elif path := dialogs.file_to_save(
            self._window, "Export as PNG, SVG, PDF, CSV and LaTeX", name, SUFFIXES
        ):
            self.write(lambda each: export_chart(signed(), path.parent, path.stem, each)[:1])

    def charts(self, charts: Mapping[str, Chart]) -> None:
        """Exports charts into a folder, by name."""
        if not (folder := dialogs.folder(self._window, "Export into a folder")):
            return

        def write(progress: Progress) -> Iterator[Path]:
            for name, chart in charts.items():
                yield export_chart(chart, folder, name, progress)[0]

        if dialogs.may_replace(
            self._window, [folder / f"{name}.{suffix}" for name in charts for suffix in SUFFIXES]
        ):
            self.write(write)

    def _hand_over(self, name: str, chart: Chart) -> None:
        self.handed[name] = chart
        self.handed_over.emit()
        self._state.update(tab="figures")

    def _save_bytes(self, title: str, name: str, suffix: str, content: Callable[[], bytes]) -> None:
        self.save(title, name, suffix, lambda path: write_atomically(path, content()))


def _signed(chart: Chart, model: Model, scene: Scene) -> Chart:
    """The chart with a recipe: its own, or else that of the scene which it shows."""
    return chart if chart.recipe else replace(chart, recipe=window_recipe(model, scene))
