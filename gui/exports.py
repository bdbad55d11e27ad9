"""Everything that the window writes to disk, one file after another, off its own thread."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from engine.charts.export import FORMATS, csv_bytes, export_chart
from engine.charts.panels import Chart
from engine.common.files import write_atomically
from engine.common.progress import Progress
from engine.live.tally import COLUMNS, Tally
from gui import dialogs
from gui.state import State
from gui.widgets.images import png_of
from gui.worker import Job, Worker

_SUFFIXES = (*FORMATS, "csv")


class Exports(QObject):
    wrote = Signal(str)

    def __init__(self, window: QWidget, state: State) -> None:
        super().__init__(window)
        self._window, self._state = window, state
        self.worker = Worker(self)

    def write(
        self, run: Callable[[Progress], Iterable[Path]], done: Callable[[], object] = lambda: None
    ) -> None:
        self.worker.queue(
            Job(run, self._state.complain, lambda path: self.wrote.emit(f"Saved {path}"), done)
        )

    def screenshot(self) -> None:
        image = self._window.grab().toImage()
        self._save("Save a screenshot", "biasswitch", "png", lambda: png_of(image))

    def run(self, tally: Tally | None) -> None:
        if tally is None or not tally.total:
            self._state.complain("There are no live results to export yet.")
            return
        table = tally.table()
        self._save("Export the live run", "run", "csv", lambda: csv_bytes(COLUMNS, table))

    def chart(self, name: str, chart: Chart) -> None:
        if path := dialogs.file_to_save(
            self._window, "Export as PNG, SVG, PDF and CSV", name, _SUFFIXES
        ):
            self.write(lambda _: export_chart(chart, path.parent, path.stem)[:1])

    def charts(self, charts: Mapping[str, Callable[[], Chart]]) -> None:
        if not (folder := dialogs.folder(self._window, "Export into a folder")):
            return

        def write(progress: Progress) -> Iterator[Path]:
            for name, chart in charts.items():
                yield export_chart(chart(), folder, name)[0]

        if dialogs.may_replace(
            self._window, [folder / f"{name}.{suffix}" for name in charts for suffix in _SUFFIXES]
        ):
            self.write(write)

    def _save(self, title: str, name: str, suffix: str, content: Callable[[], bytes]) -> None:
        if not (path := dialogs.file_to_save(self._window, title, name, (suffix,))):
            return

        def write(progress: Progress) -> Iterator[Path]:
            write_atomically(path, content())
            yield path

        self.write(write)
