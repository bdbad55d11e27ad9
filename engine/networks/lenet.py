"""The paper's LeNet, with its convolution biases and input scale given for each image."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import override

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from engine.common.arrays import Floats, Images
from engine.networks.fast_lenet import FastLeNet, FastRescorer
from engine.networks.network import Abilities, Network, Rescorer
from engine.networks.tensors import (
    EmptyConv,
    EmptyLinear,
    as_input,
    filled,
    random_tensors,
    weight_shapes,
)

SWITCHED_LAYERS = ("conv1", "conv2")
# Larger batches push the first layer's maps out of the processor's cache.
CHUNK = 128
ACCELERATOR_CHUNK = 4096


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
    """Two blocks of convolution, pooling, bias and tanh, and then two dense layers. On a CPU,
    `probabilities` takes the faster way of `fast_lenet` to the same answers."""

    architecture = "lenet"
    abilities = Abilities(reversible=True, quick=True, trainable=True)

    def __init__(self, classes: int) -> None:
        """The layers have no values yet: use `of` or `random`."""
        super().__init__()
        self.conv1 = EmptyConv(1, 20, 5)
        self.conv2 = EmptyConv(20, 50, 5)
        self.hidden = EmptyLinear(800, 500)
        self.output = EmptyLinear(500, classes)

    @classmethod
    def of(cls, tensors: Mapping[str, Tensor], device: torch.device | str = "cpu") -> LeNet:
        """The network with these weights."""
        return filled(cls(len(tensors["output.bias"])), tensors, device)

    @classmethod
    def random(cls, seed: int, device: torch.device | str = "cpu", classes: int = 10) -> LeNet:
        """An untrained network."""
        return cls.of(random_tensors(weight_shapes(cls(classes)), seed), device)

    @override
    def forward(
        self, pixels: Tensor, biases: Mapping[str, Tensor] = {}, scale: Tensor | None = None
    ) -> Tensor:
        if self.conv2.weight.requires_grad:  # training will change what the fast pass has copied
            vars(self).pop("_fast", None)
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
        size = CHUNK if self.device.type == "cpu" else ACCELERATOR_CHUNK
        for start in range(0, max(len(images), 1), size):
            rows = slice(start, start + size)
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
    def probabilities(
        self, images: Images, biases: Mapping[str, Floats] = {}, scale: Floats | None = None
    ) -> Floats:
        if not self._runs_fast(images):
            return super().probabilities(images, biases, scale)
        return self._fast.probabilities(images, *self._for_each(images, biases, scale))

    @override
    def rescorer(self, images: Images, biases: Mapping[str, Floats], scale: Floats) -> Rescorer:
        if not self._runs_fast(images):
            return super().rescorer(images, biases, scale)
        return FastRescorer(self._fast, images, *self._for_each(images, biases, scale))

    def _runs_fast(self, images: Images) -> bool:
        return len(images) > 0 and self.conv2.weight.is_cpu

    @cached_property
    def _fast(self) -> FastLeNet:
        return FastLeNet({name: each.numpy(force=True) for name, each in self.tensors.items()})

    def _for_each(
        self, images: Images, biases: Mapping[str, Floats], scale: Floats | None
    ) -> tuple[Floats, Floats, Floats]:
        """Both layers' biases and the scale, with a row for each image."""
        first, second = (
            np.broadcast_to(biases.get(layer, own), (len(images), len(own)))
            for layer, own in self.biases.items()
        )
        return first, second, np.ones(len(images), np.float32) if scale is None else scale

    def sharpened(self, steepness: float) -> LeNet:
        """The same network with tanh(steepness * x) as the activation of both convolutions."""
        tensors = {
            name: tensor * steepness if name.startswith(SWITCHED_LAYERS) else tensor
            for name, tensor in self.tensors.items()
        }
        return LeNet.of(tensors, self.device)
