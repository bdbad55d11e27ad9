"""The methods that an experiment can compare, each with a tick box."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QColor, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from engine.experiments.chart import method_label
from engine.experiments.experiment import distinct_names
from engine.switching.methods import PRESETS, Method, Purpose, colour_of
from engine.switching.model import Model
from gui.figures.sheet_list import heading
from gui.widgets.basics import plain_tip

_TICKED, _CLEAR = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class MethodList(QListWidget):
    """The user's own methods, and then the model's presets by purpose."""

    def __init__(self) -> None:
        super().__init__()
        self.boxes: dict[Method, QListWidgetItem] = {}
        self._order: list[Method] = []
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    @property
    def chosen(self) -> tuple[Method, ...]:
        """The ticked methods. Those that were given ticked keep their order, and come first."""
        every = dict.fromkeys([*self._order, *self.boxes])
        return tuple(each for each in every if self.boxes[each].checkState() == _TICKED)

    def display(self, model: Model, chosen: Sequence[Method], others: Sequence[Method]) -> None:
        """Ticks `chosen`. Any of these and of `others` that is no preset is listed first."""
        presets = [PRESETS[name] for name in model.method_names]
        own = [each for each in dict.fromkeys([*chosen, *others]) if each.name not in PRESETS]
        groups = {"Your own: edited or custom": own} | {
            str(purpose): [each.method for each in presets if each.purpose == purpose]
            for purpose in Purpose
        }
        with QSignalBlocker(self):
            self.clear()
            self.boxes, self._order = {}, list(chosen)
            for title, methods in groups.items():
                if methods:
                    self.addItem(heading(title))
                for method, name in zip(methods, distinct_names(methods), strict=True):
                    self._add(method, method_label(method, name, not model.abilities.trainable))
            for method in chosen:
                self.boxes[method].setCheckState(_TICKED)

    def _add(self, method: Method, label: str) -> None:
        swatch = QPixmap(10, 10)
        swatch.fill(QColor(colour_of(method.name)))
        self.boxes[method] = item = QListWidgetItem(swatch, label, self)
        item.setCheckState(_CLEAR)
        preset = PRESETS.get(method.name)
        item.setToolTip(plain_tip(preset.summary if preset else "As you set it in the window."))
