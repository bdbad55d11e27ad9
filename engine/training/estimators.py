"""Trains the noise estimator."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from engine.common.arrays import Images, Ints
from engine.measuring.estimator import Estimator
from engine.measuring.features import describe
from engine.measuring.meter import WINDOW
from engine.networks.perceptron import Perceptron
from engine.noise.injector import CLEAN, corrupt, seeded
from engine.noise.kinds import KINDS
from engine.sources.mnist import Dataset
from engine.training.descent import descend, finish
from engine.training.recipe import Recipe, Span, draw

WIDTHS = (96, 64)
BATCH = 512
_PIXELS_AT_ONCE = 4_000_000
# A threshold this many standard errors away is crossed by chance about once in 2,000 windows.
SLACK_ERRORS = 3.3


def covered_spans(tops: Mapping[str, float]) -> list[Span]:
    """Every kind's range. Levels drawn from a range never hit its ends, so those are added."""
    spans = [Span(CLEAN.kind if CLEAN.kind in tops else next(iter(tops)), 0, 0, 0.4)]
    for kind, top in tops.items():
        spans += [Span(kind, 0, top, 2 if kind == CLEAN.kind else 1), Span(kind, top, top, 0.1)]
        if KINDS[kind].needs_foreground:
            spans.append(Span(kind, 0, 0, 0.1))
    return spans


def random_rows(count: int, seed: int) -> Iterator[Ints]:
    rng = seeded(seed, "rows")
    while True:
        yield rng.integers(count, size=BATCH)


def train_estimator(
    data: Dataset, tops: Mapping[str, float], recipe: Recipe, count: int
) -> Estimator:
    """`tops` has each kind's highest level, and `count` is how many noisy images to learn from."""
    rng = seeded(recipe.seed, "estimator")
    kinds, spans = tuple(tops), covered_spans(tops)
    at_once = max(1, _PIXELS_AT_ONCE // data.images[0].size)
    parts = []
    for chosen in np.array_split(rng.integers(len(data), size=count), -(-count // at_once)):
        drawn = draw(data[chosen], spans, rng)
        parts.append(
            (describe(drawn.noisy).values, *map(torch.from_numpy, (drawn.span, drawn.level)))
        )
    features, span, level = map(torch.cat, zip(*parts))
    kind = torch.tensor([kinds.index(span.kind) for span in spans])[span]
    share = level / torch.tensor(list(tops.values()))[kind]
    network = Perceptron.random(features, [*WIDTHS, 2 * len(kinds)], recipe.seed)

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
    raw = Estimator(network, kinds, tuple(tops.values()), ())
    sample = data.images[: min(at_once, 1000)]
    return replace(raw, slack=tuple(_slack(raw, sample, kind, recipe.seed) for kind in kinds))


def _slack(estimator: Estimator, images: Images, kind: str, seed: int) -> float:
    rng, column = seeded(seed, "slack"), estimator.kinds.index(kind)
    spreads = [
        estimator(describe(corrupt(images, kind, level, rng)).values)[1][:, column].std()
        for level in np.linspace(0.1, 1, 10) * estimator.tops[column]
    ]
    return round(float(SLACK_ERRORS * max(spreads) / np.sqrt(WINDOW)), 4)
