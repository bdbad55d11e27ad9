"""The paper's LeNet, with its convolution biases and input scale given for each image."""

from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from typing_extensions import override

from engine.common.arrays import Floats, Images
from engine.networks.network import Abilities, Network, Rescorer
from engine.networks.tensors import as_input, filled, random_tensors, weight_shapes

SWITCHED_LAYERS = ("conv1", "conv2")
# Larger batches push the first layer's maps out of the processor's cache.
CHUNK = 128


def squash(values: Tensor) -> Tensor:
    """tanh, by way of the sigmoid, which torch computes several times faster on a CPU."""
    return torch.sigmoid(2 * values).mul(2).sub_(1)


def pool(maps: Tensor) -> Tensor:
    """2x2 max-pool. Where no gradient is needed, two comparisons beat finding the indices."""
    if maps.requires_grad:
        return functional.max_pool2d(maps, 2)
    rows = torch.maximum(maps[:, :, ::2], maps[:, :, 1::2])
    return torch.maximum(rows[..., ::2], rows[..., 1::2])


def fire(responses: Tensor, bias: Tensor) -> Tensor:
    """A layer's output: its pooled responses, tested against shared or per-image thresholds."""
    return squash(responses + bias[..., None, None])


class LeNet(Network):
    """Two blocks of convolution, pooling, bias and tanh, and then two dense layers."""

    architecture = "lenet"
    abilities = Abilities(reversible=True, quick=True, trainable=True)

    def __init__(self, classes: int) -> None:
        """The layers have no values yet: use `of` or `random`."""
        super().__init__()
        self.conv1 = nn.Conv2d(1, 20, 5, device="meta")
        self.conv2 = nn.Conv2d(20, 50, 5, device="meta")
        self.hidden = nn.Linear(800, 500, device="meta")
        self.output = nn.Linear(500, classes, device="meta")

    @classmethod
    def of(cls, tensors: Mapping[str, Tensor], device: torch.device | str = "cpu") -> "LeNet":
        """The network with these weights."""
        return filled(cls(len(tensors["output.bias"])), tensors, device)

    @classmethod
    def random(cls, seed: int, device: torch.device | str = "cpu", classes: int = 10) -> "LeNet":
        """An untrained network."""
        return cls.of(random_tensors(weight_shapes(cls(classes)), seed), device)

    @override
    def forward(
        self, pixels: Tensor, biases: Mapping[str, Tensor] = {}, scale: Tensor | None = None
    ) -> Tensor:
        # Scaling the input equals scaling the first layer's responses before they are pooled.
        maps = pixels if scale is None else pixels * scale.view(-1, 1, 1, 1)
        for layer in SWITCHED_LAYERS:
            maps = fire(self.respond(layer, maps), biases.get(layer, getattr(self, layer).bias))
        return self.classify(maps)

    def respond(self, layer: str, maps: Tensor) -> Tensor:
        """A convolution layer's pooled responses, before its thresholds."""
        return pool(functional.conv2d(maps, getattr(self, layer).weight))

    def classify(self, second_maps: Tensor) -> Tensor:
        """Logits from the second layer's output."""
        logits: Tensor = self.output(squash(self.hidden(second_maps.flatten(1))))
        return logits

    @cached_property
    @override
    def biases(self) -> dict[str, Floats]:
        return {name: getattr(self, name).bias.numpy(force=True) for name in SWITCHED_LAYERS}

    @override
    def chunks(
        self, images: Images, biases: Mapping[str, Floats], scale: Floats | None
    ) -> Iterator[tuple[Tensor, dict[str, Tensor], Tensor | None]]:
        for start in range(0, max(len(images), 1), CHUNK):
            rows = slice(start, start + CHUNK)
            yield (
                as_input(images[rows], self.device),
                {layer: self.placed(bias[rows]) for layer, bias in biases.items()},
                None if scale is None else self.placed(scale[rows]),
            )

    @override
    @torch.inference_mode()
    def responses(
        self, layer: str, images: Images, biases: Mapping[str, Floats], scale: Floats
    ) -> Floats:
        parts = []
        for pixels, rows, scales in self.chunks(images, biases, scale):
            assert scales is not None
            found = self.respond("conv1", pixels * scales.view(-1, 1, 1, 1))
            parts.append(
                found if layer == "conv1" else self.respond(layer, fire(found, rows["conv1"]))
            )
        return torch.cat(parts).numpy(force=True)

    @override
    def rescorer(self, images: Images, biases: Mapping[str, Floats], scale: Floats) -> Rescorer:
        return _CachedLeNet(self, images, biases, scale)

    def sharpened(self, steepness: float) -> "LeNet":
        """The same network with tanh(steepness * x) as the activation of both convolutions."""
        tensors = {
            name: tensor * steepness if name.startswith(SWITCHED_LAYERS) else tensor
            for name, tensor in self.tensors.items()
        }
        return LeNet.of(tensors, self.device)


class _CachedLeNet:
    """Answers fixed images again after an edit. The second convolution is a sum over first-layer
    maps, so when one threshold moves, only one map's change is convolved: a twentieth of the work.
    """

    def __init__(
        self, network: LeNet, images: Images, biases: Mapping[str, Floats], scale: Floats
    ) -> None:
        self._network = network
        self._biases = {name: network.placed(rows) for name, rows in biases.items()}
        self._responses = network.placed(network.responses("conv1", images, {}, scale))
        self._cached_for = np.full(len(network.biases["conv1"]), np.nan, np.float32)

    @torch.inference_mode()
    def __call__(self, offsets: Mapping[str, Floats]) -> Floats:
        network, filters = self._network, self._network.conv2.weight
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
