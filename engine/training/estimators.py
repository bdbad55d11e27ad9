"""Trains the noise estimator."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from engine.common.arrays import Images, Ints
from engine.measuring.estimator import Estimator
from engine.measuring.features import describe
from engine.measuring.meter import WINDOW
from engine.networks.perceptron import Perceptron
from engine.noise.injector import CLEAN, corrupt, seeded
from engine.noise.kinds import KINDS, Kinds, NoiseKind
from engine.sources.mnist import Dataset
from engine.training.descent import descend, finish
from engine.training.recipe import Recipe, Span, draw

WIDTHS = (96, 64)
BATCH = 512
HARDENED_SHARE = 0.15
_PIXELS_AT_ONCE = 4_000_000
# A threshold this many standard errors away is crossed by chance about once in 2,000 windows.
SLACK_ERRORS = 3.3


def covered_spans(tops: Mapping[str, float], kinds: Kinds = KINDS) -> list[Span]:
    """Every kind's range. Levels drawn from a range never hit its ends, so those are added."""
    spans = [Span(CLEAN.kind if CLEAN.kind in tops else next(iter(tops)), 0, 0, 0.4)]
    for kind, top in tops.items():
        spans += [Span(kind, 0, top, 2 if kind == CLEAN.kind else 1), Span(kind, top, top, 0.1)]
        if kinds[kind].needs_foreground:
            spans.append(Span(kind, 0, 0, 0.1))
    return spans


def random_rows(count: int, seed: int) -> Iterator[Ints]:
    """Endless batches of row numbers below `count`."""
    rng = seeded(seed, "rows")
    while True:
        yield rng.integers(count, size=BATCH)


def some_hardened(data: Dataset, rng: Generator) -> Dataset:
    """The data, with a share of it redrawn in pure white with sharper edges, as binarised scans and
    drawing programs have it. In MNIST itself, only noise takes a stroke to exactly 255."""
    rows = np.flatnonzero(rng.random(len(data)) < HARDENED_SHARE)
    edge = rng.uniform(1, 220, (len(rows), 1, 1))
    softness = np.where(rng.random(edge.shape) < 0.5, 1e-3, rng.uniform(0, 250 - edge))
    images = data.images.copy()
    images[rows] = np.rint(255 * ((images[rows] - edge) / softness).clip(0, 1))
    return Dataset(images, data.labels)


def train_estimator(
    data: Dataset, tops: Mapping[str, float], recipe: Recipe, count: int, kinds: Kinds = KINDS
) -> Estimator:
    """An estimator of the kinds in `tops`, up to their levels there, from `count` noisy images."""
    rng = seeded(recipe.seed, "estimator")
    names, spans = tuple(tops), covered_spans(tops, kinds)
    at_once = max(1, _PIXELS_AT_ONCE // data.images[0].size)
    parts = []
    for chosen in np.array_split(rng.integers(len(data), size=count), -(-count // at_once)):
        drawn = draw(some_hardened(data[chosen], rng), spans, rng, kinds)
        parts.append(
            (describe(drawn.noisy).values, *map(torch.from_numpy, (drawn.span, drawn.level)))
        )
    features, span, level = map(torch.cat, zip(*parts))
    kind = torch.tensor([names.index(span.kind) for span in spans])[span]
    share = level / torch.tensor(list(tops.values()))[kind]
    network = Perceptron.random(features, [*WIDTHS, 2 * len(names)], recipe.seed)

    def loss(rows: Ints) -> Tensor:
        scores, shares = network(features[rows]).chunk(2, dim=1)
        error = shares.gather(1, kind[rows, None])[:, 0] - share[rows]
        # Readings are clamped, so overshooting an end of the range costs nothing.
        past_end = (share[rows] == 0) & (error < 0) | (share[rows] == 1) & (error > 0)
        return functional.cross_entropy(scores, kind[rows]) + 5 * (error.abs() * ~past_end).mean()

    rows = random_rows(len(features), recipe.seed)
    finish(
        descend(network.parameters(), loss, rows, recipe.share(4), 4e-3, recipe.weight_decay / 20)
    )
    raw = Estimator(network, names, tuple(tops.values()), ())
    sample = data.images[: min(at_once, 1000)]
    return replace(
        raw, slack=tuple(_slack(raw, sample, kinds[name], recipe.seed) for name in names)
    )


def _slack(estimator: Estimator, images: Images, kind: NoiseKind, seed: int) -> float:
    rng, column = seeded(seed, "slack"), estimator.kinds.index(kind.name)
    spreads = [
        estimator(describe(corrupt(images, kind.name, level, rng, {kind.name: kind})).values)[1][
            :, column
        ].std()
        for level in np.linspace(0.1, 1, 10) * estimator.tops[column]
    ]
    return round(float(SLACK_ERRORS * max(spreads) / np.sqrt(WINDOW)), 4)
