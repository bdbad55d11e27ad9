"""The one recipe that trains every network, and the noisy batches that it feeds on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from engine.common.arrays import Floats, Images, Ints
from engine.networks.tensors import sent
from engine.noise.injector import corrupt
from engine.noise.kinds import KINDS, Kinds
from engine.sources.mnist import Dataset


@dataclass(frozen=True)
class Recipe:
    """How long and how fast a network is trained."""

    steps: int = 8000
    batch: int = 128
    peak_rate: float = 3e-3
    weight_decay: float = 0.2
    seed: int = 0

    def share(self, fraction: float) -> int:
        """Steps for a side job, so that a short run is short throughout."""
        return max(2, round(self.steps * fraction))

    def further(self, sets: int = 1) -> Recipe:
        """The recipe that goes on from the generalist, for as long as `sets` of `adaptive`'s."""
        return replace(self, steps=sets * self.share(1 / 2), peak_rate=self.peak_rate / 2)


class Span(NamedTuple):
    """A range of one noise kind, and how much of the training data it gets."""

    kind: str
    low: float
    high: float
    weight: float = 1.0
    polarity: int = 1


class Batch(NamedTuple):
    """Training images, with the span and the level of each one's noise."""

    noisy: Images
    clean: Images
    labels: Ints
    span: Ints
    level: Floats


def trained_tops() -> dict[str, float]:
    """The kinds that `train` prepares a model for, each with its highest level."""
    return {name: kind.top for name, kind in KINDS.items() if not kind.for_photos}


def draw(data: Dataset, spans: Sequence[Span], rng: Generator, kinds: Kinds = KINDS) -> Batch:
    """Gives every image of `data` a span, a level within it, and fresh noise."""
    names, lows, highs, weights, _ = map(np.array, zip(*spans))
    chosen = rng.choice(len(spans), len(data), p=weights / weights.sum())
    level = rng.uniform(lows[chosen], highs[chosen]).astype(np.float32)
    noisy = np.empty_like(data.images)
    for kind in dict.fromkeys(span.kind for span in spans):
        rows = np.flatnonzero((names == kind)[chosen])
        noisy[rows] = corrupt(data.images[rows], kind, level[rows], rng, kinds)
    return Batch(noisy, data.images, data.labels, chosen, level)


def batches(
    data: Dataset, spans: Sequence[Span], size: int, rng: Generator, kinds: Kinds = KINDS
) -> Iterator[Batch]:
    """Endless shuffled batches. Noise is drawn for many at a time, which is cheaper."""
    size = min(size, len(data))
    while True:
        order = rng.permutation(len(data))
        for start in range(0, len(data), 16 * size):
            drawn = draw(data[order[start : start + 16 * size]], spans, rng, kinds)
            for first in range(0, len(drawn.labels) - size + 1, size):
                yield Batch._make(field[first : first + size] for field in drawn)


def cross_entropy(logits: Tensor, labels: Ints) -> Tensor:
    """The mean loss of some logits, against their labels."""
    return torch.nn.functional.cross_entropy(logits, sent(torch.from_numpy(labels), logits.device))


def rounded(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    """The tensors as float16. Networks ship so, and are tuned and scored on the rounded values."""
    return {name: tensor.detach().half() for name, tensor in tensors.items()}
