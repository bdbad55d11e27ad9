"""The Live tab."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from engine.charts.panels import Chart
from engine.live.plots import Plots
from engine.live.snapshot import Snapshot
from engine.switching.methods import colour_of
from gui.exports import Exports
from gui.live.comparison_bar import ComparisonBar
from gui.live.label_choice import LabelChoice
from gui.live.score_cells import ScoreCells
from gui.live.stages import Stages
from gui.runner import Runner
from gui.state import State
from gui.widgets.basics import WRONG, Banner, Line, column, plain_tip, row
from gui.widgets.line_plot import LinePlot
from gui.widgets.tiles import Entry, Tiles


class LiveTab(QWidget):
    """From the top: one example, recent pictures, the scores, and the plots."""

    def __init__(self, state: State, runner: Runner, exports: Exports) -> None:
        super().__init__()
        self._state, self._runner = state, runner
        self._last: Snapshot | None = None
        self.trouble, self.stages, self.strip = (
            Banner(WRONG),
            Stages(state),
            Tiles(2.2, marked=True),
        )
        self.strip.setToolTip(
            plain_tip(
                "Recent images, newest first. Below each: our answer, then the baseline's. "
                "Mistakes are filled in."
            )
        )
        self.scores, self.comparison = ScoreCells(), ComparisonBar(state)
        self.found, self.verdict, self.basis = Line(), Line(bold=True), Line()
        self.label = LabelChoice(state)
        self.over_time, self.levels = (
            LinePlot("Accuracy over time", x_axis=False),
            LinePlot("Level over time", legend=True),
        )
        self.by_level = LinePlot("Accuracy against level", x_axis=False)
        self.leads = LinePlot("Lead against level", legend=True)
        self._plots = self.over_time, self.levels, self.by_level, self.leads
        for plot in self._plots:
            plot.export_wanted.connect(exports.chart)
        plots = row(
            (column((self.over_time, 1), (self.levels, 1), spacing=0), 1),
            (column((self.by_level, 5), (self.leads, 6), spacing=0), 1),
            spacing=10,
        )
        self.setLayout(
            column(
                self.trouble,
                self.found,
                (self.stages, 3),
                self.strip,
                self.scores,
                row((self.basis, 1), self.label),
                row((self.verdict, 1), self.comparison),
                (plots, 7),
                margin=4,
            )
        )
        self.found.hide()

        # A slow network must not slow the preview.
        self._preview = QTimer(self, interval=16)
        self._preview.timeout.connect(self._show_newest_frame)
        self._previewed: object = None
        runner.streamed.connect(self.show_snapshot)
        runner.outdated.connect(self._clear)
        state.changed.connect(self._sync)
        self.stages.show_snapshot(None)
        self._sync()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        """Redraws whatever differs from the last snapshot."""
        if not snapshot.plots:  # it is the audience's
            return
        last, self._last = self._last, snapshot
        self.trouble.say(snapshot.trouble)
        if not last or last.showcase is not snapshot.showcase or last.scene is not snapshot.scene:
            self.stages.show_snapshot(
                snapshot, with_frame=not self._preview.isActive() or self._previewed is None
            )
        colours = [colour_of(name) for name in snapshot.names]
        if not last or list(map(id, last.strip)) != list(map(id, snapshot.strip)):
            self.strip.show_entries(
                [
                    Entry(
                        tile.image,
                        tuple(
                            (answer, colour if wrong else None)
                            for answer, wrong, colour in zip(tile.answers, tile.wrong, colours)
                        ),
                    )
                    for tile in reversed(snapshot.strip)
                ]
            )
        if not last or last.plots is not snapshot.plots:
            self._show_scores(snapshot)
            self._show_plots(snapshot.plots)

    def _show_scores(self, snapshot: Snapshot) -> None:
        self.scores.show_scores(snapshot, not self._state.model.abilities.trainable)
        self.label.show_snapshot(snapshot)
        for line, text in (
            (self.found, snapshot.description),
            (self.verdict, snapshot.verdict),
            (self.basis, snapshot.basis),
        ):
            line.setText(text)
            line.setToolTip(text and plain_tip(text))
        self.found.setVisible(bool(snapshot.description))

    def _show_plots(self, plots: Plots) -> None:
        panels = plots.over_time, plots.levels_over_time, plots.by_level, plots.leads_by_level
        for plot, lines in zip(self._plots, panels, strict=True):
            plot.show_lines(lines)
        self.over_time.chart = Chart([plots.over_time, plots.levels_over_time])
        self.leads.legend.show_entries(plots.key)

    def _clear(self) -> None:
        self._last = None
        self.stages.show_snapshot(None)
        self.strip.show_entries([])
        self.scores.show_scores(None)
        for line in (self.found, self.verdict, self.basis):
            line.clear()
        for plot in self._plots:
            plot.show_lines(None)

    def _sync(self) -> None:
        state, scene = self._state, self._state.scene
        still = state.paused or state.cues.hold or scene.on_frame or state.presenting
        moving = scene.tab == "live" and not still
        if not moving or state.model.abilities.quick:
            self._preview.stop()
        elif not self._preview.isActive():
            self._preview.start()

    def _show_newest_frame(self) -> None:
        picture = self._runner.newest_picture()
        if picture is not None and picture is not self._previewed:
            self.stages.frame.show_picture(picture)
        self._previewed = picture
