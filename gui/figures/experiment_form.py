"""The controls that describe an experiment."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QSpinBox, QWidget

from engine.charts.recipe import exactly
from engine.common.errors import UserError
from engine.experiments.experiment import MAX_SEEDS, Experiment, evenly, typed_levels, typed_seeds
from engine.measuring.readings import Sensor
from engine.noise.injector import Noise
from engine.scenes.rules import kinds_for
from engine.switching.methods import Method
from engine.switching.model import Model
from gui.figures.data_choice import DataChoice
from gui.figures.method_list import MethodList
from gui.widgets.basics import Choice, Line, Number, check, column, plain_tip, row

_PREPARATIONS = {"auto": "Find the digit", "light": "Real light", "raw": "Raw: as they are"}


class ExperimentForm(QWidget):
    """The lists of levels and of seeds are what counts. The boxes beside them fill them in."""

    changed = Signal()

    def __init__(self, model: Model) -> None:
        super().__init__()
        self._model = model
        self.methods, self.data = MethodList(), DataChoice(self._announce)
        self.kind = Choice("The noise whose level rises along the x axis.", self._take_kind)
        self.lowest = Number("The lowest level.", self._spread_levels)
        self.highest = Number("The highest level.", self._spread_levels)
        self.steps = _count("How many levels, evenly spaced.", 1, 101, " steps")
        self.levels = _list("The levels. Type your own, with commas between.")
        self.second = Choice("A noise that follows the first, at one level.", self._take_second)
        self.second_level = Number("The second noise's level.", self._announce)
        self.limit = _count("How many images: a fair sample of the whole.", 0, 10**7, " images")
        self.limit.setSpecialValueText("All images")
        self.limit.setSingleStep(100)
        self.draws = _count("How often the noise is drawn. Curves are the mean.", 1, MAX_SEEDS, "")
        self.seeds = _list("The seeds. Type your own, with commas between.")
        self.sensor = Choice("How the methods learn the level.", self._announce)
        self.preparation = Choice("How files become inputs.", self._announce, _PREPARATIONS)
        self.on_frame = check(
            "Noise first", "Put the noise on the whole picture, as a camera does.", self._announce
        )
        for number in (self.lowest, self.highest, self.second_level):
            number.setKeyboardTracking(True)  # so that the forecast is of what is on show
        self._arrange()
        self.steps.valueChanged.connect(self._spread_levels)
        self.draws.valueChanged.connect(self._count_seeds)
        for signal in (
            self.methods.itemChanged,
            self.levels.textChanged,
            self.seeds.textChanged,
            self.limit.valueChanged,
        ):
            signal.connect(self._announce)

    @property
    def experiment(self) -> Experiment:
        """What the controls say. Raises UserError if a list is not of numbers."""
        second = self.second.value
        return Experiment(
            self.methods.chosen,
            self.kind.value,
            typed_levels(self.levels.text()),
            second and Noise(second, self.second_level.value()),
            self.data.path,
            self.limit.value() or None,
            typed_seeds(self.seeds.text()),
            self.sensor.value,
            self.preparation.value if self.preparation.isEnabled() else "auto",
            self.on_frame.isChecked() and self.on_frame.isEnabled(),
            self._model.location,
        )

    def display(self, model: Model, experiment: Experiment, own: list[Method]) -> None:
        """Shows an experiment that the model can run, and offers the methods in `own` too."""
        self._model, then = model, experiment.then
        self.methods.display(model, experiment.methods, own)
        self.kind.offer({kind: kind for kind in kinds_for(model)})
        self.kind.select(experiment.kind)
        self.second.offer({None: "none"} | {kind: kind for kind in kinds_for(model, second=True)})
        self.second.select(then and then.kind)
        self.second_level.display(then.level if then else 0, 0, self._top(then and then.kind))
        self.lowest.display(min(experiment.levels), 0, self._top(experiment.kind))
        self.highest.display(max(experiment.levels), 0, self._top(experiment.kind))
        for box, count in (
            (self.steps, len(experiment.levels)),
            (self.draws, len(experiment.seeds)),
            (self.limit, min(experiment.limit or 0, self.limit.maximum())),
        ):
            with QSignalBlocker(box):
                box.setValue(count)
        sensors = {None: "Measured from the image", Sensor(): "Told by a sensor"}
        if (sensor := experiment.sensor) and sensor not in sensors:
            sensors[sensor] = f"A {sensor}"
        self.sensor.offer(sensors)
        self.sensor.select(sensor)
        self.data.display(model, experiment.data)
        self.preparation.select(experiment.preparation)
        self.on_frame.setChecked(experiment.on_frame)
        _fill(self.levels, experiment.levels)
        _fill(self.seeds, experiment.seeds)
        self._announce()

    def _arrange(self) -> None:
        form = QFormLayout(verticalSpacing=8)
        to, by = Line("to", elided=False), Line("in", elided=False)
        form.addRow("Noise", self.kind)
        form.addRow("Levels", row((self.lowest, 1), to, (self.highest, 1), by, (self.steps, 1)))
        form.addRow("", self.levels)
        form.addRow("Second noise", row((self.second, 2), (self.second_level, 1)))
        form.addRow("The level is", self.sensor)
        form.addRow(Line())
        form.addRow("Data", row((self.data, 2), (self.limit, 1)))
        form.addRow("Prepare", row((self.preparation, 2), (self.on_frame, 1)))
        form.addRow("Seeds", row((self.draws, 1), (self.seeds, 3)))
        methods = column(Line("Methods"), (self.methods, 1))
        self.setLayout(row((methods, 1), (column(Line(), form, None), 1), spacing=16))

    def _top(self, kind: str | None) -> float:
        return self._model.kinds[kind].top if kind else 1

    def _take_kind(self, kind: str) -> None:
        self.lowest.display(0, 0, self._top(kind))
        self.highest.display(self._model.top(kind), 0, self._top(kind))
        self._spread_levels()
        self._announce()

    def _take_second(self, kind: str | None) -> None:
        self.second_level.display(0.2 * self._model.top(kind) if kind else 0, 0, self._top(kind))
        self._announce()

    def _spread_levels(self, *_: object) -> None:
        _fill(self.levels, evenly(self.lowest.value(), self.highest.value(), self.steps.value()))

    def _count_seeds(self, count: int) -> None:
        try:
            first = min(typed_seeds(self.seeds.text()), default=0)
        except UserError:
            first = 0
        _fill(self.seeds, tuple(range(first, first + count)))

    def _announce(self, *_: object) -> None:
        self.second_level.setEnabled(self.second.value is not None)
        self.preparation.setEnabled(self.data.path is not None and self._model.reads_digits)
        self.on_frame.setEnabled(self.data.path is not None)
        self.changed.emit()


def _count(tip: str, least: int, most: int, unit: str) -> QSpinBox:
    box = QSpinBox(minimum=least, maximum=most, suffix=unit)
    box.setToolTip(plain_tip(tip))
    return box


def _list(tip: str) -> QLineEdit:
    edit = QLineEdit(maxLength=200_000)
    edit.setToolTip(plain_tip(tip))
    return edit


def _fill(edit: QLineEdit, numbers: tuple[float, ...]) -> None:
    edit.setText(", ".join(map(exactly, numbers)))
    edit.setCursorPosition(0)
