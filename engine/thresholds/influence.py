"""Shares out what a move of many biases does among the single biases."""

from collections.abc import Callable, Mapping

import numpy as np
import torch
from torch import Tensor

from engine.common.arrays import Floats, Images
from engine.networks.network import Network
from engine.networks.tensors import as_input


def mean_slopes(
    network: Network,
    images: Images,
    scale: float,
    start: Mapping[str, Floats],
    end: Mapping[str, Floats],
    merit: Callable[[Tensor], Tensor],
) -> dict[str, Floats]:
    """By layer, how fast `merit` of the logits rises with each bias, on the way from `start` to
    `end`. Times the bias's move, that is its part of the whole change: an integrated gradient.

    Trying each bias alone would take a pass for each, and a photo network has thousands.
    """
    stops = (1 / 6, 1 / 2, 5 / 6) if network.abilities.quick else (1 / 2,)
    pixels, scales = as_input(images, network.device), network.placed(np.array([scale]))
    slopes: dict[str, Floats] = {name: np.zeros(len(values)) for name, values in start.items()}
    for stop in stops:
        biases = {
            name: network.placed(values + stop * (end[name] - values)).requires_grad_()
            for name, values in start.items()
        }
        value = merit(network(pixels, biases, scales))
        if not value.requires_grad:
            break
        found = torch.autograd.grad(value, list(biases.values()), materialize_grads=True)
        for name, slope in zip(biases, found):
            slopes[name] += slope.numpy(force=True) / len(stops)
    return slopes
