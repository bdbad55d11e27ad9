"""`adaptive`'s parameter sets, each trained together with its bias tables.

A row has a fixed part and a learned part. The fixed part is the gain and the threshold shift
that give images at that noise a mean of zero and a clean image's contrast, so one set of filters
meets every kind of noise on the same scale. The learned part corrects each threshold from there.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from engine.common.arrays import Floats, Images
from engine.networks.lenet import LeNet
from engine.networks.tensors import as_input
from engine.noise.injector import corrupt, seeded
from engine.noise.kinds import KINDS
from engine.sources.mnist import Dataset
from engine.switching.tables import BiasTable, Depth, TableKey
from engine.training.descent import descend, finish
from engine.training.recipe import Batch, Recipe, Span, batches, cross_entropy, rounded

# Ranges overlap, so that a misread level near a switch point still meets a trained row.
ADAPTIVE_SETS = {
    "adaptive-low": [
        Span("gaussian", 0, 0.7, 3),
        Span("gaussian", 0.5, 0.7, 5),
        Span("poisson", 0, 1, 1),
        Span("glare", 0, 0.9, 0.4),
    ],
    "adaptive-high": [
        Span("gaussian", 0.6, 1, 2),
        Span("gaussian", 0.9, 1, 3),
        Span("gaussian", 1, 1, 5),
    ],
    "adaptive-weather": [
        Span("background", 0, 0.4, 0.7),
        Span("background", 0.3, 1, 1, polarity=-1),
        Span("salt-pepper", 0, 0.7, 1.5),
        Span("salt-pepper", 0.42, 0.7, 2),
        Span("rain", 0, 0.6, 1.5),
        Span("snow", 0, 0.5, 3.3),
        Span("fog", 0, 0.9, 1.5),
    ],
}
# Training reads the table at a slightly wrong level, as a measured one would be.
LEVEL_JITTER = 0.02


def light_of(images: Images) -> tuple[float, float]:
    """The mean pixel, and the typical standard deviation within one image."""
    pixels = images.reshape(len(images), -1) / 255
    return float(pixels.mean()), float(pixels.std(axis=1).mean())


def covered_levels(spans: Sequence[Span]) -> dict[TableKey, list[float]]:
    """The table rows that a set trained on `spans` has."""
    found: dict[TableKey, set[float]] = {}
    for span in spans:
        inside = (level for level in KINDS[span.kind].levels if span.low <= level <= span.high)
        found.setdefault(TableKey(span.kind, Depth.ALL_LAYERS, span.polarity), set()).update(inside)
    return {key: sorted(levels) for key, levels in found.items()}


class _Rows(NamedTuple):
    """All of a set's table rows, end to end."""

    scale: Tensor
    offset: Tensor
    learned: dict[str, Tensor]

    def biases(self, network: LeNet) -> dict[str, Tensor]:
        rows = {
            name: network.get_parameter(f"{name}.bias") + self.learned[name]
            for name in self.learned
        }
        filter_sums = network.conv1.weight.sum((1, 2, 3))
        rows["conv1"] = rows["conv1"] + self.offset[:, None] * filter_sums
        return rows


def train_jointly(
    data: Dataset, spans: Sequence[Span], recipe: Recipe, device: str
) -> tuple[LeNet, dict[TableKey, BiasTable]]:
    """A parameter set and its tables, trained together in these spans of noise."""
    network = LeNet.random(recipe.seed, device, data.classes)
    levels = covered_levels(spans)
    rows = _starting_rows(network, data.images[:2000], levels, recipe.seed)
    ends = np.cumsum([len(table) for table in levels.values()])
    places = {key: np.arange(end - len(levels[key]), end) for key, end in zip(levels, ends)}
    rng = seeded(recipe.seed, "level jitter")

    def loss(batch: Batch) -> Tensor:
        place = np.empty(len(batch.level), np.float32)
        for index, span in enumerate(spans):
            key, chosen = TableKey(span.kind, Depth.ALL_LAYERS, span.polarity), batch.span == index
            jitter = rng.normal(0, LEVEL_JITTER * KINDS[span.kind].top, chosen.sum())
            place[chosen] = np.interp(batch.level[chosen] + jitter, levels[key], places[key])
        mix = np.maximum(0, 1 - np.abs(place[:, None] - np.arange(ends[-1], dtype=np.float32)))
        weights = torch.from_numpy(mix).to(device)
        biases = {name: weights @ values for name, values in rows.biases(network).items()}
        logits = network(as_input(batch.noisy, device), biases, weights @ rows.scale)
        return cross_entropy(logits, batch.labels)

    feed = batches(data, spans, recipe.batch, seeded(recipe.seed, "training"))
    tensors = [*network.parameters(), *rows.learned.values()]
    finish(descend(tensors, loss, feed, recipe.steps, recipe.peak_rate, recipe.weight_decay))

    biases = rows.biases(LeNet.of(rounded(network.tensors), device))

    def part(values: Tensor, key: TableKey) -> Floats:
        return values.numpy(force=True)[places[key]]

    tables = {
        key: BiasTable(
            np.array(levels[key]),
            {name: part(values, key) for name, values in biases.items()},
            part(rows.scale.abs(), key),
        )
        for key in levels
    }
    # With switching off, the set keeps its first row, with the fixed part of clean images.
    clean = rows._replace(offset=torch.full_like(rows.offset, -light_of(data.images[:2000])[0]))
    own = {f"{name}.bias": values[0] for name, values in clean.biases(network).items()}
    return LeNet.of(rounded(network.tensors | own), device), tables


def _starting_rows(
    network: LeNet, sample: Images, levels: dict[TableKey, list[float]], seed: int
) -> _Rows:
    rng = seeded(seed, "row statistics")
    _, clean_contrast = light_of(sample)
    scales, offsets = [], []
    for key, table_levels in levels.items():
        for level in table_levels:
            mean, contrast = light_of(corrupt(sample, key.kind, level, rng))
            scales.append(key.polarity * clean_contrast / max(contrast, 1 / 255))
            offsets.append(-scales[-1] * mean)
    device = network.device
    learned = {
        name: torch.zeros(len(scales), len(own), device=device)
        for name, own in network.biases.items()
    }
    return _Rows(torch.tensor(scales, device=device), torch.tensor(offsets, device=device), learned)
