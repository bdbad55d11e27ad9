"""Trains a parameter set further, together with its bias tables.

A row holds a first-layer gain and what it adds to each threshold. It starts as the set itself, so
that switching can only add. A reversed row starts with the thresholds that give its images a clean
image's mean.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from torch import Tensor

from engine.common.arrays import Floats, Images
from engine.networks.lenet import LeNet
from engine.noise.injector import corrupt, seeded
from engine.noise.kinds import KINDS
from engine.sources.mnist import Dataset
from engine.switching.tables import BiasTable, Depth, TableKey
from engine.training.descent import descend_at_rates, finish
from engine.training.gradient_pass import training_logits
from engine.training.recipe import Batch, Recipe, Span, batches, cross_entropy, rounded

# Training reads the table at a slightly wrong level, as a measured one would be.
LEVEL_JITTER = 0.02
# A row sees only a few images of each batch, so it learns at this multiple of the weights' rate.
ROW_RATE = 4


def covered_levels(spans: Sequence[Span]) -> dict[TableKey, list[float]]:
    """The table rows that a set trained on `spans` has."""
    found: dict[TableKey, set[float]] = {}
    for span in spans:
        inside = (level for level in KINDS[span.kind].levels if span.low <= level <= span.high)
        found.setdefault(_key(span), set()).update(inside)
    return {key: sorted(levels) for key, levels in found.items()}


def _key(span: Span) -> TableKey:
    return TableKey(span.kind, Depth.ALL_LAYERS, span.polarity)


class _Rows(NamedTuple):
    """All of a set's table rows, end to end."""

    polarity: Tensor
    # The mean pixel in a row's noise, and the mean that its gain and shift take that to.
    mean: Tensor
    shifted_mean: Tensor
    log_gain: Tensor
    added: dict[str, Tensor]

    @property
    def scale(self) -> Tensor:
        """Each row's polarity times its gain."""
        return self.polarity * self.log_gain.exp()

    def biases(self, network: LeNet) -> dict[str, Tensor]:
        """By layer, each row's biases for this network."""
        rows = {
            name: network.get_parameter(f"{name}.bias") + self.added[name] for name in self.added
        }
        shift = self.shifted_mean - self.scale * self.mean
        rows["conv1"] = rows["conv1"] + shift[:, None] * network.conv1.weight.sum((1, 2, 3))
        return rows


def train_jointly(
    start: LeNet, data: Dataset, spans: Sequence[Span], recipe: Recipe
) -> tuple[LeNet, dict[TableKey, BiasTable]]:
    """A copy of `start` and its tables, trained together in these spans of noise."""
    network, levels = LeNet.of(start.tensors, start.device), covered_levels(spans)
    rows = _starting_rows(network, data.images[:500], levels, recipe.seed)
    ends = np.cumsum([len(table) for table in levels.values()])
    places = {key: np.arange(end - len(levels[key]), end) for key, end in zip(levels, ends)}
    table_of_span = np.array([list(levels).index(_key(span)) for span in spans])
    rng = seeded(recipe.seed, "level jitter")

    def loss(batch: Batch) -> Tensor:
        place = np.empty(len(batch.level), np.float32)
        for index, key in enumerate(levels):
            chosen = table_of_span[batch.span] == index
            jitter = rng.normal(0, LEVEL_JITTER * KINDS[key.kind].top, chosen.sum())
            place[chosen] = np.interp(batch.level[chosen] + jitter, levels[key], places[key])
        mix = network.placed(np.maximum(0, 1 - np.abs(place[:, None] - np.arange(ends[-1]))))
        biases = {name: mix @ values for name, values in rows.biases(network).items()}
        logits = training_logits(network, batch.noisy, biases, mix @ rows.scale)
        return cross_entropy(logits, batch.labels)

    feed = batches(data, spans, recipe.batch, seeded(recipe.seed, "further training"))
    groups: list[tuple[list[Tensor], float]] = [
        (list(network.parameters()), recipe.peak_rate),
        ([rows.log_gain, *rows.added.values()], ROW_RATE * recipe.peak_rate),
    ]
    finish(descend_at_rates(groups, loss, feed, recipe.steps, recipe.weight_decay))

    shipped = LeNet.of(rounded(network.tensors), network.device)
    biases = rows.biases(shipped)

    def part(values: Tensor, key: TableKey) -> Floats:
        return values.numpy(force=True)[places[key]]

    return shipped, {
        key: BiasTable(
            np.array(levels[key]),
            {name: part(values, key) for name, values in biases.items()},
            part(rows.scale.abs(), key),
        )
        for key in levels
    }


def _starting_rows(
    network: LeNet, sample: Images, levels: dict[TableKey, list[float]], seed: int
) -> _Rows:
    rng = seeded(seed, "row statistics")
    polarity, mean = network.placed(
        np.array(
            [
                (key.polarity, corrupt(sample, key.kind, level, rng).mean() / 255)
                for key, table_levels in levels.items()
                for level in table_levels
            ]
        )
    ).T
    added = {name: mean.new_zeros(len(mean), len(own)) for name, own in network.biases.items()}
    shifted_mean = mean.where(polarity > 0, float(sample.mean()) / 255)
    return _Rows(polarity, mean, shifted_mean, mean.new_zeros(len(mean)), added)
