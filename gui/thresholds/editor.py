"""The controls that edit thresholds."""

from PySide6.QtWidgets import QWidget

from engine.thresholds.snapshot import ThresholdsSnapshot
from gui.runner import Runner
from gui.state import State
from gui.widgets.basics import Line, Number, button, check, row

_LIMIT = 999


class Editor(QWidget):
    def __init__(self, state: State, runner: Runner) -> None:
        super().__init__()
        self._state, self._runner = state, runner
        self.threshold = Number(
            "The neuron fires when its response is above this.", self._type, decimals=3
        )
        self.bias = Line()
        self.whole_layer = check(
            "Whole layer",
            "Move all of this layer's thresholds by the same amount.",
            lambda on: None,
        )
        self.undo = button("Undo", "Take back the last edit.", state.undo)
        self.redo = button("Redo", "Make it again.", state.redo)
        self.reset = button("Reset", "Go back to the table's thresholds.", state.reset_edits)
        self.tune = button(
            "Tune here",
            "Let the optimiser move the thresholds at this noise. It learns from other images "
            "than those scored here.",
            self._toggle_tuning,
        )
        buttons = self.undo, self.redo, self.reset
        for each in buttons:
            each.setMinimumWidth(50)
            each.setMaximumWidth(5 * self.fontMetrics().height())
        self.setLayout(
            row(
                Line("Threshold", elided=False),
                self.threshold,
                (self.bias, 1),
                self.whole_layer,
                *buttons,
                self.tune,
            )
        )
        state.changed.connect(self.sync)

    def sync(self) -> None:
        state, view = self._state, self._runner.view
        self.undo.setEnabled(state.history.can_undo)
        self.redo.setEnabled(state.history.can_redo)
        self.reset.setEnabled(bool(state.edits))
        self.tune.setText("Stop" if self._runner.tuning else "Tune here")
        self.threshold.setEnabled(view is not None)
        if view:
            threshold = view.threshold_under(state.edits)
            self.threshold.display(threshold, -_LIMIT, _LIMIT)
            self.bias.setText(f"bias {0 - threshold:+.3f}")

    def begin(self) -> None:
        """A level that sweeps on would move the table under the user's hand."""
        self._state.remember_edits()
        if self._state.scene.sweep:
            self._state.update(sweep=False)

    def drag(self, threshold: float) -> None:
        if view := self._current_view():
            self._state.set_edits(
                view.with_threshold(self._state.edits, threshold, self.whole_layer.isChecked()),
                dragging=True,
            )

    def _current_view(self) -> ThresholdsSnapshot | None:
        view = self._runner.view
        return view if view and view.neuron == (self._state.scene.neuron or 0) else None

    def _type(self, threshold: float) -> None:
        self.begin()
        self.drag(threshold)

    def _toggle_tuning(self) -> None:
        if self._runner.tuning:
            self._runner.restart()
        else:
            self._runner.tune()
        self.sync()
