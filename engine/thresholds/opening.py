"""The scene that the Thresholds tab opens on, where the user has chosen none."""

from dataclasses import replace

from engine.pipeline import Pipeline
from engine.scenes.scene import Scene
from engine.scoring.score import is_right
from engine.switching.methods import Method
from engine.switching.model import Model
from engine.thresholds.samples import Samples, with_truth

# A network is hurt enough to learn from when it gets no more than this share right.
_HURT = 0.6


def lesson(model: Model, scene: Scene, samples: Samples) -> Scene:
    """A still level, and a network that it hurts. A level or method that was chosen stays."""
    kind = scene.noise[0].kind
    method = scene.method or _unswitched(model, kind)
    still = replace(scene, method=method, sweep=False)
    if not scene.sweep and any(noise.changes_pixels for noise in scene.noise):
        return still
    few = with_truth(model, method, samples.scored[:200])
    for level in model.levels(kind, 6)[1:]:
        still = still.at_level(level)
        pipeline = Pipeline(model, scene.seed, scene.sensor)
        answers = pipeline.run([method], few.images, still.noise).answers[0]
        if is_right(answers.probabilities, few.labels).mean() <= _HURT:
            break
    return still


def after_visit(model: Model, arrival: Scene, opened: Scene, now: Scene) -> Scene:
    """The scene to leave the tab with. If the lesson's noise and method are as they `opened`,
    those of the `arrival` come back, so that a look at the tab changes no other."""
    same = (now.noise, now.sweep, now.chosen(model)) == (opened.noise, False, opened.chosen(model))
    if not same or replace(arrival, layer=opened.layer, neuron=opened.neuron) == opened:
        return now
    fields = "noise", "sweep", "method", "layer", "neuron"
    return replace(now, **{name: getattr(arrival, name) for name in fields})


def _unswitched(model: Model, kind: str) -> Method:
    """The plainest network that has a table for this noise, with its biases not yet switched."""
    default = Scene().chosen(model).sets
    plain = "zero" in model.sets and kind in model.tables_of("zero").kinds
    return Method("zero" if plain else default)
