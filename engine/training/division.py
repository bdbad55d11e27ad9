"""Divides the noise among `adaptive`'s three sets, by what the generalist finds hard.

The kinds with more than the average error form two groups, by which of them pull the generalist's
filters the same way. Each group gets a set. The third set takes all other kinds, and the mild end
of the hard ones. Within a set, each level is drawn in proportion to its error.
"""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from engine.common.arrays import Floats
from engine.networks.lenet import LeNet
from engine.noise.injector import CLEAN, corrupt, seeded
from engine.noise.kinds import KINDS, NoiseKind
from engine.sources.mnist import Dataset
from engine.training.gradient_pass import training_logits
from engine.training.recipe import Span, cross_entropy, draw, trained_tops

# Saved scenes name these sets. LOW serves clean images, and HIGH heavy Gaussian noise if any does.
ADAPTIVE_SETS = LOW, HIGH, WEATHER = "adaptive-low", "adaptive-high", "adaptive-weather"
# By set, the noise that it is trained in.
Division = dict[str, list[Span]]
_IMAGES = 2000
# Even a level without a single error must be drawn now and then.
_LEAST_ERROR = 0.002


def divide(generalist: LeNet, validation: Dataset, seed: int) -> Division:
    """Each set's noise, for this generalist and its data."""
    rng, data = seeded(seed, "division"), validation[:_IMAGES]
    errors = {kind: _errors(generalist, data, KINDS[kind], rng) for kind in trained_tops()}
    average = np.mean(list(errors.values()))
    # What is hard about a repainted ground is its polarity, which any set's tables mend.
    additive = (kind for kind in errors if not KINDS[kind].needs_foreground)
    ranked = sorted(additive, key=lambda kind: -errors[kind].mean())
    hard = ranked[:2] + [kind for kind in ranked[2:] if errors[kind].mean() > average]

    def spans(kind: str, weights: Floats) -> list[Span]:
        return _level_spans(KINDS[kind], weights, data, rng)

    groups = two_groups(
        {kind: _pull(generalist, data, spans(kind, errors[kind]), rng) for kind in hard}
    )
    # Past the average error, a hard kind fades out of the low set: the other sets are there for it.
    low = errors | {kind: np.minimum(errors[kind], average**2 / errors[kind]) for kind in hard}
    high, weather = (
        {kind: errors[kind] for kind in group}
        for group in sorted(groups, key=lambda group: CLEAN.kind not in group)
    )
    return {
        name: [span for kind, weights in by_kind.items() for span in spans(kind, weights)]
        for name, by_kind in zip(ADAPTIVE_SETS, (low, high, weather), strict=True)
    }


def two_groups(pulls: Mapping[str, Tensor]) -> tuple[list[str], list[str]]:
    """The best split of these directions in two, by the measure of k-means."""

    def agreement(group: Sequence[str]) -> float:
        return len(group) * float(torch.stack([pulls[name] for name in group]).mean(0).norm()) ** 2

    splits = (
        (list(first), [name for name in pulls if name not in first])
        for size in range(1, len(pulls) // 2 + 1)
        for first in combinations(pulls, size)
    )
    return max(splits, key=lambda split: sum(map(agreement, split)))


def _errors(network: LeNet, data: Dataset, kind: NoiseKind, rng: Generator) -> Floats:
    """At each level, the mean probability of a wrong class, which is steadier than a count."""
    answers = (
        network.probabilities(corrupt(data.images, kind.name, level, rng)) for level in kind.levels
    )
    right = np.array([each[np.arange(len(data)), data.labels].mean() for each in answers])
    return np.maximum(1 - right, _LEAST_ERROR)


def _pull(network: LeNet, data: Dataset, spans: Sequence[Span], rng: Generator) -> Tensor:
    """The direction in which this noise would move the network's convolution filters."""
    copy, drawn = LeNet.of(network.tensors, network.device), draw(data, spans, rng)
    filters = [layer.weight.requires_grad_() for layer in (copy.conv1, copy.conv2)]
    gradients = torch.autograd.grad(
        cross_entropy(training_logits(copy, drawn.noisy), drawn.labels), filters
    )
    return torch.cat([torch.nn.functional.normalize(each.flatten(), dim=0) for each in gradients])


def _level_spans(kind: NoiseKind, weights: Floats, data: Dataset, rng: Generator) -> list[Span]:
    """A span about each of the kind's levels, for each polarity that is trained there."""
    spans = []
    for level, weight, signs in zip(kind.levels, weights.tolist(), _polarities(kind, data, rng)):
        reach = kind.top / 20 if 0 < level < kind.top else 0
        low, high = round(level - reach, 6), round(level + reach, 6)
        spans += [Span(kind.name, low, high, weight / len(signs), sign) for sign in signs]
    return spans


def _polarities(kind: NoiseKind, data: Dataset, rng: Generator) -> list[list[int]]:
    """For each level, 1 if the object stays brighter than its ground, and -1 if it turns darker.
    Next to a change there are both, so that validation can place the switch point."""
    if not kind.needs_foreground:
        return [[1]] * len(kind.levels)
    clean = data.images[:200]
    centred = clean - clean.mean()
    signs = [
        1 if (corrupt(clean, kind.name, level, rng) * centred).sum() >= 0 else -1
        for level in kind.levels
    ]
    return [sorted(set(signs[max(row - 1, 0) : row + 2])) for row in range(len(signs))]
