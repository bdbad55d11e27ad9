"""Bias tables for a frozen parameter set."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from engine.common.arrays import Floats, Images, Ints
from engine.networks.lenet import SWITCHED_LAYERS, LeNet, as_input
from engine.networks.network import Network
from engine.noise.injector import Noise, corrupt, seeded
from engine.sources.mnist import Dataset
from engine.switching.tables import BiasTable
from engine.training.descent import descend, finish
from engine.training.recipe import Recipe, Span, batches, cross_entropy

TUNING_RATE = 0.05
TUNING_SHARE = 1 / 32


def tune_biases(
    network: Network,
    biases: dict[str, Tensor],
    scale: float,
    feed: Iterator[tuple[Images, Ints]],
    steps: int,
    rate: float,
    layers: Iterable[str],
) -> Iterator[int]:
    """Move the biases of `layers` in place, and nothing else."""

    def loss(batch: tuple[Images, Ints]) -> Tensor:
        return cross_entropy(network.tunable_logits(batch[0], biases, scale), batch[1])

    return descend((biases[name] for name in layers), loss, feed, steps, rate)


def tune_table(
    network: LeNet,
    data: Dataset,
    home: Noise,
    levels: Sequence[float],
    layers: int,
    polarity: int,
    recipe: Recipe,
    *,
    keep_home: bool = False,
    rate: float = TUNING_RATE,
) -> BiasTable:
    """Tune a row for each level, walking away from the noise that the set was trained in.

    Each row starts from its neighbour, moved by the change in mean response. Neighbouring rows
    then lie in one valley of the loss, which is what makes interpolation between them work.
    """
    rng = seeded(recipe.seed, "tuning")
    sample = data.images[:2000]

    def mean_response(level: float, sign: int) -> Tensor:
        return _mean_response(network, corrupt(sample, home.kind, level, rng), sign)

    # Reversed, the set is most at home where the background is mirrored about mid-grey.
    start = home.level if polarity > 0 else (1.0 if home.level <= 0.5 else 0.0)
    first = int(np.abs(np.array(levels) - start).argmin())
    own = {name: network.tensors[f"{name}.bias"] for name in SWITCHED_LAYERS[:layers]}
    rows: dict[int, tuple[dict[str, Tensor], Tensor]] = {}
    for row in sorted(range(len(levels)), key=lambda index: abs(index - first)):
        level = levels[row]
        neighbour = row + int(np.sign(first - row))
        before, response_before = rows.get(neighbour) or (own, mean_response(home.level, 1))
        biases = {name: bias.detach().clone() for name, bias in before.items()}
        response = mean_response(level, polarity)
        if not (keep_home and polarity > 0 and level == home.level):
            biases["conv1"] += response_before - response
            drawn = batches(data, [Span(home.kind, level, level)], recipe.batch, rng)
            feed = ((batch.noisy, batch.labels) for batch in drawn)
            finish(
                tune_biases(network, biases, polarity, feed, recipe.share(TUNING_SHARE), rate, own)
            )
        rows[row] = biases, response

    def column(name: str) -> Floats:
        return torch.stack([rows[row][0][name] for row in sorted(rows)]).numpy(force=True)

    gain = np.ones(len(levels), np.float32)
    return BiasTable(np.array(levels, np.float64), {name: column(name) for name in own}, gain)


def _mean_response(network: LeNet, images: Images, polarity: int) -> Tensor:
    return network.respond("conv1", as_input(images, network.device) * polarity).mean((0, 2, 3))
