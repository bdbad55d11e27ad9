"""Opens talks and scenes, and checks that they can be shown."""

from pathlib import Path

from engine.common.paths import ASSETS
from engine.common.progress import SILENT, Progress
from engine.live.feeds import open_feed
from engine.scenes.scene import Scene
from engine.storage.loading import load_model
from engine.storage.model_files import MANIFEST
from engine.storage.parts import part_path
from engine.switching.model import Model

TOUR = ASSETS / "scenes" / "tour.json"
PHOTO_MODEL = "microsoft/resnet-18"


def is_model(path: Path) -> bool:
    """Whether this is a model's folder."""
    return part_path(path, MANIFEST).is_file()


def open_talk(
    path: Path, current: Model, device: str, progress: Progress = SILENT
) -> tuple[Model, tuple[Scene, ...]]:
    """A file's scenes, and a lone scene's model or else `current`. Only a lone scene must be
    whole: a talk with a scene that cannot be shown still opens, to be given or mended."""
    from engine.scenes.files import read_talk  # pydantic would slow every start

    scenes = read_talk(path)
    if len(scenes) > 1:
        return current, scenes
    name = scenes[0].model
    model = current if name == current.location else load_model(name, device, progress)
    check_whole(model, scenes[0])
    return model, scenes


def check_whole(model: Model, scene: Scene) -> None:
    """Raises UserError if the scene cannot be shown. A camera may be plugged in later."""
    scene.check(model)
    if scene.camera_index is None:
        open_feed(scene, model, real_time=False).close()
