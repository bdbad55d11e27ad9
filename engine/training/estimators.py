"""Trains the noise estimator."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from engine.arrays import Images, Ints
from engine.estimator import Estimator
from engine.features import describe
from engine.meter import WINDOW
from engine.mnist import Dataset
from engine.noise import CLEAN, corrupt, seeded
from engine.noise_kinds import KINDS
from engine.perceptron import Perceptron
from engine.training.recipe import Recipe, Span, descend, draw, finish

WIDTHS = (96, 64)
BATCH = 512
# A threshold this many standard errors away is crossed by chance about once in 2,000 windows.
SLACK_ERRORS = 3.3


def covered_spans(kinds: Sequence[str]) -> list[Span]:
    """Every kind's range. Levels drawn from a range never hit its ends, so those are added."""
    spans = [Span(CLEAN.kind, 0, 0, 0.4)]
    for kind in (KINDS[name] for name in kinds):
        spans.append(Span(kind.name, 0, kind.top, 2 if kind.name == CLEAN.kind else 1))
        spans.append(Span(kind.name, kind.top, kind.top, 0.1))
        if kind.needs_foreground:
            spans.append(Span(kind.name, 0, 0, 0.1))
    return spans


def random_rows(count: int, seed: int) -> Iterator[Ints]:
    rng = seeded(seed, "rows")
    while True:
        yield rng.integers(count, size=BATCH)


def train_estimator(data: Dataset, kinds: Sequence[str], recipe: Recipe) -> Estimator:
    rng = seeded(recipe.seed, "estimator")
    spans = covered_spans(kinds)
    drawn = draw(data[rng.integers(len(data), size=recipe.share(60))], spans, rng)
    features = describe(drawn.noisy).values
    kind = torch.tensor([kinds.index(span.kind) for span in spans])[drawn.span]
    share = torch.from_numpy(drawn.level) / torch.tensor([KINDS[name].top for name in kinds])[kind]
    network = Perceptron.random(features, [*WIDTHS, 2 * len(kinds)], recipe.seed)

    def loss(rows: Ints) -> Tensor:
        scores, shares = network(features[rows]).chunk(2, dim=1)
        error = shares.gather(1, kind[rows, None])[:, 0] - share[rows]
        # Readings are clamped, so overshooting an end of the range costs nothing.
        past_end = (share[rows] == 0) & (error < 0) | (share[rows] == 1) & (error > 0)
        return functional.cross_entropy(scores, kind[rows]) + 5 * (error.abs() * ~past_end).mean()

    rows = random_rows(len(features), recipe.seed)
    finish(descend(network.parameters, loss, rows, recipe.share(4), 4e-3, 0.01))
    raw = Estimator(network, tuple(kinds), ())
    slack = tuple(_slack(raw, data.images[:1000], kind, recipe.seed) for kind in kinds)
    return Estimator(network, tuple(kinds), slack)


def _slack(estimator: Estimator, images: Images, kind: str, seed: int) -> float:
    rng, column = seeded(seed, "slack"), estimator.kinds.index(kind)
    spreads = [
        estimator(describe(corrupt(images, kind, level, rng)).values)[1][:, column].std()
        for level in KINDS[kind].levels[1:]
    ]
    return round(float(SLACK_ERRORS * max(spreads) / np.sqrt(WINDOW)), 4)
