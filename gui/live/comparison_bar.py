"""Chooses what the live plots compare."""

from functools import partial

from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from gui.state import State
from gui.widgets.basics import Choice, Line, check, plain_tip, row


class ComparisonBar(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.baseline = Choice(
            "Auto is the strongest fixed network for this noise.",
            lambda name: state.update(baseline=name),
        )
        self.baseline.setMinimumContentsLength(11)
        self.others = QMenu(self)
        self.others.aboutToShow.connect(self._fill_menu)
        more = QPushButton("Also plot")
        more.setToolTip(plain_tip("More methods, on the same noisy images."))
        more.setMenu(self.others)
        self.difference = check(
            "Difference",
            "Plot each method's lead over the baseline.",
            lambda on: state.update(difference=on),
        )
        self.setLayout(row(Line("Baseline", elided=False), self.baseline, more, self.difference))
        state.changed.connect(self._sync)
        self._sync()

    def _sync(self) -> None:
        model, scene = self._state.model, self._state.scene
        automatic = model.baseline_for([noise.kind for noise in scene.noise])
        self.baseline.offer(
            {None: f"auto: {automatic}"} | {name: name for name in model.method_names}
        )
        self.baseline.select(scene.baseline)
        self.difference.setChecked(scene.difference)

    def _fill_menu(self) -> None:
        state = self._state
        self.others.clear()
        entries = [
            ("ours, with its biases off", state.scene.show_unswitched, self._toggle_unswitched)
        ]
        entries += [
            (name, name in state.scene.others, partial(self._toggle, name))
            for name in state.model.method_names
        ]
        for text, checked, slot in entries:
            action = self.others.addAction(text, slot)
            action.setCheckable(True)
            action.setChecked(checked)

    def _toggle_unswitched(self) -> None:
        self._state.update(show_unswitched=not self._state.scene.show_unswitched)

    def _toggle(self, name: str) -> None:
        others = self._state.scene.others
        self._state.update(
            others=tuple(other for other in others if other != name)
            if name in others
            else (*others, name)
        )
