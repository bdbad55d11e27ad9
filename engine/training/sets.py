"""Ordinary parameter sets: what noise each is trained in, and the training."""

from collections.abc import Sequence

from torch import Tensor

from engine.networks.lenet import LeNet
from engine.noise.injector import seeded
from engine.noise.kinds import KINDS
from engine.sources.mnist import Dataset
from engine.training.descent import descend, finish
from engine.training.gradient_pass import training_logits
from engine.training.recipe import (
    Batch,
    Recipe,
    Span,
    batches,
    cross_entropy,
    rounded,
    trained_tops,
)

PAPER_SETS = {
    "zero": Span("gaussian", 0, 0),
    "max": Span("gaussian", 1, 1),
    "mixed": Span("gaussian", 0, 1),
    "dark": Span("background", 0, 0),
    "bright": Span("background", 1, 1),
    "camouflage": Span("background", 0.5, 0.5),
}
SPECIALISTS = {
    f"gaussian-{level}": Span("gaussian", level, level) for level in KINDS["gaussian"].levels[1:-1]
}
# The generalist's noise: every kind over its whole range, and once more over the harder half.
EVERY_KIND = [Span(kind, low, top) for kind, top in trained_tops().items() for low in (0, top / 2)]


def train_set(
    data: Dataset, spans: Sequence[Span], recipe: Recipe, device: str, start: LeNet | None = None
) -> LeNet:
    """A LeNet that is trained in these spans of noise, from random weights or from `start`'s."""
    network = (
        LeNet.of(start.tensors, device)
        if start
        else LeNet.random(recipe.seed, device, data.classes)
    )

    def loss(batch: Batch) -> Tensor:
        return cross_entropy(training_logits(network, batch.noisy), batch.labels)

    rng = seeded(recipe.seed, "further training" if start else "training")
    feed, tensors = batches(data, spans, recipe.batch, rng), network.parameters()
    finish(descend(tensors, loss, feed, recipe.steps, recipe.peak_rate, recipe.weight_decay))
    return LeNet.of(rounded(network.tensors), device)
