"""All thresholds: the equaliser, what it shows in which order, and the blend slider."""

import numpy as np
from PySide6.QtWidgets import QWidget

from engine.thresholds.board import Board
from engine.thresholds.edits import Edits
from gui.thresholds.blend_slider import BlendSlider
from gui.thresholds.editor import Editor
from gui.thresholds.equaliser import Equaliser
from gui.widgets.basics import Choice, Line, check, column, row

_ALL = ""


class BoardPanel(QWidget):
    """It shows every layer, or the chosen neuron's alone."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor, self._one_layer, self._edits = editor, False, Edits()
        self.title = Line(bold=True)
        self.layer = Choice("Show every layer, or one of them.", self._choose_layer)
        self.layer.setAccessibleName("Layer")
        self.sort = check(
            "Sort by what matters",
            "Put first the thresholds that do most for the score.",
            lambda on: self.show_edits(self._edits),
        )
        self.equaliser, self.blend = Equaliser(editor), BlendSlider(editor)
        heading = row((self.title, 1), (self.layer, 1), self.sort)
        faders = column((self.equaliser, 1), self.equaliser.scroller, spacing=0)
        self.setLayout(column(heading, (faders, 1), self.blend, spacing=3))

    def show_edits(self, edits: Edits) -> None:
        """Shows the newest view's board, with the thresholds where these edits put them."""
        view, neuron, self._edits = self._editor.view, self._editor.neuron, edits
        self.blend.show_edits(view.board if view else None, edits)
        self.layer.setEnabled(view is not None)
        if not (view and neuron):
            self.equaliser.show_board(None, np.zeros(0, int), np.zeros(0))
            self.title.clear()
            return
        board, layer = view.board, neuron.layer if self._one_layer else None
        if self.layer.options != (options := _layer_names(board)):
            self.layer.offer(options)
            self.layer.view().setMinimumWidth(self.layer.view().sizeHintForColumn(0) + 30)
            self.sort.setChecked(board.crowded)
        self.layer.select(layer.name if layer else _ALL)
        slots = board.arranged(layer, self.sort.isChecked())
        self.title.setText(f"All {len(slots):,} thresholds")
        self.equaliser.show_board(board, slots, board.thresholds(edits))

    def _choose_layer(self, name: str) -> None:
        view, chosen, self._one_layer = self._editor.view, self._editor.neuron, name != _ALL
        if view and chosen and name not in (_ALL, chosen.layer.name):
            layer = next(layer for layer in view.board.layers if layer.name == name)
            self._editor.choose(view.board.neuron_at(view.board.arranged(layer, True)[0]))
        self.show_edits(self._edits)


def _layer_names(board: Board) -> dict[str, str]:
    names = {layer.name: f"{layer.title}: {layer.place} ({layer.width})" for layer in board.layers}
    return {_ALL: "Every layer", **names}
