"""Lets the user say what a source without labels shows."""

from PySide6.QtWidgets import QWidget

from engine.live.snapshot import Snapshot
from engine.sources.folders import NO_LABEL
from gui.state import State
from gui.widgets.basics import Choice, Line, row


class LabelChoice(QWidget):
    """Hidden while the source brings its own labels."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._labels: tuple[str, ...] = ()
        self.choice = Choice(
            "Say what is shown, and the scores become accuracy. For digits, press that key. The "
            "label clears itself once something else is shown.",
            state.key_in,
        )
        self.choice.setMinimumContentsLength(9)
        self.choice.setAccessibleName("Label")
        self.setLayout(row(Line("It shows", elided=False), self.choice))
        self.hide()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        """Shows the label that the scores go by."""
        self.setVisible(snapshot.keyed_label is not None)
        if snapshot.keyed_label is None or self.choice.view().isVisible():
            return
        if (labels := self._state.model.labels) is not self._labels:
            self._labels, names = labels, (label.split(",")[0] for label in labels)
            by_name = sorted(enumerate(names), key=lambda pair: pair[1].lower())
            self.choice.offer({NO_LABEL: "(not said)", **dict(by_name)})
        self.choice.select(snapshot.keyed_label)
