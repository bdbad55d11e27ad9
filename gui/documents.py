"""Opens scenes, models and sources, saves scenes, and steps through the tour."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from engine.common.progress import Progress
from engine.live.scene_loading import TOUR, is_model, open_scene
from engine.scenes.rules import with_source
from engine.scenes.scene import PASTED, Scene, fresh_scene
from engine.sources.pictures import IMAGE_SUFFIXES, from_rgba, png_bytes
from engine.sources.videos import VIDEO_SUFFIXES
from engine.storage.loading import load_model
from engine.switching.model import Model
from gui import dialogs
from gui.dialogs import Button
from gui.exports import Exports
from gui.state import State
from gui.widgets.images import rgba_of
from gui.worker import Job, Worker

_MEDIA = " ".join(f"*{suffix}" for suffix in sorted(IMAGE_SUFFIXES | VIDEO_SUFFIXES))


class Documents(QObject):
    # What is being loaded and how far it is, or no text once it is over.
    loading = Signal(str, int, int)

    def __init__(self, window: QWidget, state: State, exports: Exports) -> None:
        super().__init__(window)
        self._window, self._state, self._exports = window, state, exports
        self._device = str(next(iter(state.model.sets.values())).device)
        self._stop: int | None = None
        self.worker = Worker(self)
        self.worker.ended.connect(partial(self.loading.emit, "", 0, 0))

    def choose_file(self) -> None:
        if path := dialogs.file_to_open(
            self._window, "Open an image or a video", f"Images and videos ({_MEDIA});;All files (*)"
        ):
            self.open_path(path)

    def choose_folder(self) -> None:
        if path := dialogs.folder(self._window, "Open a folder of images"):
            self.open_path(path)

    def choose_scene(self) -> None:
        if path := dialogs.file_to_open(self._window, "Open a scene", "Scenes (*.json)"):
            self.open_scene(path)

    def choose_model(self) -> None:
        if path := dialogs.folder(self._window, "Open a model's folder"):
            self.open_model(str(path))

    def open_path(self, path: Path) -> None:
        if path.suffix.lower() == ".json":
            self.open_scene(path)
        elif is_model(path):
            self.open_model(str(path))
        else:
            self._state.set_scene(
                replace(with_source(self._state.scene, str(path.absolute())), tab="live")
            )

    def open_scene(self, path: Path) -> None:
        self._load(
            f"Opening {path.name}", partial(open_scene, path, self._state.model, self._device)
        )

    def open_model(self, name: str | None) -> None:
        def load(progress: Progress) -> tuple[Model, Scene]:
            model = load_model(name, self._device, progress)
            return model, fresh_scene(model)

        self._load(f"Loading {name or 'the digit model'}", load)

    def tour(self, direction: int) -> None:
        self._stop = 0 if self._stop is None else min(max(self._stop + direction, 0), len(TOUR) - 1)
        self.open_scene(TOUR[self._stop])

    def end_tour(self) -> None:
        self._stop = None
        self._state.update(caption="")

    def receive(self, data: QMimeData) -> None:
        """Something was dropped or pasted."""
        if files := [url.toLocalFile() for url in data.urls() if url.isLocalFile()]:
            self.open_path(Path(files[0]))
        elif isinstance(image := data.imageData(), QImage) and not image.isNull():
            self.worker.start(
                Job(
                    lambda _: [png_bytes(from_rgba(rgba_of(image)))],
                    self._state.complain,
                    self._show_pasted,
                )
            )
        else:
            self._state.complain("That is not an image or a file. Copy one, and paste again.")

    def save_scene(self, then: Callable[[], object] = lambda: None) -> None:
        if not (path := dialogs.file_to_save(self._window, "Save the scene", "scene", ("json",))):
            return
        scene, edits = self._state.scene, self._state.edits

        def write(progress: Progress) -> Iterator[Path]:
            from engine.scenes.files import write_scene

            write_scene(path, scene)
            yield path

        def saved() -> None:
            self._state.saved_edits = edits
            self._state.changed.emit()
            then()

        self._exports.write(write, saved)

    def may_leave(self, retry: Callable[[], object]) -> bool:
        """Asks about unsaved edits. If they are to be saved, `retry` follows once they are."""
        if not self._state.has_unsaved_edits:
            return True
        answer = dialogs.ask(
            self._window,
            "Save your edited thresholds as a scene?",
            Button.Save | Button.Discard | Button.Cancel,
        )
        if answer == Button.Save:
            self.save_scene(retry)
        return answer == Button.Discard

    def _load(self, task: str, load: Callable[[Progress], tuple[Model, Scene]]) -> None:
        self.loading.emit(task, 0, 0)
        self.worker.start(
            Job(
                lambda progress: [load(progress)],
                self._state.complain,
                self._adopt,
                report=self.loading.emit,
            )
        )

    def _adopt(self, loaded: tuple[Model, Scene]) -> None:
        if self.may_leave(partial(self._state.open, *loaded)):
            self._state.open(*loaded)

    def _show_pasted(self, png: bytes) -> None:
        self._state.set_scene(
            replace(with_source(self._state.scene, PASTED), pasted=png, tab="live")
        )
