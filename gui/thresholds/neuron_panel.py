"""One threshold: the chosen neuron's histogram, its score curve, and its number."""

from PySide6.QtWidgets import QWidget

from engine.thresholds.edits import Edits
from gui.thresholds.editor import Editor
from gui.thresholds.histogram import Histogram
from gui.thresholds.score_curve import ScoreCurve
from gui.widgets.basics import Line, column, row


class NeuronPanel(QWidget):
    """The two plots share their axis, and either can be dragged."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self.title, self.about = Line(bold=True), Line()
        self.histogram, self.curve = Histogram(editor), ScoreCurve(editor)
        self.setLayout(
            column(
                row((self.title, 1), editor.threshold, editor.whole_layer),
                self.about,
                (column((self.histogram, 8), (self.curve, 5), spacing=0), 1),
                spacing=2,
            )
        )

    def show_edits(self, edits: Edits) -> None:
        """Shows the newest view, with the threshold where these edits put it."""
        view = self._editor.view
        threshold = view.board.thresholds(edits)[view.neuron.slot] if view else 0
        still = self.histogram.dragging or self.curve.dragging
        for plot in (self.histogram, self.curve):
            plot.show_view(view, threshold, still)
        self.title.setText(f"One threshold: {view.neuron}" if view else "")
        self.about.clear()
        if view:
            found = view.hypotheses
            habit = (
                f"It fires where it finds its kind of {found.sought}."
                if found.fires == found.reports
                else "Bare paper makes it fire, and a stroke silences it."
            )
            reversal = "Reversed: it fires below the line. " * (found.fires < 0)
            self.about.setText(reversal + habit)
