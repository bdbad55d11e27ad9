"""Opens and saves scenes, talks, models and sources, and asks before anything is lost."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from engine.common.progress import Progress
from engine.live.scene_loading import is_model, open_talk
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
from gui.talks.editor import TalkEditor
from gui.talks.player import Player, tour_scenes
from gui.widgets.images import rgba_of
from gui.worker import Job, Worker

_MEDIA = " ".join(f"*{suffix}" for suffix in sorted(IMAGE_SUFFIXES | VIDEO_SUFFIXES))
_FILE_KINDS = f"Images and videos ({_MEDIA});;Data sets (*.npy *.npz *.csv *ubyte*);;All files (*)"
_CHOICES = Button.Save | Button.Discard | Button.Cancel


class Documents(QObject):
    """What the File menu does."""

    # What is being loaded and how far it is, or no text once it is over.
    loading = Signal(str, int, int)

    def __init__(self, window: QWidget, state: State, exports: Exports, player: Player) -> None:
        super().__init__(window)
        self._window, self._state, self._exports, self._player = window, state, exports, player
        self.editor = TalkEditor(state, player)
        self.worker = Worker(self)
        self.worker.ended.connect(partial(self.loading.emit, "", 0, 0))

    def choose_file(self) -> None:
        """Asks for an image, a video or a data set's file."""
        if path := dialogs.file_to_open(self._window, "Open an image or a video", _FILE_KINDS):
            self.open_path(path)

    def choose_folder(self) -> None:
        """Asks for a folder of images."""
        if path := dialogs.folder(self._window, "Open a folder of images"):
            self.open_path(path)

    def choose_scene(self) -> None:
        """Asks for a scene or a talk."""
        if path := dialogs.file_to_open(
            self._window, "Open a scene or a talk", "Scenes and talks (*.json)"
        ):
            self.open_scene(path)

    def choose_model(self) -> None:
        """Asks for a model's folder."""
        if path := dialogs.folder(self._window, "Open a model's folder"):
            self.open_model(str(path))

    def open_path(self, path: Path) -> None:
        """Opens a file or folder as whatever it is."""
        if path.suffix.lower() == ".json":
            self.open_scene(path)
        elif is_model(path):
            self.open_model(str(path))
        else:
            self._state.set_scene(
                replace(with_source(self._state.scene, str(path.absolute())), tab="live")
            )

    def open_scene(self, path: Path) -> None:
        """Opens a scene or a talk."""
        load = partial(open_talk, path, self._state.model, self._player.models.device)
        self._load(f"Opening {path.name}", load, self._adopt_talk)

    def open_model(self, name: str | None) -> None:
        """Opens a model on its first scene."""

        def load(progress: Progress) -> tuple[Model, Scene]:
            model = load_model(name, self._player.models.device, progress)
            return model, fresh_scene(model)

        self._load(f"Loading {name or 'the digit model'}", load, self.adopt_scene)

    def start_talk(self, from_tour: bool = False) -> None:
        """Starts an empty talk, or a copy of the tour."""
        if self._may_drop_talk(partial(self.start_talk, from_tour)):
            self.editor.open(tour_scenes() if from_tour else ())

    def recover_talk(self) -> None:
        """Takes over the talk that a window left unsaved when it crashed."""
        from engine.scenes.files import read_talk  # pydantic would slow every start

        def adopt(scenes: tuple[Scene, ...]) -> None:
            if draft and self._may_drop_talk(partial(adopt, scenes)):
                self.editor.recover(scenes, draft)
                if not self._state.presenting:
                    self._state.complain("A talk that was not saved is back, in the Talk panel.")

        if draft := self.editor.draft.left_behind():
            self._load("Recovering a talk", lambda _: read_talk(draft), adopt)
        else:
            self._state.complain("No talk was left unsaved.")

    def receive(self, data: QMimeData) -> None:
        """Opens what was dropped or pasted."""
        if files := [url.toLocalFile() for url in data.urls() if url.isLocalFile()]:
            self.open_path(Path(files[0]))
        elif isinstance(image := data.imageData(), QImage) and not image.isNull():
            self._load("Pasting", lambda _: png_bytes(from_rgba(rgba_of(image))), self._show_pasted)
        else:
            self._state.complain("That is not an image or a file. Copy one, and paste again.")

    def save_scene(self, then: Callable[[], object] = lambda: None) -> None:
        """Saves what is on screen. `then` follows once it is saved."""
        from engine.scenes.files import write_scene

        scene, edits = self._state.scene, self._state.edits
        write = partial(write_scene, scene=scene)
        self._save("scene", write, partial(self._state.mark_saved, edits), then)

    def save_talk(self, then: Callable[[], object] = lambda: None) -> None:
        """Saves the whole talk. `then` follows once it is saved."""
        from engine.scenes.files import write_talk

        scenes = self._player.talk.scenes
        write = partial(write_talk, scenes=scenes)
        self._save("talk", write, partial(self.editor.mark_saved, scenes), then)

    def may_close(self, retry: Callable[[], object]) -> bool:
        """Asks about all that is unsaved. If it is to be saved, `retry` follows once it is."""
        self._state.set_presenting(False)
        while self._may_drop_edits(retry):
            if not self._player.set_aside:
                if closing := self._may_drop_talk(retry):
                    self.editor.mark_saved(self._player.talk.scenes)
                return closing
            self._state.open(*self._player.set_aside.pop())
        return False

    def _may_drop_edits(self, retry: Callable[[], object]) -> bool:
        question = "Save your edited thresholds as a scene?"
        return not self._state.has_unsaved_edits or self._ask(question, self.save_scene, retry)

    def _may_drop_talk(self, retry: Callable[[], object]) -> bool:
        return not self.editor.is_unsaved or self._ask("Save your talk?", self.save_talk, retry)

    def _ask(self, question: str, save: Callable[[Any], None], retry: Callable[[], object]) -> bool:
        answer = dialogs.ask(self._window, question, _CHOICES)
        if answer == Button.Save:
            save(retry)
        return answer == Button.Discard

    def _save(self, what: str, write: Callable[[Path], None], *after: Callable[[], object]) -> None:
        if not (path := dialogs.file_to_save(self._window, f"Save the {what}", what, ("json",))):
            return

        def run(progress: Progress) -> Iterator[Path]:
            write(path)
            yield path

        self._exports.write(run, lambda: [step() for step in after])

    def _load(
        self, task: str, load: Callable[[Progress], Any], adopt: Callable[[Any], None]
    ) -> None:
        self.loading.emit(task, 0, 0)
        job = Job(lambda each: [load(each)], self._state.complain, adopt, report=self.loading.emit)
        self.worker.start(job)

    def adopt_scene(self, loaded: tuple[Model, Scene]) -> None:
        """Opens a model on a scene, once the user agrees to drop any unsaved edits."""
        if self._state.presenting:
            self._player.set_edits_aside()
        elif not self._may_drop_edits(partial(self.adopt_scene, loaded)):
            return
        self._state.open(*loaded)

    def _adopt_talk(self, loaded: tuple[Model, tuple[Scene, ...]]) -> None:
        (model, scenes), retry = loaded, partial(self._adopt_talk, loaded)
        if len(scenes) == 1 and self.editor.is_unsaved:  # it may be meant for that talk
            self.adopt_scene((model, scenes[0]))
        elif (self._state.presenting or self._may_drop_edits(retry)) and self._may_drop_talk(retry):
            if not self._state.presenting:
                self._state.mark_saved(self._state.edits)
            self._player.models.keep(model)
            self.editor.open(scenes)

    def _show_pasted(self, png: bytes) -> None:
        self._state.set_scene(
            replace(with_source(self._state.scene, PASTED), pasted=png, tab="live")
        )
