"""The one pipeline: prepare, inject noise, measure it, choose a setting, run the network."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from engine.common.arrays import Floats, Images, Picture
from engine.common.boxes import Box
from engine.measuring.readings import Readings, Sensor
from engine.networks.network import Network
from engine.noise.injector import Injector, Noise
from engine.preparation.digits.preparations import DigitPreparation
from engine.preparation.frames import Mode, Prepared, within
from engine.switching.methods import Method
from engine.switching.model import Model
from engine.switching.settings import Settings, apply, choose, restore


class Answers(NamedTuple):
    """One method's work on a batch."""

    settings: Settings
    # What its network was given: the noisy images, unless it has a denoiser.
    given: Images
    probabilities: Floats


class Outcome(NamedTuple):
    """A batch's noisy images, their readings, and each method's answers."""

    noisy: Images
    measured: Readings
    # What the methods went by: the same, unless there is a sensor.
    told: Readings
    answers: list[Answers]


@dataclass(frozen=True)
class Framing:
    """How frames become inputs, and on which side of that step the noise goes in."""

    mode: Mode = "auto"
    region: Box | None = None
    on_frame: bool = False
    # The frames come from a camera, so each is much like the one before.
    live: bool = False


class Pipeline:
    """One stream. It starts fresh, and no result depends on how it is cut into batches."""

    def __init__(
        self, model: Model, seed: int = 0, sensor: Sensor | None = None, stills: bool = False
    ) -> None:
        """With `stills`, each image is measured alone."""
        self.model, self._sensor = model, sensor
        self.inject = Injector(seed, model.kinds)
        self._followers: dict[Mode, DigitPreparation] = {}
        self._meter, self._stills = model.meter(stills), stills
        self._networks: dict[Method, dict[str, Network]] = {}

    def prepare(self, frame: Picture, framing: Framing) -> Prepared:
        """The clean network inputs that a frame holds."""
        # In real light, a region that the user drew is the crop itself.
        mode = "raw" if framing.mode == "light" and framing.region else framing.mode
        preparation = self.model.preparation(mode)
        if framing.live and isinstance(preparation, DigitPreparation):
            preparation = self._followers.setdefault(mode, preparation.for_stream())
        return within(framing.region, preparation, frame)

    def expose(
        self, frame: Picture, framing: Framing, noise: Sequence[Noise]
    ) -> tuple[Picture, Prepared]:
        """The frame that was prepared, and its noisy inputs, whichever side the noise is on."""
        if framing.on_frame:
            frame = self.inject(frame[None], noise)[0]
            return frame, self.prepare(frame, framing)
        prepared = self.prepare(frame, framing)
        return frame, prepared._replace(inputs=self.inject(prepared.inputs, noise))

    def read(self, noisy: Images, noise: Sequence[Noise]) -> tuple[Readings, Readings]:
        """What was measured, and what the methods are told. Only a sensor sees `noise`."""
        assert self._meter, "a model without an estimator can only be told the noise"
        measured = self._meter.measure(noisy)
        if self._sensor is None:
            return measured, measured
        told = Readings.told(self._sensor.reports(noise, self.model.kinds), len(noisy))
        anchor = measured.anchor if self.model.calibrator else told.anchor
        return measured, replace(
            told, anchor=anchor, mean=measured.mean, contrast=measured.contrast
        )

    def networks(self, method: Method) -> dict[str, Network]:
        """By set, the networks that answer for a method in this stream."""
        if method not in self._networks:
            sets = self.model.sets_used(method.sets)
            self._networks[method] = {
                name: self.model.sets[name].for_stream(self._stills) for name in sets
            }
        return self._networks[method]

    def answer(
        self, methods: Sequence[Method], noisy: Images, noise: Sequence[Noise] = ()
    ) -> Outcome:
        """Measures noisy images, and gives every method's answers to them."""
        measured, readings = self.read(noisy, noise)
        answers = []
        for method in methods:
            settings, given = (
                choose(self.model, method, readings),
                restore(self.model, method, noisy),
            )
            answers.append(
                Answers(settings, given, apply(self.model, settings, given, self.networks(method)))
            )
        return Outcome(noisy, measured, readings, answers)

    def run(self, methods: Sequence[Method], inputs: Images, noise: Sequence[Noise]) -> Outcome:
        """Injects noise into clean inputs, and answers them with every method."""
        return self.answer(methods, self.inject(inputs, noise), noise)
