"""BiasSwitch for any `torch.nn.Module` that classifies images. See docs/own-models.md."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import nn

from engine.common.arrays import Floats, Picture
from engine.common.errors import UserError
from engine.common.progress import SILENT
from engine.export.standalone import Standalone
from engine.measuring.readings import Sensor
from engine.noise.injector import Noise
from engine.pipeline import Framing, Pipeline
from engine.rescue.extraction import extract
from engine.rescue.footage import read_footage
from engine.rescue.job import RECORDED, with_camera
from engine.scenes.scene import fresh_scene
from engine.switching.methods import method_named
from engine.switching.model import Model
from engine.training.frozen import own_module
from engine.training.frozen.tuning import Tuning

__all__ = ["Switched", "UserError", "load", "tune"]


class Switched:
    """A frozen copy of a module, with its front and bias tables. Made by `tune` or `load`."""

    def __init__(self, model: Model) -> None:
        self._model = model

    def __call__(
        self,
        pictures: Sequence[Picture] | Picture,
        level: float | None = None,
        noise: str = "gaussian",
        *,
        method: str | None = None,
    ) -> Floats:
        """A row of class probabilities for each 8-bit RGB or grey picture, or for one alone.

        With no `level`, the noise is measured. With no `method`, the model's best answers.
        """
        model, chosen = self._model, method_named(method or self._model.default_method)
        told = () if level is None else (Noise(noise, level),)
        model.check(chosen)
        model.check_noise(told)
        if told and model.lacks_table(chosen, told[0]):
            raise UserError(
                f"There is no table for {noise} noise, only for: {', '.join(model.ranges)}."
            )
        pipeline = Pipeline(model, sensor=Sensor() if told else None, stills=True)
        inputs = [
            pipeline.prepare(each, Framing()).inputs for each in own_module.as_pictures(pictures)
        ]
        if not inputs:
            return np.zeros((0, len(model.labels)), np.float32)
        return pipeline.answer([chosen], np.concatenate(inputs), told).answers[0].probabilities

    def save(self, folder: str | Path) -> None:
        """Writes the front and the tables, and not the module's weights."""
        own_module.save_tuned(self._model, Path(folder))

    def module(self, method: str | None = None) -> nn.Module:
        """A plain module that measures, switches and classifies. It takes uint8 images as (count,
        height, width, channels), at the network's size, and gives probabilities and levels."""
        return Standalone(self._model, method_named(method or self._model.default_method))

    def export(self, path: str | Path, method: str | None = None) -> None:
        """Writes the same as one ONNX file, which is checked before it is kept."""
        from engine.export.onnx_file import export_onnx

        export_onnx(self._model, method_named(method or self._model.default_method), Path(path))

    def show(self, source: str = "camera") -> None:
        """Opens the window, and returns when it closes."""
        from gui.launch import run_window

        run_window(self._model, replace(fresh_scene(self._model), source=source))


def tune(
    module: nn.Module,
    pictures: str | Path | Sequence[Picture],
    *,
    size: int | tuple[int, int] = 224,
    mean: ArrayLike = own_module.IMAGENET_MEAN,
    std: ArrayLike = own_module.IMAGENET_STD,
    labels: Sequence[str] = (),
    noises: Sequence[str] = Tuning.kinds,
    steps: int = Tuning.steps,
    seed: int = 0,
    device: str = "cpu",
    recording: str | Path | None = None,
) -> Switched:
    """Tunes `module` for noise, on a folder or a list of clean pictures. It needs no labels.

    With a `recording`, as `tune --recording` takes it, most of the work goes to that noise.
    """
    model = own_module.wrap(module, size, mean, std, labels, device)
    kinds = tuple(dict.fromkeys([noises] if isinstance(noises, str) else noises))
    tuning = Tuning(kinds, steps, seed)
    tuning.check(model)
    with torch.inference_mode(False), torch.enable_grad():  # the caller may have turned them off
        if recording is None:
            return Switched(own_module.tune_module(model, pictures, tuning))
        noise = extract(read_footage(model, Path(recording), SILENT), seed, SILENT)
        clean = own_module.pictures_for(model, pictures)
        return Switched(with_camera(model, RECORDED, noise, clean, tuning, SILENT))


def load(module: nn.Module, folder: str | Path, *, device: str = "cpu") -> Switched:
    """`module`, with what `Switched.save` wrote. Tables for other weights are refused."""
    return Switched(own_module.load_tuned(module, Path(folder), device))
