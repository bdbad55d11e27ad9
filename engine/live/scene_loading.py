"""Opens a scene together with the model that it names."""

from pathlib import Path

from engine.common.paths import ASSETS
from engine.common.progress import SILENT, Progress
from engine.live.feeds import open_feed
from engine.scenes.scene import Scene
from engine.storage.loading import load_model
from engine.storage.model_files import MANIFEST
from engine.storage.parts import part_path
from engine.switching.model import Model

TOUR = sorted((ASSETS / "scenes").glob("*.json"))


def is_model(path: Path) -> bool:
    return part_path(path, MANIFEST).is_file()


def open_scene(
    path: Path, current: Model, device: str, progress: Progress = SILENT
) -> tuple[Model, Scene]:
    from engine.scenes.files import read_scene  # pydantic would slow every start

    scene = read_scene(path)
    model = (
        current if scene.model == current.location else load_model(scene.model, device, progress)
    )
    check_whole(model, scene)
    return model, scene


def check_whole(model: Model, scene: Scene) -> None:
    """Also tries the source, unless it is a camera, which may be plugged in later."""
    scene.check(model)
    if scene.camera_index is None:
        open_feed(scene, model, real_time=False).close()
