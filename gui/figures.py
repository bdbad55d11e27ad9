"""The Figures tab."""

from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtWidgets import QListWidget, QWidget

from engine.charts.panels import Chart
from engine.common.progress import Progress
from engine.figures.catalogue import FIGURES, compute
from engine.figures.stored import stored_chart
from engine.scoring.labelled_data import own_test_set
from engine.scoring.parallel import leave_a_core
from engine.scoring.scorer import Scorer
from gui.exports import Exports
from gui.state import State
from gui.widgets.basics import Choice, Line, Paragraph, button, column, row
from gui.widgets.chart_view import ChartView
from gui.widgets.task_bar import TaskBar
from gui.worker import Job


class FiguresTab(QWidget):
    def __init__(self, state: State, exports: Exports) -> None:
        super().__init__()
        self._state, self._exports = state, exports
        self._computed: dict[str, Chart] = {}
        self.names = QListWidget()
        self.names.addItems([f"{name}: {figure.title}" for name, figure in FIGURES.items()])
        self.names.setSpacing(2)
        self.names.setCurrentRow(list(FIGURES).index("fig11"))
        self.names.currentRowChanged.connect(self._show_current)
        self.origin, self.findings = Line(bold=True), Paragraph()
        self.view = ChartView(
            "Figure", lambda chart: self.findings.setText(" ".join(chart.findings))
        )
        self.view.export_wanted.connect(lambda _, chart: exports.chart(self.current, chart))
        self.size_choice = Choice(
            "How many test images to recompute on.",
            lambda _: None,
            {None: "all images", 2000: "2,000 images", 500: "500 images"},
        )
        self.size_choice.setMinimumContentsLength(9)
        self.recompute = button(
            "Recompute",
            "Run this figure's experiment now, with the current model and seed.",
            lambda: self._compute([self.current]),
        )
        self.recompute_all = button(
            "Recompute all",
            "Run every experiment. Shared work is done once.",
            lambda: self._compute([]),
        )
        self.export = button(
            "Export…", "Write this figure as PNG, SVG, PDF and CSV.", self.view.export
        )
        self.export_all = button(
            "Export all…", "Write every figure into a folder.", self._export_all
        )
        self.task = TaskBar()
        buttons = row(
            self.size_choice,
            self.recompute,
            self.recompute_all,
            (self.task, 1),
            self.export,
            self.export_all,
        )
        self.setLayout(
            row(
                (self.names, 1),
                (column(buttons, self.origin, (self.view, 1), self.findings), 3),
                margin=4,
                spacing=10,
            )
        )
        state.model_changed.connect(self._start_over)
        self._show_current()

    @property
    def current(self) -> str:
        return list(FIGURES)[self.names.currentRow()]

    def _maker(self, name: str) -> Callable[[], Chart] | None:
        if chart := self._computed.get(name):
            return lambda: chart
        return partial(stored_chart, name) if self._state.model.location is None else None

    def _show_current(self) -> None:
        name, make = self.current, self._maker(self.current)
        chart = self._computed.get(name)
        origin = (
            "recomputed here"
            if chart and not chart.shipped
            else "shipped result"
            if make
            else "not computed yet"
        )
        self.origin.setText(f"{FIGURES[name].title} ({origin})")
        self.findings.clear()
        self.view.show_chart(
            make, "Drawing…" if make else "This model has no shipped results. Press Recompute."
        )

    def _compute(self, names: list[str]) -> None:
        model, seed, limit = self._state.model, self._state.scene.seed, self.size_choice.value

        def run(progress: Progress) -> Iterator[dict[str, Chart]]:
            leave_a_core(True)
            scorer = Scorer(
                model, own_test_set(model)[:limit], seed, pulse=partial(progress.advance, 0)
            )
            charts: dict[str, Chart] = {}
            for name, chart in compute(scorer, names, progress):
                charts = charts | {name: chart}
                yield charts

        self.task.start(Job(run, self._state.complain, self._take, warn=self._state.complain))

    def _take(self, charts: dict[str, Chart]) -> None:
        before = self._computed.get(self.current)
        self._computed |= charts
        if self._computed.get(self.current) is not before:
            self._show_current()

    def _export_all(self) -> None:
        if makers := {name: make for name in FIGURES if (make := self._maker(name))}:
            self._exports.charts(makers)
        else:
            self._state.complain("There are no figures yet. Press Recompute all.")

    def _start_over(self) -> None:
        self.task.cancel()
        self._computed.clear()
        self._show_current()
