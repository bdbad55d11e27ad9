"""Adds a recorded noise kind to the digit model, or to one that `train` made."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from engine.common.arrays import Floats, Images, Ints
from engine.common.progress import Progress
from engine.measuring.estimator import Estimator
from engine.measuring.features import describe
from engine.networks.network import Network
from engine.networks.perceptron import Perceptron
from engine.networks.tensors import as_input
from engine.noise.injector import corrupt, seeded
from engine.scoring.score import is_right
from engine.sources.mnist import Dataset
from engine.switching.model import Model
from engine.switching.tables import BiasTable, Depth, Steps, TableKey
from engine.training.descent import descend
from engine.training.frozen.rows import SHARES, row_blend
from engine.training.frozen.tuning import Tuning

_BATCH, _ROW_RATE = 64, 0.03
_TRIAL_IMAGES = 200
_ESTIMATOR_IMAGES, _ESTIMATOR_BATCH = 24_000, 256
# Below this share of its range, a recorded noise is too faint to be told from another.
_FAINT = 0.08


def with_recorded_kind(model: Model, kind: str, tuning: Tuning, progress: Progress) -> Model:
    """The model with its own kind `kind` measured and switched for. No weight of a set changes."""
    assert model.samples
    data, rng = model.samples("validation"), seeded(tuning.seed, "recorded")
    trial = data[rng.permutation(len(data))[:_TRIAL_IMAGES]]
    trial = Dataset(corrupt(trial.images, kind, 1, rng, model.kinds), trial.labels)
    progress.begin("Choosing where to start", 0)
    plans = {name: model.sets_used(name) for name in ("adaptive", "switch") if name in model.plans}
    wanted = {"zero", *plans.get("adaptive", ())} & set(model.sets)
    starts = {name: _best_row(model, name, trial, progress) for name in sorted(wanted)}
    chosen = {
        plan: max((name for name in names if name in starts), key=lambda name: starts[name][0])
        for plan, names in plans.items()
        if set(names) & wanted
    }
    tables = dict(model.tables)
    for name in sorted({"zero", *chosen.values()} & wanted):
        progress.begin(f"Tuning the thresholds of {name}", steps := 7 * tuning.steps)
        table = _tuned(
            model, name, starts[name][1], _noisy(model, kind, data, rng), steps, progress
        )
        table = replace(table, levels=(model.kinds[kind].top * SHARES).round(6))
        known = model.tables_of(name)
        tables[name] = replace(known, tables=known.tables | {TableKey(kind): table})
    added = {plan: model.plans[plan] | {kind: Steps((), (name,))} for plan, name in chosen.items()}
    estimator = _extended(model, kind, data, tuning, rng, progress)
    return replace(model, tables=tables, plans=model.plans | added, estimator=estimator)


def _best_row(
    model: Model, name: str, trial: Dataset, progress: Progress
) -> tuple[float, dict[str, Floats]]:
    """Of a set's own biases and some of its tables' rows, the best in the noise, and its score."""
    network = model.sets[name]
    rows = [network.biases] + [
        {layer: biases[row] for layer, biases in table.biases.items()}
        for key, table in model.tables_of(name).tables.items()
        if key.layers == Depth.ALL_LAYERS and key.polarity > 0
        for row in range(1, len(table.levels), 3)
    ]

    def score(row: dict[str, Floats]) -> float:
        progress.advance()
        biases = {layer: np.tile(bias, (len(trial), 1)) for layer, bias in row.items()}
        return float(is_right(network.probabilities(trial.images, biases), trial.labels).mean())

    return max(((score(row), row) for row in rows), key=lambda each: each[0])


def _noisy(
    model: Model, kind: str, data: Dataset, rng: Generator
) -> Iterator[tuple[Images, Ints, Floats]]:
    """Endless batches, with their labels and their levels as shares of the kind's range."""
    while True:
        batch, share = data[rng.integers(len(data), size=_BATCH)], rng.random(_BATCH)
        level = share * model.kinds[kind].top
        yield corrupt(batch.images, kind, level, rng, model.kinds), batch.labels, share


