"""The Live tab."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from engine.charts.panels import Chart
from engine.live.snapshot import Snapshot
from engine.switching.methods import colour_of
from gui.exports import Exports
from gui.live.comparison_bar import ComparisonBar
from gui.live.stages import Stages
from gui.runner import Runner
from gui.state import State
from gui.widgets.basics import WRONG, Banner, column, plain_tip, row
from gui.widgets.legend import Legend
from gui.widgets.line_plot import LinePlot
from gui.widgets.tiles import Entry, Tiles


class LiveTab(QWidget):
    def __init__(self, state: State, runner: Runner, exports: Exports) -> None:
        super().__init__()
        self._state, self._runner = state, runner
        self._last: Snapshot | None = None
        self.trouble, self.stages, self.strip = (
            Banner(WRONG),
            Stages(state),
            Tiles(2.6, marked=True),
        )
        self.strip.setToolTip(
            plain_tip(
                "Recent images, newest first. Below each: our answer, then the baseline's. "
                "Mistakes are filled in."
            )
        )
        self.scores, self.comparison = Legend(1.15, bold=True), ComparisonBar(state)
        self.scores.setToolTip(plain_tip("Each method's score at the current level."))
        self.over_time, self.levels = (
            LinePlot("Accuracy over time", x_axis=False),
            LinePlot("Level over time", legend=True),
        )
        self.by_level = LinePlot("Accuracy against level", legend=True)
        for plot in (self.over_time, self.levels, self.by_level):
            plot.export_wanted.connect(exports.chart)
        plots = row(
            (column((self.over_time, 3), (self.levels, 2), spacing=0), 1),
            (self.by_level, 1),
            spacing=10,
        )
        header = row((self.scores, 1), self.comparison)
        self.setLayout(
            column(
                self.trouble, (self.stages, 4), self.strip, header, (plots, 7), margin=4, spacing=6
            )
        )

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
        last, self._last = self._last, snapshot
        self.trouble.say(snapshot.trouble or "")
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
                            (answer, None if right else colour)
                            for answer, right, colour in zip(tile.answers, tile.right, colours)
                        ),
                    )
                    for tile in reversed(snapshot.strip)
                ]
            )
        if not last or last.plots is not snapshot.plots:
            self._show_plots(snapshot, colours)

    def _show_plots(self, snapshot: Snapshot, colours: list[str]) -> None:
        over_time, levels, by_level = snapshot.plots
        self.over_time.show_lines(over_time)
        self.over_time.chart = Chart([over_time, levels])
        self.levels.show_lines(levels)
        self.by_level.show_lines(by_level)
        self.by_level.legend.show_entries(snapshot.plots.key)
        scores = [f" {score:.1f}%" for score in snapshot.scores] or [""] * len(colours)
        self.scores.show_entries(
            [(name + score, colour) for name, score, colour in zip(snapshot.names, scores, colours)]
        )

    def _clear(self) -> None:
        self._last = None
        self.stages.show_snapshot(None)
        self.strip.show_entries([])
        self.scores.show_entries([])
        for plot in (self.over_time, self.levels, self.by_level):
            plot.show_lines(None)

    def _sync(self) -> None:
        state, scene = self._state, self._state.scene
        moving = scene.tab == "live" and not (state.paused or state.cues.hold or scene.on_frame)
        if not moving or state.model.abilities.quick:
            self._preview.stop()
        elif not self._preview.isActive():
            self._preview.start()

    def _show_newest_frame(self) -> None:
        picture = self._runner.newest_picture()
        if picture is not None and picture is not self._previewed:
            self.stages.frame.show_picture(picture)
        self._previewed = picture
