"""The Study tab. The study's libraries load on the worker's thread, since they take a second."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QPlainTextEdit, QStackedWidget, QTabWidget, QWidget

from engine.charts.panels import Heatmap, Pictures
from engine.common.progress import Progress
from gui import dialogs
from gui.exports import Exports
from gui.state import State
from gui.widgets.basics import CENTRE, Choice, Line, Paragraph, button, check, column, holding, row
from gui.widgets.chart_view import ChartView
from gui.widgets.exportable import Exportable
from gui.widgets.heat_plot import HeatPlot
from gui.widgets.images import PictureView
from gui.widgets.task_bar import TaskBar
from gui.worker import Job, Worker

if TYPE_CHECKING:
    from engine.study.display import Display

_INTRODUCTION = (
    "Train a classifier on one noise, and test it on another.\n\n"
    "The study makes 31 versions of a set of images: clean, 15 noisy and 15 restored.\n"
    "It trains an SVM on each, and tests it on all of them.\n\n"
    "Choose a folder with a subfolder for each class, or try the quick run on bundled digits."
)


class StudyTab(QWidget):
    """Runs the noise study, and shows its heatmap and the chosen cell's details."""

    def __init__(self, state: State, exports: Exports) -> None:
        super().__init__()
        self._state, self._exports = state, exports
        self.display: Display | None = None
        self._cell = (0, 0)
        self._cell_worker = Worker(self)
        self.choose = button(
            "Choose a folder…",
            "Study a folder of class folders. Finished work is reused.",
            self._choose_folder,
        )
        self.quick = button(
            "Quick run on digits",
            "Study 300 bundled digits, with sizes scaled to suit.",
            partial(self.start, None),
        )
        self.network = check(
            "Add the CNN",
            "Also use the current model as a descriptor, with and without bias switching.",
            lambda on: None,
        )
        self.descriptor = Choice(
            "The descriptor whose heatmap is shown.", lambda _: self._pick(*self._cell)
        )
        self.descriptor.setMinimumContentsLength(7)
        self.export = button(
            "Export…", "Write the numbers, the pictures and the report into a folder.", self._export
        )
        self.task = TaskBar()
        self.heatmap, self.confusion = (
            HeatPlot("Study heatmap", pickable=True),
            HeatPlot("Confusion matrix"),
        )
        self.heatmap.picked.connect(self._pick)
        self.cell_title, self.captions = Line(bold=True), [Line(centred=True) for _ in range(8)]
        self.samples = [PictureView() for _ in self.captions]
        self.charts = {name: ChartView(name) for name in ("F1 by level", "Quality", "Samples")}
        self.report = QPlainTextEdit(readOnly=True)
        self.introduction, self._pages = Paragraph(_INTRODUCTION), QStackedWidget()
        self._arrange()
        for plot in self.findChildren(Exportable):
            plot.export_wanted.connect(exports.chart)
        self.task.running.connect(self._show_running)
        self._clear()

    def start(self, folder: Path | None, cache: Path | None = None) -> None:
        """Starts the study of a folder, or with None of the bundled digits."""
        model, seed = (
            self._state.model if self.network.isChecked() else None,
            self._state.scene.seed,
        )

        def run(progress: Progress) -> Iterator[Display]:
            from engine.study.display import watch_study

            return watch_study(folder, model, seed, cache, progress)

        self._clear()
        self.task.start(Job(run, self._state.complain, self._show, warn=self._state.complain))

    def _arrange(self) -> None:
        tiles = [
            (column((picture, 1), caption, spacing=0), 1)
            for picture, caption in zip(self.samples, self.captions)
        ]
        cell = column(
            self.cell_title,
            (row(*tiles[:4]), 2),
            (row(*tiles[4:]), 2),
            (self.confusion, 5),
            margin=4,
        )
        self.details = QTabWidget()
        for name, widget in {"Cell": holding(cell), **self.charts, "Report": self.report}.items():
            self.details.addTab(widget, name)
        self.introduction.setAlignment(CENTRE)
        self._pages.addWidget(self.introduction)
        self._pages.addWidget(holding(row((self.heatmap, 1), (self.details, 1), spacing=12)))
        buttons = row(
            self.choose, self.quick, self.network, (self.task, 1), self.descriptor, self.export
        )
        self.setLayout(column(buttons, (self._pages, 1), margin=4))

    def _clear(self) -> None:
        self.display, self._cell = None, (0, 0)
        self._pages.setCurrentIndex(0)
        self._show_cell(None)
        self.report.clear()
        self.export.setEnabled(False)
        self.descriptor.hide()
        for view in self.charts.values():
            view.show_chart(None, "This appears when the study is finished.")

    def _show_running(self, running: bool) -> None:
        self.introduction.setText(
            "Preparing the images. The heatmap fills in after that." if running else _INTRODUCTION
        )

    def _choose_folder(self) -> None:
        if folder := dialogs.folder(self, "Choose a folder of class folders"):
            self.start(folder)

    def _show(self, display: Display) -> None:
        self.display = display
        self._pages.setCurrentIndex(1)
        self.descriptor.offer({name: name for name in display.heatmaps})
        self.descriptor.show()
        self.heatmap.show_heatmap(display.heatmaps[self.descriptor.value], self._cell)
        if not self.confusion.heatmap and not self._cell_worker.busy:
            self._pick(*self._cell)
        if display.report:
            self.report.setPlainText(display.report)
            self.export.setEnabled(True)
            for view, make in zip(self.charts.values(), display.charts, strict=True):
                view.show_chart(make)

    def _pick(self, train: int, test: int) -> None:
        if display := self.display:
            self._cell, descriptor = (train, test), self.descriptor.value
            self.heatmap.show_heatmap(display.heatmaps[descriptor], self._cell)
            self._show_cell(None)
            self._cell_worker.start(
                Job(
                    lambda _: [display.cell(descriptor, train, test)],
                    self._state.complain,
                    self._show_cell,
                )
            )

    def _show_cell(self, cell: tuple[Heatmap, Pictures] | None) -> None:
        if not cell:
            self._cell_worker.stop()
        self.confusion.show_heatmap(cell[0] if cell else None)
        self.cell_title.setText(cell[1].title if cell else "")
        for index, (picture, caption) in enumerate(zip(self.samples, self.captions)):
            picture.show_picture(cell[1].images[index] if cell else None)
            caption.setText(cell[1].captions[index] if cell else "")

    def _export(self) -> None:
        display = self.display
        if (
            display
            and (folder := dialogs.folder(self, "Export into a folder"))
            and dialogs.may_replace(self, display.paths_in(folder))
        ):
            self._exports.write(lambda progress: [display.write(folder, progress)])
