"""Which images a method gets right in a given noise. Shared work is done once."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.common.arrays import Flags, Images
from engine.common.recent import Recent
from engine.measuring.readings import Readings, Sensor
from engine.noise.conditions import DEVELOPMENT, HELD_OUT
from engine.noise.injector import Injector, Noise, seeded
from engine.pipeline import Pipeline
from engine.scoring.parallel import each_stream
from engine.sources.mnist import Dataset
from engine.switching.methods import Method
from engine.switching.model import Model
from engine.switching.settings import apply, choose, restore

PIXELS_AT_ONCE = 1_500_000
_KEPT_PIXELS = 32_000_000
CONDITIONS = DEVELOPMENT | HELD_OUT


@dataclass(frozen=True)
class Trial:
    """One stream of the whole data set: in injected noise, or in a named condition."""

    noise: tuple[Noise, ...] = ()
    sensor: Sensor | None = None
    condition: str | None = None


class Scorer:
    def __init__(
        self,
        model: Model,
        data: Dataset,
        seed: int = 0,
        sensor: Sensor | None = None,
        pulse: Callable[[], None] = lambda: None,
    ) -> None:
        """`pulse` is called between pieces of work, and may raise to stop it."""
        self.model, self.data, self.seed, self.sensor, self.pulse = model, data, seed, sensor, pulse
        self._by_request: dict[tuple[Model, Method, Trial], Flags] = {}
        self._by_work: dict[tuple[object, ...], Flags] = {}
        self._images = Recent[Images](max(1, min(11, _KEPT_PIXELS // data.images.size)))
        self._readings = Recent[Readings](32)

    def correct(self, method: Method, trial: Trial, model: Model | None = None) -> Flags:
        """`model` puts other parts in place of the scorer's own, for an experiment."""
        request = (model or self.model, method, trial)
        if request not in self._by_request:
            self.pulse()
            self._by_request[request] = self._score(*request)
        return self._by_request[request]

    def curve(self, method: Method, trials: Sequence[Trial], model: Model | None = None) -> Flags:
        curve: Flags = self.curves([method], trials, model)[0]
        return curve

    def curves(
        self, methods: Sequence[Method], trials: Sequence[Trial], model: Model | None = None
    ) -> Flags:
        """(method, trial, image). The methods take a trial together, while its images are kept."""

        def on(trial: Trial) -> list[Flags]:
            return [self.correct(method, trial, model) for method in methods]

        return np.stack(each_stream(self.model, on, trials), axis=1)

    def redrawn(self, draw: int) -> "Scorer":
        """The same images in other noise. Draw 0 is this scorer's own."""
        other = Scorer(self.model, self.data, self.seed + draw, self.sensor, self.pulse)
        return other if draw else self

    def noisy(self, noise: tuple[Noise, ...], condition: str | None) -> Images:
        return self._images.get((noise, condition), partial(self._corrupted, noise, condition))

    def _corrupted(self, noise: tuple[Noise, ...], condition: str | None) -> Images:
        if condition:
            return CONDITIONS[condition](self.data.images, seeded(self.seed, condition))
        return Injector(self.seed)(self.data.images, noise)

    def _read(self, model: Model, trial: Trial) -> Readings:
        noisy = self.noisy(trial.noise, trial.condition)
        return Pipeline(model, self.seed, trial.sensor).read(noisy, trial.noise)[1]

    def _score(self, model: Model, method: Method, trial: Trial) -> Flags:
        # A sensor that is always right costs nothing to ask, and only self-calibration needs more.
        if trial.sensor and not method.calibrate:
            readings = Readings.told(trial.sensor.reports(trial.noise), len(self.data))
        else:
            readings = self._readings.get((model, trial), partial(self._read, model, trial))
        settings = choose(model, method, readings)
        # Two methods often come to the same settings, such as `switch` and `zero+bias`.
        digest = hashlib.sha256(settings.parameter_set.data)
        for values in (settings.scale, *settings.biases.values()):
            digest.update(values.tobytes())
        networks = (
            model.sets[model.set_names[index]] for index in np.unique(settings.parameter_set)
        )
        stream = tuple(noise for noise in trial.noise if noise.changes_pixels), trial.condition
        work = (digest.digest(), *networks, method.denoiser, stream)
        if work not in self._by_work:
            given = restore(model, method, self.noisy(trial.noise, trial.condition))
            self._by_work[work] = apply(model, settings, given).argmax(1) == self.data.labels
        return self._by_work[work]
