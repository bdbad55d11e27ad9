"""Lets the optimiser move the thresholds in the sample's noise."""

from collections.abc import Iterator

import torch

from engine.common.arrays import Images, Ints
from engine.common.errors import UserError
from engine.noise.injector import Injector, seeded
from engine.switching.settings import restore
from engine.thresholds.edits import Edits, with_set
from engine.thresholds.noisy_sample import NoisySample
from engine.thresholds.samples import with_truth
from engine.training.light_descent import descend_lightly
from engine.training.tuning import bias_loss

TUNING_STEPS = 120
NO_PRACTICE = (
    "Tuning needs other pictures than the one that is scored. Open a folder, a video or a camera."
)


def tune_here(sample: NoisySample, edits: Edits) -> Iterator[Edits]:
    """The edits after each step of gradient descent on the practice pictures."""
    if not len(sample.samples.practice):
        raise UserError(NO_PRACTICE)
    network, layers = sample.network, sample.method.layers.of(sample.network.biases)
    biases = {
        name: torch.tensor(values, dtype=torch.float32, device=network.device)
        for name, values in sample.edited_biases(edits).items()
    }
    size, rate = (128, 0.05) if network.abilities.quick else (4, 0.003)
    loss, moving = bias_loss(network, biases, sample.scale), [biases[name] for name in layers]
    for _ in descend_lightly(moving, loss, _batches(sample, size), TUNING_STEPS, rate):
        offsets = {name: biases[name].numpy(force=True) - sample.biases[name] for name in layers}
        yield with_set(edits, sample.set_name, offsets)


def _batches(sample: NoisySample, size: int) -> Iterator[tuple[Images, Ints]]:
    model, scene = sample.model, sample.scene
    practice = with_truth(model, sample.method, sample.samples.practice)
    rng, inject = seeded(scene.seed, "tune here"), Injector(scene.seed + 1, model.kinds)
    while True:
        batch = practice[rng.integers(len(practice), size=size)]
        yield restore(model, sample.method, inject(batch.images, scene.noise)), batch.labels
