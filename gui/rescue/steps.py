"""What the user gives the Rescue tab: a model, a recording and clean pictures."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QGroupBox, QWidget

from engine.common.arrays import Picture
from engine.common.progress import Progress
from engine.sources import camera
from engine.sources.videos import VIDEO_SUFFIXES
from engine.storage.tuned_folders import PHOTO_MODEL
from gui import dialogs
from gui.state import State
from gui.widgets.basics import Choice, Item, Line, Paragraph, button, column, plain_tip, row
from gui.widgets.images import PictureView
from gui.widgets.task_bar import TaskBar
from gui.worker import Job, Worker

_DIGITS = "the digit model"
_CLIPS = f"Videos ({' '.join(f'*{suffix}' for suffix in sorted(VIDEO_SUFFIXES))});;All files (*)"


class Steps(QWidget):
    """Three numbered boxes. Filming runs in `task`, so that it can be cancelled."""

    changed = Signal()

    def __init__(self, state: State, task: TaskBar) -> None:
        super().__init__()
        self._state, self._task, self._worker = state, task, Worker(self)
        self.recording: Path | Sequence[Picture] | None = None
        # The index of the camera that the recording came from, if it did.
        self.filmed_by: int | None = None
        self.pictures: Path | None = None

        self.model = QComboBox(editable=True, minimumContentsLength=12)
        self.model.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.model.setToolTip(
            plain_tip("Type any Hugging Face classifier's name, or choose a folder.")
        )
        self.model.addItems([PHOTO_MODEL, _DIGITS])
        self.model.editTextChanged.connect(self._sync)
        self.camera = Choice("The camera to record.", lambda _: None, {0: "camera"})
        self.record = button("Record", "Film a few seconds. The frames stay in memory.", self._film)
        self.clip = button("Clip…", "A video of a still scene.", self._choose_clip)
        self.frames = button(
            "Frames or pairs…",
            "A folder of frames of a still scene, or one that holds clean/ and noisy/.",
            self._choose_frames,
        )
        self.clean = button(
            "Folder…", "Clean pictures. They need no labels.", self._choose_pictures
        )
        self.preview, self._pictures_name = PictureView(), Line()
        folder = button(
            "Folder…", "A classifier's folder, or one that was tuned before.", self._choose_model
        )
        self._pictures_box = _box(
            "3  Clean pictures",
            Paragraph("Of things that the camera will see: a few hundred are best."),
            row((self._pictures_name, 1), self.clean),
        )
        noise = _box(
            "2  The camera's noise",
            Paragraph(
                "Put the camera down before a scene in which nothing moves, in the light that "
                "it will work in."
            ),
            row((self.camera, 1), self.record),
            row(self.clip, self.frames),
            (self.preview, 1),
        )
        model = _box("1  The model", row((self.model, 1), folder))
        self.setLayout(column(model, (noise, 1), self._pictures_box, spacing=8))
        self._take(None)
        state.model_changed.connect(self._follow_model)

    @property
    def model_name(self) -> str | None:
        """The chosen model, as the engine takes it."""
        name = self.model.currentText().strip()
        return None if name == _DIGITS else name

    def list_cameras(self) -> None:
        """Asks the system for its cameras, in the background."""

        def offer(cameras: dict[int, str]) -> None:
            self.camera.offer(cameras or {0: "camera"})

        self._worker.start(Job(lambda _: [camera.list_cameras()], self._state.complain, offer))

    def _film(self) -> None:
        def run(progress: Progress) -> Iterator[list[Picture]]:
            from engine.rescue.filming import film

            return film(index, progress)

        def show(frames: list[Picture]) -> None:
            taken[:] = frames
            self.preview.show_picture(frames[-1])

        index: int = self.camera.value
        taken: list[Picture] = []
        camera.ask_permission(index)
        self._take(None)
        self._task.start(Job(run, self._state.complain, show, lambda: self._take(taken, index)))

    def _take(self, recording: Path | Sequence[Picture] | None, index: int | None = None) -> None:
        self.recording, self.filmed_by = recording, index
        if isinstance(recording, Path):
            self.preview.show_picture(None, recording.name)
        else:
            self.preview.show_picture(recording[-1] if recording else None, "No recording yet")
        self._sync()

    def _choose_clip(self) -> None:
        if path := dialogs.file_to_open(self, "Choose a clip of a still scene", _CLIPS):
            self._take(path)

    def _choose_frames(self) -> None:
        if path := dialogs.folder(self, "Choose a folder of frames, or of pairs"):
            self._take(path)

    def _choose_model(self) -> None:
        if path := dialogs.folder(self, "Choose a model's folder"):
            self.model.setEditText(str(path))

    def _choose_pictures(self) -> None:
        self.pictures = dialogs.folder(self, "Choose a folder of clean pictures") or self.pictures
        self._sync()

    def _follow_model(self) -> None:
        if self.isEnabled() and self._state.model.location:
            self.model.setEditText(self._state.model.location)

    def _sync(self) -> None:
        digits = self.model_name is None
        self._pictures_box.setEnabled(not digits)
        chosen = self.pictures.name if self.pictures else "None chosen"
        self._pictures_name.setText("It brings its own" if digits else chosen)
        self.changed.emit()


def _box(title: str, *items: Item) -> QGroupBox:
    box = QGroupBox(title)
    box.setLayout(column(*items, margin=8, spacing=6))
    return box
