"""Scores a tuned model on the pictures that were kept aside."""

from engine.common.arrays import Images
from engine.common.progress import Progress
from engine.noise.injector import Noise
from engine.scoring.evaluation import Result, evaluate
from engine.sources.mnist import Dataset
from engine.switching.methods import method_named
from engine.switching.model import Model


def before_and_after(model: Model, aside: Images, seed: int, progress: Progress) -> list[Result]:
    """How often the untouched and the tuned model give the untouched model's clean answer: on
    clean pictures, and in each kind at its highest level."""
    data = Dataset(aside, model.sets["zero"].probabilities(aside).argmax(1))
    noises = [Noise(next(iter(model.ranges)), 0.0), *(Noise(*top) for top in model.ranges.items())]
    methods = [method_named(name) for name in ("zero", model.default_method)]
    return evaluate(model, data, methods, [(noise,) for noise in noises], seed, progress=progress)
