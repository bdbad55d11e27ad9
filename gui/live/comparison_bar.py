"""Chooses what the live plots compare."""

from functools import partial

from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from gui.controls.method_list import METHOD_TIPS, method_options
from gui.state import State
from gui.widgets.basics import Choice, Line, check, plain_tip, row


class ComparisonBar(QWidget):
    """The baseline, further methods, and whether to plot their differences."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.baseline = Choice(
            "The method that ours is measured against. Auto is the strongest fixed network for "
            "this noise.",
            lambda name: state.update(baseline=name),
        )
        self.baseline.setMinimumContentsLength(10)
        self.others = QMenu(self)
        self.others.aboutToShow.connect(self._fill_menu)
        more = QPushButton("Also plot")
        more.setToolTip(plain_tip("More methods, on the same noisy images."))
        more.setMenu(self.others)
        self.difference = check(
            "Difference",
            "Over time, plot each method's lead over the baseline.",
            lambda on: state.update(difference=on),
        )
        self.setLayout(row(Line("Baseline", elided=False), self.baseline, more, self.difference))
        state.changed.connect(self._sync)
        self._sync()

    def _sync(self) -> None:
        model, scene = self._state.model, self._state.scene
        automatic = model.baseline_for([noise.kind for noise in scene.noise])
        self.baseline.offer({None: f"auto: {automatic}", **method_options(model)}, METHOD_TIPS)
        self.baseline.select(scene.baseline or None)
        self.difference.setChecked(scene.difference)

    def _fill_menu(self) -> None:
        scene = self._state.scene
        self.others.clear()
        unswitched = self.others.addAction("Ours, with its biases off", self._toggle_unswitched)
        unswitched.setCheckable(True)
        unswitched.setChecked(scene.show_unswitched)
        for name, text in method_options(self._state.model).items():
            if isinstance(name, str):
                action = self.others.addAction(text.strip(), partial(self._toggle, name))
                action.setCheckable(True)
                action.setChecked(name in scene.others)
            else:
                self.others.addSection(text)

    def _toggle_unswitched(self) -> None:
        self._state.update(show_unswitched=not self._state.scene.show_unswitched)

    def _toggle(self, name: str) -> None:
        others = self._state.scene.others
        self._state.update(
            others=tuple(other for other in others if other != name)
            if name in others
            else (*others, name)
        )
