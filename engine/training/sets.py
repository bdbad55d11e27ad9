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
EVERY_KIND = [Span(kind, 0, top) for kind, top in trained_tops().items()]


def train_set(data: Dataset, spans: Sequence[Span], recipe: Recipe, device: str) -> LeNet:
    """A LeNet that is trained in these spans of noise."""
    network = LeNet.random(recipe.seed, device, data.classes)

    def loss(batch: Batch) -> Tensor:
        return cross_entropy(training_logits(network, batch.noisy), batch.labels)

    feed = batches(data, spans, recipe.batch, seeded(recipe.seed, "training"))
    tensors = network.parameters()
    finish(descend(tensors, loss, feed, recipe.steps, recipe.peak_rate, recipe.weight_decay))
    return LeNet.of(rounded(network.tensors), device)
