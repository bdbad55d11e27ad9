"""The page that shows what reversing the first layer's rule does."""

from PySide6.QtWidgets import QWidget

from engine.thresholds.colours import CLEAN, TUNED
from engine.thresholds.reversal import BothWays, on_bright_paper, with_reversal
from engine.thresholds.snapshot import Reading, ThresholdsSnapshot
from gui.state import State
from gui.thresholds.editor import Editor
from gui.thresholds.maps_row import MapsRow
from gui.thresholds.scoreboard import Scoreboard
from gui.widgets.basics import Paragraph, button, check, column, holding

_ABOUT = (
    "On paper that is brighter than the ink, every edge is the other way round, and strokes land "
    "on the wrong side of the threshold. Reversal flips the rule: layer 1 then fires below its "
    "thresholds, and not above."
)
_UNABLE = (
    "Reversal makes the first layer fire below its thresholds, and not above. This network's "
    "first layer cannot be reversed. The digit model's can."
)


class ReversalPage(QWidget):
    """Two steps to try, and the same pictures scored both ways."""

    def __init__(self, state: State, editor: Editor) -> None:
        super().__init__()
        self._state, self._editor = state, editor
        self.about = Paragraph()
        self.brighten = button(
            "1. Make the paper brighter than the ink",
            "Take a network that learned on dark paper, and brighten the paper. Undo goes back.",
            self._brighten,
        )
        self.reverse = check(
            "2. Reverse the rule, and watch the shaded side",
            "Make the first layer fire below its thresholds.",
            lambda on: editor.change_scene(with_reversal(state.model, state.scene, on)),
        )
        self.maps = MapsRow("Maps with and without reversal", ("usual", "reversed"))
        self.scores, self.verdict = Scoreboard(equal=True), Paragraph()
        steps = column(self.brighten, self.reverse, self.maps, self.scores, self.verdict, spacing=8)
        self._steps = holding(steps)
        self.setLayout(column(self.about, self._steps, None, margin=6, spacing=8))

    def show_view(self, view: ThresholdsSnapshot) -> None:
        """Shows a view that was made for this page."""
        ways = view.detail if isinstance(view.detail, BothWays) else None
        self.about.setText(_ABOUT if ways else _UNABLE)
        self._steps.setVisible(ways is not None)
        if ways:
            self.brighten.setEnabled(on_bright_paper(self._state.model, view.scene) is not None)
            self.reverse.setChecked(bool(view.board.sides.min() < 0))
            self.maps.show_maps(ways, view.hypotheses.sought)
            usual, reversed_ = ways.scores
            readings = [
                Reading("Usual rule", usual, CLEAN, "This method without edits, firing above."),
                Reading("Reversed", reversed_, TUNED, "This method without edits, firing below."),
            ]
            self.scores.show_readings(readings, "On the same pictures as above, without edits.")
            self.verdict.setText(ways.verdict)

    def _brighten(self) -> None:
        if scene := on_bright_paper(self._state.model, self._state.scene):
            self._editor.change_scene(scene)
