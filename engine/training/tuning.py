"""Bias tables for a frozen parameter set."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from engine.common.arrays import Floats, Images, Ints
from engine.networks.lenet import SWITCHED_LAYERS, LeNet
from engine.networks.network import Network
from engine.networks.tensors import as_input
from engine.noise.injector import Noise, corrupt, seeded
from engine.noise.kinds import KINDS, Kinds
from engine.sources.mnist import Dataset
from engine.switching.tables import BiasTable, Depth
from engine.training.descent import descend, finish
from engine.training.gradient_pass import training_logits
from engine.training.recipe import Recipe, Span, batches, cross_entropy

TUNING_RATE = 0.05
TUNING_SHARE = 1 / 32


def bias_loss(
    network: Network, biases: Mapping[str, Tensor], scale: float
) -> Callable[[tuple[Images, Ints]], Tensor]:
    """The loss on a batch of images and labels, as a function of these biases alone."""
    scales = torch.tensor([float(scale)], device=network.device)

    def loss(batch: tuple[Images, Ints]) -> Tensor:
        return cross_entropy(training_logits(network, batch[0], biases, scales), batch[1])

    return loss


def tune_table(
    network: LeNet,
    data: Dataset,
    home: Noise,
    levels: Sequence[float],
    layers: Depth,
    polarity: int,
    recipe: Recipe,
    *,
    keep_home: bool = False,
    rate: float = TUNING_RATE,
    kinds: Kinds = KINDS,
) -> BiasTable:
    """Tunes a row for each level, walking away from the noise that the set was trained in.

    Each row starts from its neighbour, moved by the change in mean response. Neighbouring rows
    then lie in one valley of the loss, which is what makes interpolation between them work.
    """
    rng = seeded(recipe.seed, "tuning")
    sample = data.images[:2000]

    def mean_response(level: float, sign: int) -> Tensor:
        return _mean_response(network, corrupt(sample, home.kind, level, rng, kinds), sign)

    # Reversed, the set is most at home where the background is mirrored about mid-grey.
    start = home.level if polarity > 0 else (1.0 if home.level <= 0.5 else 0.0)
    first = int(np.abs(np.array(levels) - start).argmin())
    own = {name: network.tensors[f"{name}.bias"] for name in layers.of(SWITCHED_LAYERS)}
    rows: dict[int, tuple[dict[str, Tensor], Tensor]] = {}
    for row in sorted(range(len(levels)), key=lambda index: abs(index - first)):
        level = levels[row]
        neighbour = row + int(np.sign(first - row))
        before, response_before = rows.get(neighbour) or (own, mean_response(home.level, 1))
        biases = {name: bias.detach().clone() for name, bias in before.items()}
        response = mean_response(level, polarity)
        if not (keep_home and polarity > 0 and level == home.level):
            biases["conv1"] += response_before - response
            drawn = batches(data, [Span(home.kind, level, level)], recipe.batch, rng, kinds)
            feed = ((batch.noisy, batch.labels) for batch in drawn)
            loss = bias_loss(network, biases, polarity)
            finish(descend(biases.values(), loss, feed, recipe.share(TUNING_SHARE), rate))
        rows[row] = biases, response

    def column(name: str) -> Floats:
        return torch.stack([rows[row][0][name] for row in sorted(rows)]).numpy(force=True)

    gain = np.ones(len(levels), np.float32)
    return BiasTable(np.array(levels, np.float64), {name: column(name) for name in own}, gain)


def _mean_response(network: LeNet, images: Images, polarity: int) -> Tensor:
    return network.respond("conv1", as_input(images, network.device) * polarity).mean((0, 2, 3))
