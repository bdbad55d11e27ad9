"""Scores a fixed sample again after its biases move."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import torch
from torch.nn import functional

from engine.common.arrays import Floats, Images
from engine.networks.lenet import CHUNK, LeNet, fire, pool
from engine.networks.network import Network

# From amounts added to each layer's biases to class scores, of which the highest wins.
Rescorer = Callable[[Mapping[str, Floats]], Floats]


def rescorer(
    network: Network, images: Images, biases: Mapping[str, Floats], scale: Floats
) -> Rescorer:
    if isinstance(network, LeNet):
        return _CachedLeNet(network, images, biases, scale)
    return partial(full_pass, network, images, biases, scale)


def full_pass(
    network: Network,
    images: Images,
    biases: Mapping[str, Floats],
    scale: Floats,
    offsets: Mapping[str, Floats],
) -> Floats:
    return network.probabilities(images, with_offsets(biases, offsets), scale)


def with_offsets(biases: Mapping[str, Floats], offsets: Mapping[str, Floats]) -> dict[str, Floats]:
    return {
        name: rows + offsets[name] if name in offsets else rows for name, rows in biases.items()
    }


class _CachedLeNet:
    """The second convolution is a sum over first-layer maps. When one threshold moves, one map
    changes, and only its change is convolved: a twentieth of the work."""

    def __init__(
        self, network: LeNet, images: Images, biases: Mapping[str, Floats], scale: Floats
    ) -> None:
        self._network = network
        self._biases = {name: network.placed(rows) for name, rows in biases.items()}
        self._responses = network.placed(network.responses("conv1", images, {}, scale))
        self._cached_for = np.full(len(network.biases["conv1"]), np.nan, np.float32)

    @torch.inference_mode()
    def __call__(self, offsets: Mapping[str, Floats]) -> Floats:
        network, filters = self._network, self._network.tensors["conv2.weight"]
        first, second = (
            offsets.get(name, np.zeros_like(own)) for name, own in network.biases.items()
        )
        first_biases = self._biases["conv1"] + network.placed(first)
        moved = np.flatnonzero(first != self._cached_for)
        if len(moved) > 1:
            maps = fire(self._responses, first_biases)
            self._sums, self._maps = functional.conv2d(maps, filters), maps.contiguous()
            self._cached_for, moved = first.copy(), moved[:0]

        second_biases = self._biases["conv2"] + network.placed(second)
        logits = []
        for start in range(0, len(self._sums), CHUNK):
            rows = slice(start, start + CHUNK)
            sums = self._sums[rows]
            for neuron in moved:
                one = slice(neuron, neuron + 1)
                change = (
                    fire(self._responses[rows, one], first_biases[rows, one])
                    - self._maps[rows, one]
                )
                change = change.contiguous(memory_format=torch.channels_last)
                sums = functional.conv2d(change, filters[:, one]).add_(sums)
            logits.append(network.classify(fire(pool(sums), second_biases[rows])))
        return torch.cat(logits).softmax(1).numpy(force=True)
