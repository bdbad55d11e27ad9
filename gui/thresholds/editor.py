"""Turns the user's gestures into edits, each of which is one step of undo."""

from PySide6.QtCore import QObject, Signal

from engine.scenes.scene import Scene
from engine.thresholds.board import Neuron
from engine.thresholds.edits import Edits
from engine.thresholds.snapshot import ThresholdsSnapshot
from engine.thresholds.tune_here import NO_PRACTICE
from gui.runner import Runner
from gui.state import State
from gui.widgets.basics import Number, button, check, plain_tip

_LIMIT = 999


class Editor(QObject):
    """It also owns the plain controls that edit, which the tab lays out."""

    # The hand has let go, so axes that stood still for it may fit the thresholds again.
    ended = Signal()

    def __init__(self, parent: QObject, state: State, runner: Runner) -> None:
        super().__init__(parent)
        self._state, self._runner, self._beginning = state, runner, False
        self.threshold = Number(
            "The chosen neuron's threshold. Its bias is minus this.", self.put, decimals=3
        )
        self.threshold.setAccessibleName("Threshold")
        self.whole_layer = check(
            "Whole layer",
            "Move all of this layer's thresholds by the same amount.",
            lambda on: None,
        )
        self.undo = button("Undo", "Take back the last move (Ctrl+Z).", state.undo)
        self.redo = button("Redo", "Make it again (Ctrl+Shift+Z).", state.redo)
        self.reset = button("Reset", "Take back every edit.", state.reset_edits)
        self.tune = button("Tune here", "", self._toggle_tuning)

    @property
    def view(self) -> ThresholdsSnapshot | None:
        """The newest view, unless the tab has yet to open on a neuron."""
        return None if self._state.scene.neuron is None else self._runner.view

    @property
    def neuron(self) -> Neuron | None:
        """The chosen neuron, which may be newer than the view."""
        scene = self._state.scene
        return self.view.board.chosen(scene.layer, scene.neuron) if self.view else None

    def sync(self) -> None:
        """Shows the state in the controls."""
        state, view, neuron = self._state, self.view, self.neuron
        self.undo.setEnabled(state.history.can_undo)
        self.redo.setEnabled(state.history.can_redo)
        self.reset.setEnabled(bool(state.edits))
        self.tune.setText("Stop" if self._runner.tuning else "Tune here")
        self.tune.setEnabled(bool(view and view.can_tune))
        tip = (
            "Let the optimiser move the thresholds in this noise. It learns from other pictures "
            "than those that are scored."
        )
        self.tune.setToolTip(plain_tip(NO_PRACTICE if view and not view.can_tune else tip))
        self.threshold.setEnabled(view is not None)
        if view and neuron:
            threshold = view.board.thresholds(state.edits)[neuron.slot]
            self.threshold.display(threshold, min(-_LIMIT, threshold), max(_LIMIT, threshold))

    def choose(self, neuron: Neuron) -> None:
        """Makes this the neuron that is shown and edited."""
        if neuron != self.neuron:
            self._state.update(layer=neuron.layer.number, neuron=neuron.number)

    def begin(self) -> None:
        """Starts a gesture. It becomes a step of undo once it changes something."""
        self._beginning = True
        # A level that sweeps on would move the marks under the user's hand.
        if self._state.scene.sweep:
            self._state.update(sweep=False)

    def drag(self, threshold: float) -> None:
        """Moves the chosen neuron's threshold, within a gesture."""
        if (view := self.view) and (neuron := self.neuron):
            whole = self.whole_layer.isChecked()
            self._edit(view.board.moved(self._state.edits, neuron, threshold, whole))

    def put(self, threshold: float) -> None:
        """Moves the chosen neuron's threshold, as a gesture of its own."""
        self.begin()
        self.drag(threshold)

    def blend(self, share: float) -> None:
        """Puts every threshold this far from clean to tuned, within a gesture."""
        if view := self.view:
            self._edit(view.board.blended(self._state.edits, share))

    def change_scene(self, scene: Scene) -> None:
        """Changes the noise or the method, as a step of undo."""
        self._state.history.remember(self._state.scene, whole=True)
        self._state.set_scene(scene)

    def _edit(self, edits: Edits) -> None:
        if edits != self._state.edits:
            if self._beginning:
                self._state.remember_edits()
            self._beginning = False
            self._state.set_edits(edits, dragging=True)

    def _toggle_tuning(self) -> None:
        if self._runner.tuning:
            self._runner.restart()
        else:
            self._runner.tune()
        self.sync()