def _tuned(
    model: Model,
    name: str,
    start: dict[str, Floats],
    batches: Iterator[tuple[Images, Ints, Floats]],
    steps: int,
    progress: Progress,
) -> BiasTable:
    network: Network = model.sets[name]
    # What each row learns alone, and last what all learn in step with their level.
    learned = {
        layer: network.placed(np.zeros((len(SHARES) + 1, len(bias))))
        for layer, bias in start.items()
    }
    spread = network.placed(np.column_stack([np.eye(len(SHARES)) / 2, SHARES]))
    given = {
        layer: network.placed(own + np.minimum(2 * SHARES, 1)[:, None] * (start[layer] - own))
        for layer, own in network.biases.items()
    }

    def rows(layer: str) -> Tensor:
        return given[layer] + spread @ learned[layer]

    def loss(batch: tuple[Images, Ints, Floats]) -> Tensor:
        images, labels, share = batch
        biases = {layer: network.placed(row_blend(share)) @ rows(layer) for layer in learned}
        logits = network(as_input(images, network.device), biases)
        return functional.cross_entropy(logits, torch.from_numpy(labels).to(network.device))

    for _ in descend(learned.values(), loss, batches, steps, _ROW_RATE):
        progress.advance()
    finished = {layer: rows(layer).numpy(force=True) for layer in learned}
    return BiasTable(SHARES, finished, np.ones(len(SHARES), np.float32))


def _extended(
    model: Model, kind: str, data: Dataset, tuning: Tuning, rng: Generator, progress: Progress
) -> Estimator:
    """The estimator with one kind more. In the other kinds it learns to answer as it did."""
    before = model.estimator
    assert isinstance(before, Estimator)
    kept = [index for index, name in enumerate(before.kinds) if name != kind]
    names, top = [before.kinds[index] for index in kept], model.kinds[kind].top
    count = max(
        1, _ESTIMATOR_IMAGES * min(tuning.steps, Tuning.steps) // Tuning.steps // (len(names) + 3)
    )

    def described(name: str, levels: Floats) -> Tensor:
        images = data.images[rng.integers(len(data), size=len(levels))]
        return describe(corrupt(images, name, levels, rng, model.kinds)).values

    levels = {name: rng.uniform(-0.15, 1.05, count).clip(0, 1) * model.top(name) for name in names}
    known = torch.cat(list(itertools.starmap(described, levels.items())))
    shares = torch.from_numpy(rng.uniform(_FAINT, 1, 3 * count)).float()
    recorded = described(kind, top * shares.numpy())
    old_scores, old_shares = (each[:, kept] for each in before.network(known).chunk(2, dim=1))
    chances = functional.pad(old_scores.softmax(1), (0, 1))

    tensors = before.network.state_dict()
    for name in list(tensors)[-2:]:
        halves = [
            torch.cat([each[kept], each.mean(0, keepdim=True)]) for each in tensors[name].chunk(2)
        ]
        tensors[name] = torch.cat(halves)
    network = Perceptron.of(tensors)

    def loss(_: int) -> Tensor:
        old, new = (
            torch.from_numpy(rng.integers(len(known), size=_ESTIMATOR_BATCH)),
            torch.from_numpy(rng.integers(len(shares), size=_ESTIMATOR_BATCH // 3)),
        )
        scores, found = network(torch.cat([known[old], recorded[new]])).chunk(2, dim=1)
        drift = (found[: len(old), :-1] - old_shares[old]).abs() * chances[old, :-1]
        return (
            functional.cross_entropy(scores[: len(old)], chances[old])
            + 10 * drift.sum(1).mean()
            - scores[len(old) :].log_softmax(1)[:, -1].mean() / 3
            + 2 * (found[len(old) :, -1] - shares[new]).abs().mean()
        )

    progress.begin("Training the estimator", steps := 27 * tuning.steps)
    for _ in descend(network.parameters(), loss, itertools.count(), steps, 2e-3):
        progress.advance()

    def with_new(values: tuple[float, ...], new: float) -> tuple[float, ...]:
        return (*(values[index] for index in kept), new)

    return Estimator(
        network,
        (*names, kind),
        with_new(before.tops, top),
        # One set serves the kind's whole range, so there is no switch point to steady.
        with_new(before.slack, 0),
        with_new(before.floors, 0) if before.floors else (),
    )
