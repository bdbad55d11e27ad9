"""Keeps the Thresholds tab up to date, redoing only what a change touches."""

from collections.abc import Iterator
from dataclasses import replace

from engine.common.progress import Wait
from engine.common.recent import Recent
from engine.live.session import Session
from engine.live.sweep import Sweep
from engine.scenes.scene import Scene
from engine.thresholds.inspection import Inspection
from engine.thresholds.noisy_sample import NoisySample
from engine.thresholds.opening import lesson
from engine.thresholds.reversal import clearest_when_reversed
from engine.thresholds.samples import Samples, frame_samples, own_samples
from engine.thresholds.snapshot import Focus, ThresholdsSnapshot
from engine.thresholds.tune_here import tune_here

SWEEP_SECONDS = 0.4
# The score curve waits this long for the hand to rest, or it would hold up a drag's next step.
_SETTLE_SECONDS = 0.12


class ThresholdsSession:
    """The tab's work for one model."""

    def __init__(self, session: Session) -> None:
        self._session, self._model = session, session.model
        self._samples = Recent[Samples](1)
        self._inspection: tuple[object, Inspection] | None = None

    def stream(
        self, scene: Scene, focus: Focus, moving: bool, steps: int = 0
    ) -> Iterator[ThresholdsSnapshot | Wait]:
        """The view at once, and then with its score curve; or, if `moving`, level after level of
        a sweep. A scene that names no neuron becomes the lesson, which the views then carry."""
        if scene.neuron is None:
            scene = self._lesson(scene, focus)
        sweep = Sweep(self._model, scene)
        yield self._inspect(scene, focus).view(scene, focus)
        while moving and scene.sweep:
            yield Wait(SWEEP_SECONDS)
            scene = scene.at_level(sweep.advance())
            yield self._inspect(scene, focus).view(scene, focus)
        yield Wait(_SETTLE_SECONDS)
        tried = False
        for _ in self._inspect(scene, focus).try_thresholds(scene):
            tried = True
            yield Wait(0)
        if tried:
            yield self._inspect(scene, focus).view(scene, focus)
        yield from (Wait(0) for _ in self._inspect(scene, focus).prepare_blends(scene))

    def tune(self, scene: Scene, focus: Focus) -> Iterator[ThresholdsSnapshot | Wait]:
        """Views of the scene while the optimiser moves its thresholds."""
        inspection, model = self._inspect(scene, focus), self._model
        every = 4 if model.abilities.quick else 12
        for step, edits in enumerate(tune_here(inspection.sample, scene.chosen(model).edits), 1):
            yield (
                Wait(0) if step % every else inspection.view(scene.with_edits(model, edits), focus)
            )

    def _lesson(self, scene: Scene, focus: Focus) -> Scene:
        model, samples = self._model, self._samples_for(scene, focus)
        scene = lesson(model, scene, samples)
        if focus.page == "reversal" and model.abilities.reversible:
            return replace(scene, layer=0, neuron=clearest_when_reversed(model, scene, samples))
        neuron = self._inspect(scene, focus).board.chosen(scene.layer, None)
        return replace(scene, layer=neuron.layer.number, neuron=neuron.number)

    def _source_of(self, scene: Scene, focus: Focus) -> object:
        if self._model.samples:
            return None
        return scene.source, scene.framing, scene.strokes, scene.pasted, focus.takes

    def _samples_for(self, scene: Scene, focus: Focus) -> Samples:
        def take() -> Samples:
            if self._model.samples:
                return own_samples(self._model.samples("validation"))
            return frame_samples(self._model, self._session.feed_for(scene), scene.framing)

        return self._samples.get(self._source_of(scene, focus), take)

    def _inspect(self, scene: Scene, focus: Focus) -> Inspection:
        method = replace(scene.chosen(self._model), edits=())
        source = self._source_of(scene, focus)
        key = source, scene.noise, scene.seed, scene.sensor, scene.baseline, method
        if self._inspection is None or self._inspection[0] != key:
            self._inspection = None  # frees the old sample before the new one is made
            sample = NoisySample(self._model, scene, self._samples_for(scene, focus))
            self._inspection = key, Inspection(sample)
        return self._inspection[1]
