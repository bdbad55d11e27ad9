"""The pages that go deeper: a layer's maps, the mistakes, and the paper's own terms."""

from PySide6.QtWidgets import QWidget

from engine.charts.panels import Pictures
from engine.thresholds.maps import page_of
from engine.thresholds.snapshot import Mistakes, PaperTerms, ThresholdsSnapshot
from gui.state import State
from gui.thresholds.editor import Editor
from gui.thresholds.maps_view import MapsView
from gui.thresholds.picture_strip import PictureStrip
from gui.widgets.basics import Line, Paragraph, column, plain_tip
from gui.widgets.heat_plot import HeatPlot
from gui.widgets.line_plot import LinePlot


class MapsPage(QWidget):
    """The chosen picture, as the neurons of the chosen layer see it."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self.title, self.maps = Line(bold=True), MapsView(editor)
        about = Line("Brighter than mid-grey is where a neuron fires.")
        self.setLayout(column(self.title, about, (self.maps, 1), margin=6, spacing=2))

    def show_view(self, view: ThresholdsSnapshot) -> None:
        """Shows a view that was made for this page."""
        assert isinstance(view.detail, Pictures)
        shown = view.labels[view.changes.truth[view.picture]]
        layer, page = view.neuron.layer, page_of(view.neuron)
        self.title.setText(
            f"{layer.title}, neurons {page[0]}–{page[-1]} of {layer.width}, for “{shown}”"
        )
        self.maps.show_maps(view.detail, view.neuron)


class MistakesPage(QWidget):
    """The confusion matrix, and the pictures in one of its cells."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.confusion = HeatPlot("Confusion matrix", pickable=True)
        self.pictures = PictureStrip("Pictures of a cell", changes=False)
        about = Paragraph("Each cell counts pictures. Click one to list them.")
        self.setLayout(column(about, (self.confusion, 1), self.pictures, margin=6))
        self.confusion.picked.connect(self._pick_cell)
        self.pictures.picked.connect(lambda row: state.look(picture=row, page="why"))

    def show_view(self, view: ThresholdsSnapshot) -> None:
        """Shows a view that was made for this page."""
        assert isinstance(view.detail, Mistakes)
        matrix, cell, title, rows = view.detail
        self.confusion.show_heatmap(matrix, cell)
        self.pictures.show_rows(view, title, rows, "none")

    def _pick_cell(self, truth: int, answer: int) -> None:
        cell = truth, answer
        self._state.look(cell=None if self._state.focus.cell == cell else cell)


class PaperPage(QWidget):
    """The paper's names for what the tab shows, its ROC curve, and the bias table."""

    def __init__(self) -> None:
        super().__init__()
        self.about = Paragraph()
        self.roc, self.table = LinePlot("ROC", legend=True), HeatPlot("Bias table")
        self.roc.setToolTip(
            plain_tip(
                "Each point of the curve is one threshold. Hits are 100% less the misses, so the "
                "nearer the curve comes to the top left, the better this neuron can do."
            )
        )
        self.setLayout(column(self.about, (self.roc, 5), (self.table, 4), margin=6))

    def show_view(self, view: ThresholdsSnapshot) -> None:
        """Shows a view that was made for this page."""
        assert isinstance(view.detail, PaperTerms)
        board, slot, sought = view.board, view.neuron.slot, view.hypotheses.sought
        bias = 0 - board.sides[slot] * board.thresholds(view.edits)[slot]
        self.about.setText(
            f"A neuron tests H0, no {sought}, against H1, a {sought}. Its bias, now {bias:+.3f}, "
            "sets its threshold. The pink mark is the threshold that Eq. 5 predicts. The table "
            "holds a row of biases for each level."
        )
        self.roc.show_lines(view.detail.roc)
        self.table.show_heatmap(view.detail.table)
