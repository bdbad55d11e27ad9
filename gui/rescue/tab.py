"""The Rescue tab. Its part of the engine loads on a worker's thread, since that takes a moment."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, override

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from engine.common.files import write_atomically
from engine.common.progress import Progress
from engine.scenes.scene import CAMERA, Scene
from engine.scoring.parallel import leave_a_core
from engine.switching.methods import method_named
from engine.switching.model import Model
from gui import dialogs
from gui.exports import Exports
from gui.rescue.steps import Steps
from gui.rescue.verdict_view import VerdictView
from gui.state import State
from gui.widgets.basics import CENTRE, Line, Paragraph, button, column, holding, row, scaled_font
from gui.widgets.task_bar import TaskBar
from gui.worker import Job

if TYPE_CHECKING:
    from engine.rescue.job import Rescued

_INTRODUCTION = (
    "Rescue a model from a noisy camera.\n\n"
    "A few seconds of a still scene show the camera's noise.\n"
    "The model learns to switch for it, and its weights never change.\n"
    "You get a verdict beside the simple filters, and one file to ship.\n\n"
    "Only the noise is stored, never the scene."
)
_WAITING = "Tuning. A photo model takes a few minutes, and the digit model some seconds."


class RescueTab(QWidget):
    """The steps on the left, and the verdict on the right."""

    def __init__(
        self, state: State, exports: Exports, adopt: Callable[[tuple[Model, Scene]], object]
    ) -> None:
        """`adopt` opens a model on a scene, once the user agrees to drop what is unsaved."""
        super().__init__()
        self._state, self._exports, self._adopt = state, exports, adopt
        self.rescued: Rescued | None = None
        self._source: str | None = None
        self.task = TaskBar()
        self.steps = Steps(state, self.task)
        self.tune = button(
            "Tune, and save into…", "Choose a folder for the tuned model, and start.", self._tune
        )
        self.watch = button(
            "See it live", "Open the tuned model beside the untouched one.", self._watch
        )
        self.save_page = button("Save the verdict…", "One HTML page to pass on.", self._save_page)
        self.export = button(
            "Export ONNX…", "One file that measures, switches and classifies.", self._export
        )
        self.outcome, self._scroll = Line(), QScrollArea(widgetResizable=True)
        self._scroll.setFrameShape(QFrame.Shape.NoFrame)
        self._say(_INTRODUCTION)
        left = holding(column((self.steps, 1), self.tune, spacing=8))
        actions = row(self.watch, self.save_page, self.export, (self.task, 1))
        right = column((self._scroll, 1), self.outcome, actions)
        self.setLayout(row((left, 2), (right, 5), margin=8, spacing=12))
        self.steps.changed.connect(self._sync)
        self.task.running.connect(self._show_running)
        self._sync()

    @override
    def showEvent(self, event: QShowEvent) -> None:
        self.steps.list_cameras()

    def _tune(self) -> None:
        steps = self.steps
        name, recording = steps.model_name, steps.recording
        pictures, index = None if name is None else steps.pictures, steps.filmed_by
        out = dialogs.folder(self, "Choose a folder for the tuned model")
        if not (out and recording):
            return

        def run(progress: Progress) -> Iterator[Rescued]:
            from engine.rescue.job import Request, rescue

            leave_a_core(False)
            yield rescue(Request(name, recording, pictures, out), progress)

        def finish(rescued: Rescued) -> None:
            self.rescued, self._source = rescued, None if index is None else f"{CAMERA}:{index}"
            self.outcome.setText(f"The tuned model is in {out}")

        self._say(_WAITING)
        self.task.start(Job(run, self._state.complain, finish, warn=self._state.complain))

    def _watch(self) -> None:
        from engine.rescue.job import live_scene

        if self.rescued:
            self._adopt((self.rescued.model, live_scene(self.rescued, self._source)))

    def _save_page(self) -> None:
        from engine.rescue.verdict_page import verdict_page

        def write(progress: Progress) -> Iterator[Path]:
            assert path and rescued
            write_atomically(path, verdict_page(rescued.verdict).encode(errors="replace"))
            yield path

        rescued = self.rescued
        if path := dialogs.file_to_save(self, "Save the verdict", "verdict", ("html",)):
            self._exports.write(write)

    def _export(self) -> None:
        def run(progress: Progress) -> Iterator[str]:
            from engine.export.onnx_file import export_onnx

            assert path and rescued
            model = rescued.model
            done = export_onnx(model, method_named(model.default_method), path, progress)
            yield f"Saved {path.name}. {done}"

        rescued = self.rescued
        if path := dialogs.file_to_save(self, "Export as ONNX", "model", ("onnx",)):
            self.task.start(Job(run, self._state.complain, self.outcome.setText))

    def _say(self, text: str) -> None:
        message = Paragraph(text)
        message.setAlignment(CENTRE)
        message.setFont(scaled_font(self, 1.15))
        self._scroll.setWidget(message)

    def _show_running(self, running: bool) -> None:
        self.steps.setEnabled(not running)
        if not running and self.rescued:
            self._scroll.setWidget(VerdictView(self.rescued.verdict))
        elif not running:
            self._say(_INTRODUCTION)
        self._sync()

    def _sync(self) -> None:
        idle = self.steps.isEnabled()
        self.tune.setEnabled(idle and bool(self.steps.recording) and self.steps.model_name != "")
        for action in (self.watch, self.save_page, self.export):
            action.setEnabled(idle and self.rescued is not None)
