"""The dialog that sets up an experiment, and says how long it will take."""

from collections.abc import Iterator
from dataclasses import replace

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QWidget

from engine.charts.dress import MAX_TEXT, Dress
from engine.common.errors import UserError
from engine.common.progress import Progress
from engine.common.recent import Recent
from engine.experiments.experiment import Experiment, from_scene
from engine.experiments.running import LONG_SECONDS, Forecast, forecast, open_data, roughly
from engine.scenes.scene import fresh_scene
from engine.scoring.examples import Examples
from gui import dialogs
from gui.figures.experiment_form import ExperimentForm
from gui.state import State
from gui.widgets.basics import Line, Paragraph, button, column, row, scaled_font
from gui.worker import Job, Worker

_Button = QDialogButtonBox.StandardButton


class ExperimentDialog(QDialog):
    """Run waits for the forecast, which also proves that the experiment can start."""

    # The experiment, and the dress to show it in.
    wanted = Signal(object, object)

    def __init__(self, parent: QWidget, state: State) -> None:
        super().__init__(parent)
        self._state, self._dress = state, Dress()
        self._ready: tuple[Experiment, Forecast] | None = None
        # Listing a large folder takes seconds, so it is not done again for each change.
        self._data = Recent[Examples](1)
        self.form, self.worker = ExperimentForm(state.model), Worker(self)
        self.title = QLineEdit(maxLength=MAX_TEXT, placeholderText="Optional")
        self.from_scene = button(
            "Start from the present scene",
            "Take the methods, edits, noise and source that the Live tab has now.",
            self._take_scene,
        )
        self.verdict, self.remarks = Paragraph(), Paragraph()
        self.verdict.setFont(scaled_font(self, 1, bold=True))
        buttons = QDialogButtonBox(_Button.Ok | _Button.Cancel)
        self.run = buttons.button(_Button.Ok)
        self.run.setText("Run")
        self.from_scene.setAutoDefault(False)
        top = row(Line("Title", elided=False), (self.title, 1), self.from_scene, spacing=10)
        foot = row((self.verdict, 1), buttons)
        self.setLayout(column(top, (self.form, 1), self.remarks, foot, margin=12, spacing=10))
        self.resize(900, 500)

        self._settled = QTimer(self, singleShot=True, interval=250)
        self._settled.timeout.connect(self._forecast)
        self.form.changed.connect(self._unsettle)
        buttons.accepted.connect(self._start)
        buttons.rejected.connect(self.reject)
        self.finished.connect(self._rest)

    def propose(self, experiment: Experiment | None = None, dress: Dress | None = None) -> None:
        """Opens on an experiment, or on a fresh one, for the window's model."""
        model = self._state.model
        experiment = experiment or from_scene(model, fresh_scene(model))
        try:
            experiment.check(model)
        except UserError as error:
            name = experiment.model or "the digit model"
            self._state.complain(f"{error} This experiment was made with {name}.")
            return
        self._dress, self._data = dress or Dress(), Recent(1)
        self.title.setText(self._dress.title)
        self.setWindowTitle(f"New experiment – {model.name}")
        self._display(experiment)
        self.open()

    def _take_scene(self) -> None:
        self._display(from_scene(self._state.model, self._state.scene))

    def _display(self, experiment: Experiment) -> None:
        model = self._state.model
        self.form.display(model, experiment, [model.in_effect(self._state.method)])

    def _unsettle(self) -> None:
        self._rest()
        self._say("Timing a few images…")
        self._settled.start()

    def _rest(self) -> None:
        self._settled.stop()
        self.worker.stop()

    def _forecast(self) -> None:
        model = self._state.model
        try:
            experiment = self.form.experiment
            experiment.check(model)
        except UserError as error:
            self._say(str(error))
            return
        if not (experiment.data or model.samples):
            self._say("This model has no test images of its own. Choose some under Data.")
            return

        def run(progress: Progress) -> Iterator[tuple[Experiment, Forecast]]:
            key = model, experiment.data, experiment.limit, experiment.framing
            examples = self._data.get(key, lambda: open_data(model, experiment))
            yield experiment, forecast(model, experiment, examples, progress)

        self.worker.start(Job(run, self._say, self._show))

    def _say(self, text: str) -> None:
        self._ready = None
        self.verdict.setText(text[:400])
        self.remarks.clear()
        self.run.setEnabled(False)

    def _show(self, ready: tuple[Experiment, Forecast]) -> None:
        experiment, expected = self._ready = ready
        counts = {
            "method": len(experiment.methods),
            "level": len(experiment.levels),
            "image": expected.images,
            "seed": len(experiment.seeds),
        }
        work = " × ".join(f"{count:,} {what}{'s' * (count > 1)}" for what, count in counts.items())
        self.verdict.setText(f"{work} will take {roughly(expected.seconds)}.")
        self.remarks.setText(" ".join(expected.remarks)[:600])
        self.run.setEnabled(True)

    def _start(self) -> None:
        if not self._ready:
            return
        experiment, expected = self._ready
        question = f"This will take {roughly(expected.seconds)}. Start it?"
        choices = dialogs.Button.Yes | dialogs.Button.Cancel
        long = expected.seconds > LONG_SECONDS
        if long and dialogs.ask(self, question, choices) != dialogs.Button.Yes:
            return
        self.accept()
        title = " ".join(self.title.text().split())
        self.wanted.emit(experiment, replace(self._dress, title=title))
