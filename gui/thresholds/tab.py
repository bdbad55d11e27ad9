"""The Thresholds tab."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from engine.switching.methods import colour_of
from engine.thresholds.panels import CURRENT, TABLE
from engine.thresholds.snapshot import ThresholdsSnapshot
from gui.exports import Exports
from gui.runner import Runner
from gui.state import State
from gui.thresholds.editor import Editor
from gui.thresholds.maps_view import MapsView
from gui.thresholds.threshold_plot import ThresholdPlot
from gui.widgets.basics import Choice, Line, button, check, column, plain_tip, row
from gui.widgets.exportable import Exportable
from gui.widgets.heat_plot import HeatPlot
from gui.widgets.legend import Legend
from gui.widgets.line_plot import LinePlot
from gui.widgets.tiles import Entry, Tiles


class ThresholdsTab(QWidget):
    def __init__(self, state: State, runner: Runner, exports: Exports) -> None:
        super().__init__()
        self._state, self._runner = state, runner
        self.layer = Choice("The layer whose neurons are shown.", self._choose_layer)
        self.next_layer = button(
            "Next layer",
            "Show the next layer's neurons.",
            lambda: self._choose_layer(state.scene.layer + 1),
        )
        self.example, self.example_caption = Tiles(4.4, marked=True), Line(bold=True)
        self.example.setToolTip(plain_tip("The image behind the maps."))
        self.freeze = check(
            "Freeze this image",
            "Keep the image, instead of going through the sample.",
            self._freeze,
        )
        self.maps = MapsView()
        self.maps.setToolTip(
            plain_tip(
                "Each neuron's filter, and its output on the clean image, on the noisy one, and "
                "on the noisy one with switched biases. Click one, or use the arrow keys."
            )
        )
        self.scores, self.editor = Legend(1.15, bold=True), Editor(state, runner)
        self.sample = Line()
        self.histogram, self.roc = (
            ThresholdPlot("Response histograms", legend=True),
            LinePlot("ROC"),
        )
        self.curve = ThresholdPlot("Accuracy against threshold", legend=False)
        self.table, self.confusion = (
            HeatPlot("Bias table"),
            HeatPlot("Confusion matrix", pickable=True),
        )
        self.cell_title, self.cell = Line(), Tiles(2.8, marked=False, rows=3)
        self.cell.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.cell.setToolTip(plain_tip("Click an image to freeze it."))
        self._arrange()

        for plot in self.findChildren(Exportable):
            plot.export_wanted.connect(exports.chart)
        for draggable in (self.histogram, self.curve):
            draggable.grabbed.connect(self.editor.begin)
            draggable.dragged.connect(self.editor.drag)
        self.maps.picked.connect(lambda neuron: state.update(neuron=neuron))
        self.confusion.picked.connect(self._pick_cell)
        self.cell.picked.connect(self._pick_image)
        runner.inspected.connect(self.show_view)
        runner.outdated.connect(self._clear)
        state.changed.connect(self._sync)
        self._sync()

    def show_view(self, view: ThresholdsSnapshot) -> None:
        focus = self._state.focus
        self.example.show_entries(
            [
                Entry(image, ((name, None),))
                for image, name in zip(view.example_images, ("clean", "noisy"))
            ]
        )
        self.example_caption.setText(view.example_caption)
        self.maps.show_maps(view.maps, view.neuron)
        self.scores.show_entries(
            [
                (f"{'edited' if view.edits else 'now'} {view.accuracy:.1f}%", CURRENT),
                (f"untouched {view.untouched_accuracy:.1f}%", TABLE),
                (f"{view.baseline} {view.baseline_accuracy:.1f}%", colour_of(view.baseline)),
            ]
        )
        self.sample.setText(f"on {view.sample_name}")
        threshold = view.threshold_under(self._state.edits)
        self.histogram.show_threshold(view.histogram, threshold)
        self.curve.show_threshold(view.curve, threshold)
        self.roc.show_lines(view.roc)
        self.table.show_heatmap(view.table)
        self.confusion.show_heatmap(view.confusion, view.cell)
        self.cell_title.setText(view.cell_title)
        frozen = view.cell_rows.index(focus.frozen) if focus.frozen in view.cell_rows else None
        self.cell.show_entries([Entry(image) for image in view.cell_images], frozen)
        self.editor.sync()

    def _arrange(self) -> None:
        about_example = column(None, self.example_caption, self.freeze, None)
        left = column(
            row((self.layer, 1), self.next_layer),
            row((self.example, 1), (about_example, 1)),
            (self.maps, 1),
            self.cell_title,
            self.cell,
        )
        right = column(
            row((self.scores, 5), (self.sample, 2)),
            self.editor,
            (row((self.histogram, 7), (self.roc, 3), spacing=8), 6),
            (row((self.curve, 6), (self.table, 6), (self.confusion, 7), spacing=8), 5),
        )
        self.setLayout(row((left, 1), (right, 2), margin=4, spacing=8))

    def _sync(self) -> None:
        widths = self._state.model.layer_widths
        self.layer.offer(
            {
                index: f"{'.'.join(name.split('.')[-6:])}: {width} neurons"
                for index, (name, width) in enumerate(widths.items())
            }
        )
        self.layer.select(self._state.scene.layer)
        self.freeze.setChecked(self._state.focus.frozen is not None)

    def _clear(self) -> None:
        self.maps.show_maps(None, 0)
        self.scores.show_entries([])
        self.roc.show_lines(None)
        for plot in (self.histogram, self.curve):
            plot.show_threshold(None, 0)
        for heat in (self.table, self.confusion):
            heat.show_heatmap(None)
        for tiles in (self.example, self.cell):
            tiles.show_entries([])
        for line in (self.example_caption, self.sample, self.cell_title):
            line.clear()
        self.editor.sync()

    def _choose_layer(self, layer: int) -> None:
        self._state.update(layer=layer % len(self._state.model.layer_widths), neuron=0)

    def _freeze(self, on: bool) -> None:
        self._state.look(frozen=self._runner.view.example if on and self._runner.view else None)

    def _pick_cell(self, truth: int, answer: int) -> None:
        self._state.look(
            cell=None if self._state.focus.cell == (truth, answer) else (truth, answer)
        )

    def _pick_image(self, index: int) -> None:
        if view := self._runner.view:
            self._state.look(frozen=view.cell_rows[index])
