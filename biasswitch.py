"""BiasSwitch for any `torch.nn.Module` that classifies images. See docs/own-models.md."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from torch import nn

from engine.common.arrays import Floats, Picture
from engine.common.errors import UserError
from engine.measuring.readings import Sensor
from engine.noise.injector import Noise
from engine.pipeline import Framing, Pipeline
from engine.scenes.scene import fresh_scene
from engine.switching.methods import method_named
from engine.switching.model import Model
from engine.training.own_module import eight_bit, load_tuned, save_tuned, tune_module, wrap
from engine.training.pretrained import PHOTO_LEVELS, Tuning

__all__ = ["Switched", "UserError", "load", "tune"]


class Switched:
    """A frozen copy of a module, with its bias tables. Made by `tune` or `load`."""

    def __init__(self, model: Model) -> None:
        self._model = model

    def __call__(
        self, pictures: Sequence[Picture], level: float | None = None, noise: str = "gaussian"
    ) -> Floats:
        """Class probabilities for 8-bit RGB or grey pictures. With no `level`, it is measured."""
        told = () if level is None else (Noise(noise, level),)
        self._model.check_noise(told)
        pipeline = Pipeline(self._model, sensor=Sensor() if told else None, stills=True)
        inputs = [pipeline.prepare(eight_bit(picture), Framing()).inputs for picture in pictures]
        if not inputs:
            return np.zeros((0, len(self._model.labels)), np.float32)
        return (
            pipeline.answer([method_named("zero+bias")], np.concatenate(inputs), told)
            .answers[0]
            .probabilities
        )

    def save(self, folder: str | Path) -> None:
        """Writes the tables, and not the module's weights."""
        save_tuned(self._model, Path(folder))

    def show(self, source: str = "camera") -> None:
        """Opens the window, and returns when it closes."""
        from gui.launch import run_window

        run_window(self._model, replace(fresh_scene(self._model), source=source))


def tune(
    module: nn.Module,
    pictures: str | Path | Sequence[Picture],
    *,
    size: int = 224,
    mean: Sequence[float] = (0.485, 0.456, 0.406),
    std: Sequence[float] = (0.229, 0.224, 0.225),
    labels: Sequence[str] = (),
    noises: Sequence[str] = tuple(PHOTO_LEVELS),
    steps: int = Tuning.steps,
    seed: int = 0,
    device: str = "cpu",
) -> Switched:
    """Tunes tables for `module` on a folder, or a list, of clean pictures. It needs no labels."""
    model = wrap(module, size, mean, std, labels, device)
    source = (
        Path(pictures)
        if isinstance(pictures, str | Path)
        else [eight_bit(each) for each in pictures]
    )
    return Switched(tune_module(model, source, noises, Tuning(steps=steps, seed=seed)))


def load(module: nn.Module, folder: str | Path, *, device: str = "cpu") -> Switched:
    """Refuses tables that were tuned for other weights."""
    return Switched(load_tuned(module, Path(folder), device))
