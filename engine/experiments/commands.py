"""The command lines that make an experiment again, or open the window as it is."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np

from engine.charts.recipe import Recipe, Word, exactly, options
from engine.common.errors import UserError
from engine.experiments.experiment import Experiment
from engine.figures.request import model_word, sensor_words
from engine.noise.injector import Noise
from engine.preparation.frames import Mode
from engine.scenes.scene import Scene
from engine.storage.loading import model_fingerprint
from engine.switching.methods import PRESETS, Method, method_named
from engine.switching.model import Model
from engine.switching.tables import Depth


def evaluate_words(experiment: Experiment) -> list[Word]:
    """The `evaluate` command that gives the experiment's numbers."""
    methods = list(map(method_word, experiment.methods))
    if all(each in PRESETS for each in methods):
        methods = [",".join(methods)]
    return [
        "evaluate",
        *options(model=model_word(experiment.model), data=experiment.data, limit=experiment.limit),
        *(word for each in methods for word in options(method=each)),
        *options(noise=experiment.kind, levels=experiment.levels, then=_then(experiment.then)),
        *options(seeds=experiment.seeds),
        *sensor_words(experiment.sensor),
        *_framing_words(experiment.preparation, experiment.on_frame),
    ]


def window_recipe(model: Model, scene: Scene) -> Recipe:
    """The recipe of a plot that the window shows in this scene."""
    return Recipe(tuple(_window_words(model, scene)), model_fingerprint(model.location))


def method_word(method: Method) -> str:
    """A preset's code name. Any other method is written out, as a scene's file has it."""
    if method.name in PRESETS:
        return method.name
    fields, usual = asdict(method), asdict(Method(""))
    for edit in fields["edits"]:
        # The networks add them in single precision, which takes half the digits.
        edit["offsets"] = [float(str(np.float32(each))) or 0 for each in edit["offsets"]]
    changed = {name: value for name, value in fields.items() if value != usual[name]}
    return json.dumps(changed, separators=(",", ":"))


def typed_methods(text: str) -> list[Method]:
    """The methods in a `--method` option: code names with commas between, or one written out."""
    if not text.lstrip().startswith("{"):
        return [method_named(name.strip()) for name in text.split(",") if name.strip()]
    from engine.experiments.strict_json import parsed  # pydantic would slow every other start

    try:
        method = parsed(Method, text)
    except ValueError as error:
        raise UserError(f"--method is not a method: {error}.") from error
    if method.layers == Depth.NO_LAYERS:
        raise UserError("A method's layers are 1, for the first alone, or 2, for all.")
    return [method]


def _window_words(model: Model, scene: Scene) -> list[Word]:
    """The options that open the window on this source, noise and method."""
    first, *second = scene.noise
    return [
        *options(tab=scene.tab, model=model_word(model.location)),
        *options(source=Path(scene.source) if scene.is_path else scene.source),
        *options(noise=first.kind, level=None if scene.sweep else first.level),
        *options(then=_then(next(iter(second), None)), seed=scene.seed),
        *options(method=method_word(scene.chosen(model)), baseline=scene.baseline),
        *sensor_words(scene.sensor),
        *_framing_words(scene.preparation, scene.on_frame),
    ]


def _then(noise: Noise | None) -> str | None:
    return noise and f"{noise.kind}={exactly(noise.level)}"


def _framing_words(mode: Mode, on_frame: bool) -> list[Word]:
    return options(raw=mode == "raw", real_light=mode == "light", on_frame=on_frame)
