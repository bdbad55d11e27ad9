"""Which images a method gets right in a given noise. Every score of a data set comes from here."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.common.arrays import Flags
from engine.measuring.readings import Readings, Sensor
from engine.noise.conditions import CONDITIONS
from engine.noise.injector import Noise, seeded
from engine.pipeline import Pipeline
from engine.scoring.examples import Batch, Examples, Frames
from engine.scoring.parallel import each_stream
from engine.scoring.score import Score, is_right
from engine.sources.mnist import Dataset
from engine.switching.methods import Method
from engine.switching.model import Model
from engine.switching.settings import Settings, apply, choose, restore

PIXELS_AT_ONCE = 8_000_000


@dataclass(frozen=True)
class Trial:
    """One stream of the whole data set: in injected noise, or in a named condition."""

    noise: tuple[Noise, ...] = ()
    sensor: Sensor | None = None
    condition: str | None = None


class Scorer:
    """Scores methods on one set of images. It keeps its results, so shared work is done once."""

    def __init__(
        self,
        model: Model,
        data: Dataset | Examples,
        seed: int = 0,
        sensor: Sensor | None = None,
        pulse: Callable[[], None] = lambda: None,
    ) -> None:
        """`pulse` is called between pieces of work, and may raise to stop it."""
        self.model, self.seed, self.sensor, self.pulse = model, seed, sensor, pulse
        self.examples = Examples(model, data) if isinstance(data, Dataset) else data
        # For each trial that has run, the number of images in which no digit was found.
        self.not_found: dict[Trial, int] = {}
        self._by_request: dict[tuple[Model, Method, Trial], Flags] = {}
        self._by_work: dict[tuple[object, ...], Flags] = {}

    def score(self, method: Method, trial: Trial) -> Score:
        """One method's score in one trial."""
        return Score.of(self.correct(method, trial), self.not_found[trial])

    def correct(self, method: Method, trial: Trial, model: Model | None = None) -> Flags:
        """Which images are right. `model` stands in for the scorer's own, in an experiment."""
        right: Flags = self.curve(method, [trial], model)[0]
        return right

    def curve(self, method: Method, trials: Sequence[Trial], model: Model | None = None) -> Flags:
        """Which images are right, as (trial, image)."""
        right: Flags = self.curves([method], trials, model)[0]
        return right

    def curves(
        self, methods: Sequence[Method], trials: Sequence[Trial], model: Model | None = None
    ) -> Flags:
        """Which images are right, as (method, trial, image). All see the same noisy images."""
        model = model or self.model
        for _ in self.steps(methods, trials, model):
            pass
        return np.array(
            [[self._by_request[model, method, trial] for trial in trials] for method in methods]
        )

    def steps(
        self,
        methods: Sequence[Method],
        trials: Sequence[Trial],
        model: Model | None = None,
        pixels: int = PIXELS_AT_ONCE,
    ) -> Iterator[int]:
        """Does the work of `curves` in batches of about `pixels`, and yields each one's size."""
        model = model or self.model
        streams = [
            _Stream(model, self.seed, trial, wanted)
            for trial in dict.fromkeys(trials)
            if (
                wanted := [each for each in methods if (model, each, trial) not in self._by_request]
            )
        ]
        if not streams:
            return
        for batch in self.examples.batches(pixels):
            each_stream(model, partial(self._mark, batch), streams)
            yield len(batch.labels)
        for stream in streams:
            self.not_found[stream.trial] = stream.not_found
            for method, parts in stream.right.items():
                self._by_request[model, method, stream.trial] = np.concatenate(parts)

    def redrawn(self, draw: int) -> Scorer:
        """A scorer of the same images in other noise. Draw 0 is this scorer itself."""
        other = Scorer(self.model, self.examples, self.seed + draw, self.sensor, self.pulse)
        return other if draw else self

    def _mark(self, clean: Batch | Frames, stream: _Stream) -> None:
        self.pulse()
        model, batch = stream.pipeline.model, stream.in_noise(clean)
        readings = stream.read(batch) if batch.found.any() else None
        noisy = hashlib.sha256(np.ascontiguousarray(batch.inputs).data)
        noisy.update(batch.labels[batch.found].tobytes())
        for method, parts in stream.right.items():
            parts.append(np.zeros(len(batch.labels), bool))
            if readings is None:
                continue
            self.pulse()
            settings = choose(model, method, readings)
            # Two methods often come to the same settings, such as `switch` and `zero+bias`.
            networks = stream.pipeline.networks(method)
            used = [networks[model.set_names[index]] for index in np.unique(settings.parameter_set)]
            work = noisy.digest(), method.denoiser, _digest(settings), *used
            # A network that remembers must see every batch, even one that repeats.
            if work not in self._by_work or any(each not in model.sets.values() for each in used):
                given = restore(model, method, batch.inputs)
                probabilities = apply(model, settings, given, networks)
                self._by_work[work] = is_right(probabilities, batch.labels[batch.found])
            parts[-1][batch.found] = self._by_work[work]


class _Stream:
    """One trial under way."""

    def __init__(self, model: Model, seed: int, trial: Trial, methods: Sequence[Method]) -> None:
        self.trial, self.pipeline = trial, Pipeline(model, seed, trial.sensor)
        self.right: dict[Method, list[Flags]] = {method: [] for method in methods}
        self.not_found = 0
        self._rng = seeded(seed, trial.condition or "")

    def in_noise(self, clean: Batch | Frames) -> Batch:
        batch = clean.in_noise(self.pipeline, self.trial.noise)
        self.not_found += int((~batch.found).sum())
        if self.trial.condition and batch.found.any():
            return batch._replace(inputs=CONDITIONS[self.trial.condition](batch.inputs, self._rng))
        return batch

    def read(self, batch: Batch) -> Readings:
        noise, sensor = self.trial.noise, self.trial.sensor
        # With a sensor, only self-calibration needs anything measured.
        if sensor and not any(method.calibrate for method in self.right):
            return Readings.told(
                sensor.reports(noise, self.pipeline.model.kinds), len(batch.inputs)
            )
        return self.pipeline.read(batch.inputs, noise)[1]


def _digest(settings: Settings) -> bytes:
    digest = hashlib.sha256(settings.parameter_set.data)
    for values in (settings.scale, *settings.biases.values()):
        digest.update(values.tobytes())
    return digest.digest()
