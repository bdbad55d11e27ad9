"""The scene that a command line describes: a file or a fresh one, with the options laid over it."""

from dataclasses import replace
from pathlib import Path

from cli.options import kind_and_levels
from cli.output import Bar
from engine.common.errors import UserError
from engine.measuring.readings import Sensor
from engine.noise.injector import Noise
from engine.preparation.frames import Mode
from engine.scenes.scene import Scene, fresh_scene
from engine.storage.loading import load_model
from engine.switching.model import Model


def open_model(name: str | None, device: str) -> Model:
    """The model of that name, with a bar for its download."""
    with Bar() as progress:
        return load_model(name, device, progress)


def open_scene(path: Path | None, model_name: str | None, device: str) -> tuple[Model, Scene]:
    """The scene in a file, or a fresh one, with its model. Of a talk, it is the first scene."""
    if path is None:
        model = open_model(model_name, device)
        return model, fresh_scene(model)
    from engine.scenes.files import read_scene  # pydantic would slow every other start

    scene = read_scene(path)
    model = open_model(model_name or scene.model, device)
    return model, replace(scene, model=model.location)


def mode_of(raw: bool, real_light: bool, default: Mode = "auto") -> Mode:
    """The preparation that these two flags ask for."""
    if raw and real_light:
        raise UserError("Choose --raw or --real-light, not both.")
    return "raw" if raw else "light" if real_light else default


def with_options(
    scene: Scene,
    seed: int | None,
    sensor: Sensor | None,
    raw: bool,
    real_light: bool,
    on_frame: bool,
    then: str | None,
) -> Scene:
    """The scene, with those of the options that were given."""
    noise = scene.noise
    if then is not None:
        kind, levels = kind_and_levels(then)
        if len(levels) > 1:
            raise UserError("--then takes one level.")
        noise = (*noise[:1], Noise(kind, levels[0]))
    return replace(
        scene,
        noise=noise,
        seed=scene.seed if seed is None else seed,
        sensor=sensor or scene.sensor,
        preparation=mode_of(raw, real_light, scene.preparation),
        on_frame=on_frame or scene.on_frame,
    )
