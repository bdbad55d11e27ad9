"""All controls, in one column."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QScrollArea

from engine.live.snapshot import Snapshot
from engine.scenes.rules import unavailable
from gui.controls.method import MethodControls
from gui.controls.noise import NoiseControls
from gui.controls.source import SourceControls
from gui.documents import Documents
from gui.runner import Runner
from gui.state import State
from gui.widgets.basics import button, column, holding, row


class Controls(QScrollArea):
    """The three groups of controls, above the stream's buttons."""

    def __init__(self, state: State, documents: Documents, runner: Runner) -> None:
        super().__init__(widgetResizable=True)
        self._state, self._prepared = state, False
        self.source, self.noise, self.method = (
            SourceControls(state, documents),
            NoiseControls(state),
            MethodControls(state),
        )
        self.pause = button(
            "Pause", "Stop or resume the stream (P).", lambda: state.set_paused(not state.paused)
        )
        self.step = button("Step", "Pause, and take one step (N).", state.step)
        self.reset = button("Reset", "Clear the results and start again (R).", state.reset_results)
        for each in (self.pause, self.step, self.reset):
            each.setMinimumWidth(40)
        content = column(
            self.source,
            self.noise,
            self.method,
            row(self.pause, self.step, self.reset),
            None,
            spacing=8,
        )
        content.setContentsMargins(0, 4, 6, 0)
        self.setWidget(holding(content))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        runner.streamed.connect(self._follow_source)
        state.changed.connect(self._sync)
        self._sync()

    def _sync(self) -> None:
        reasons = unavailable(self._state.model, self._state.scene, self._prepared)
        for group in (self.source, self.noise, self.method):
            group.sync()
            group.explain(reasons)
        self.pause.setText("Resume" if self._state.paused else "Pause")

    def _follow_source(self, snapshot: Snapshot) -> None:
        """Only the open source can tell whether a file holds frames or network inputs."""
        if snapshot.is_prepared != self._prepared:
            self._prepared = snapshot.is_prepared
            self._sync()
