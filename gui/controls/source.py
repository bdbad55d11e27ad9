"""The model, where its images come from, and how they are prepared."""

from pathlib import Path
from typing import override

from engine.live.scene_loading import PHOTO_MODEL
from engine.scenes.rules import with_source
from engine.scenes.scene import CAMERA, PAD, PASTED, PHOTOS, TEST_SET
from engine.sources import camera
from gui.controls.group import Group
from gui.documents import Documents
from gui.state import State
from gui.widgets.basics import Choice, check
from gui.worker import Job, Worker

_FILE, _FOLDER = object(), object()
_MODES = {"auto": "find and redraw", "light": "real light", "raw": "whole frame"}


class SourceControls(Group):
    """Cameras are listed by name, and again whenever the list is used."""

    def __init__(self, state: State, documents: Documents) -> None:
        super().__init__(state, "Model and source")
        self._documents, self._lister = documents, Worker(self)
        self._cameras: dict[int, str] = {}
        self.model = Choice(
            "The digit networks, or ResNet-18 on photos, which is downloaded once (46 MB).",
            self._choose_model,
        )
        self.source = Choice(
            "What to stream. You can also drop a file on the window, or paste an image.",
            self._choose,
        )
        self.source.highlighted.connect(self.list_cameras)
        self.preparation = Choice(
            "Redraw turns each digit into one like MNIST's. Real light only crops and resizes, "
            "so the room's light is noise for the network to handle. Whole frame finds no digits.",
            lambda mode: state.update(preparation=mode),
        )
        self.mirror = check(
            "Mirror the preview",
            "The network still sees the frame the right way round.",
            lambda on: state.update(mirror=on),
        )
        self.add("Model", self.model)
        self.add("Images", self.source)
        self.add("Prepare", self.preparation)
        self.add("", self.mirror)
        self.optional = {"preparation": self.preparation, "mirror": self.mirror}
        self.list_cameras()

    def list_cameras(self) -> None:
        """Asks the system for its cameras, in the background."""
        if not self._lister.busy:
            self._lister.start(
                Job(lambda _: [camera.list_cameras()], self.state.complain, self._show_cameras)
            )

    @override
    def sync(self) -> None:
        model, scene = self.state.model, self.state.scene
        self._sync_model()
        options: dict[object, str] = {}
        if model.samples:
            options[TEST_SET] = "MNIST test set" if model.reads_digits else "test images"
        if not model.reads_digits:
            options[PHOTOS] = "sample photos"
        options |= {
            f"{CAMERA}:{index}": name for index, name in (self._cameras or {0: "camera"}).items()
        }
        options[PAD] = "drawing pad"
        current = scene.source if scene.camera_index is None else f"{CAMERA}:{scene.camera_index}"
        options.setdefault(
            current, "pasted image" if current == PASTED else Path(current).name or current
        )
        self.source.offer(options | {_FILE: "image or video…", _FOLDER: "folder…"})
        if not self.source.view().isVisible():
            self.source.select(current)
        self.mirror.setChecked(scene.mirror)

    @override
    def explain(self, reasons: dict[str, str]) -> None:
        super().explain(reasons)
        mode = self.state.scene.preparation
        self.preparation.offer({mode: "the model's way"} if "preparation" in reasons else _MODES)
        self.preparation.select(mode)

    def _sync_model(self) -> None:
        model = self.state.model
        options: dict[object, str] = {None: "digits: LeNet", PHOTO_MODEL: "photos: ResNet-18"}
        options.setdefault(model.location, Path(model.name).name)
        self.model.offer(options | {_FOLDER: "folder…"})
        if not self.model.view().isVisible():
            self.model.select(model.location)

    def _choose_model(self, name: object) -> None:
        if name is _FOLDER:
            self._documents.choose_model()
        elif name is None or name == PHOTO_MODEL:
            self._documents.open_model(PHOTO_MODEL if name else None)
        self._sync_model()

    def _show_cameras(self, cameras: dict[int, str]) -> None:
        if cameras != self._cameras:
            self._cameras = cameras
            self.sync()

    def _choose(self, source: object) -> None:
        if isinstance(source, str):
            self.state.set_scene(with_source(self.state.scene, source))
        elif source is _FILE:
            self._documents.choose_file()
        else:
            self._documents.choose_folder()
        self.sync()
