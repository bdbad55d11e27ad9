"""The paper's LeNet, with its convolution biases and input scale given for each image."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from engine.common.arrays import Floats, Images

SHAPES = {
    "conv1": (20, 1, 5, 5),
    "conv2": (50, 20, 5, 5),
    "hidden": (500, 800),
}
SWITCHED_LAYERS = ("conv1", "conv2")
# Larger batches push the first layer's maps out of the processor's cache.
CHUNK = 128


def shapes_for(classes: int) -> dict[str, tuple[int, ...]]:
    return {**SHAPES, "output": (classes, SHAPES["hidden"][0])}


def as_input(images: Images, device: torch.device | str = "cpu") -> Tensor:
    """Pixels in [0, 1], channels last in memory, where the CPU's convolutions are fastest."""
    pixels = torch.from_numpy(images * np.float32(1 / 255))
    return pixels.to(device).unsqueeze(3).permute(0, 3, 1, 2)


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
    """Test pooled responses against thresholds, which are shared or given for each image."""
    return squash(responses + bias[..., None, None])


@dataclass(frozen=True, eq=False)
class LeNet:
    """One parameter set. Tensors are named `<layer>.weight` and `<layer>.bias`."""

    tensors: dict[str, Tensor]

    @classmethod
    def of(cls, tensors: Mapping[str, Tensor], device: torch.device | str = "cpu") -> "LeNet":
        def placed(tensor: Tensor) -> Tensor:
            layout = torch.channels_last if tensor.ndim == 4 else torch.contiguous_format
            return tensor.detach().to(device, torch.float32, copy=True, memory_format=layout)

        return cls({name: placed(tensor) for name, tensor in tensors.items()})

    @classmethod
    def random(cls, seed: int, device: torch.device | str = "cpu", classes: int = 10) -> "LeNet":
        return cls.of(random_tensors(shapes_for(classes), seed), device)

    @property
    def device(self) -> torch.device:
        return self.tensors["conv1.weight"].device

    @cached_property
    def biases(self) -> dict[str, Floats]:
        return {name: self.tensors[f"{name}.bias"].numpy(force=True) for name in SWITCHED_LAYERS}

    def respond(self, layer: str, maps: Tensor) -> Tensor:
        """A convolution layer's pooled responses, before its thresholds."""
        return pool(functional.conv2d(maps, self.tensors[f"{layer}.weight"]))

    def classify(self, second_maps: Tensor) -> Tensor:
        hidden = squash(self._dense("hidden", second_maps.flatten(1)))
        return self._dense("output", hidden)

    def logits(
        self, pixels: Tensor, biases: Mapping[str, Tensor] = {}, scale: Tensor | None = None
    ) -> Tensor:
        """`scale` is polarity times gain. On the input it equals scaling conv1 before pooling."""
        maps = pixels if scale is None else pixels * scale.view(-1, 1, 1, 1)
        for layer in SWITCHED_LAYERS:
            bias = biases.get(layer, self.tensors[f"{layer}.bias"])
            maps = fire(self.respond(layer, maps), bias)
        return self.classify(maps)

    def probabilities(
        self, images: Images, biases: Mapping[str, Floats] = {}, scale: Floats | None = None
    ) -> Floats:
        result = np.empty((len(images), len(self.tensors["output.bias"])), np.float32)
        with torch.inference_mode():
            for start in range(0, len(images), CHUNK):
                chunk = slice(start, start + CHUNK)
                logits = self.logits(
                    as_input(images[chunk], self.device),
                    {layer: self.placed(bias[chunk]) for layer, bias in biases.items()},
                    None if scale is None else self.placed(scale[chunk]),
                )
                result[chunk] = logits.softmax(1).numpy(force=True)
        return result

    @torch.inference_mode()
    def responses(
        self, layer: str, images: Images, biases: Mapping[str, Floats], scale: Floats
    ) -> Floats:
        parts = []
        for start in range(0, len(images), CHUNK):
            chunk = slice(start, start + CHUNK)
            scales = self.placed(scale[chunk]).view(-1, 1, 1, 1)
            found = self.respond("conv1", as_input(images[chunk], self.device) * scales)
            if layer == "conv2":
                found = self.respond(layer, fire(found, self.placed(biases["conv1"][chunk])))
            parts.append(found)
        return torch.cat(parts).numpy(force=True)

    def tunable_logits(self, images: Images, biases: Mapping[str, Tensor], scale: float) -> Tensor:
        scales = torch.tensor([scale], dtype=torch.float32, device=self.device)
        return self.logits(as_input(images, self.device), biases, scales)

    def placed(self, array: Floats) -> Tensor:
        return torch.from_numpy(array).to(self.device, torch.float32)

    def sharpened(self, steepness: float) -> "LeNet":
        """The same network with tanh(steepness * x) as the activation of both convolutions."""
        return LeNet(
            {
                name: tensor * steepness if name.startswith(SWITCHED_LAYERS) else tensor
                for name, tensor in self.tensors.items()
            }
        )

    def _dense(self, layer: str, values: Tensor) -> Tensor:
        weight, bias = self.tensors[f"{layer}.weight"], self.tensors[f"{layer}.bias"]
        return functional.linear(values, weight, bias)


def random_tensors(shapes: Mapping[str, tuple[int, ...]], seed: int) -> dict[str, Tensor]:
    """Uniform weights within one over the root of the fan-in, and zero biases."""
    generator = torch.Generator().manual_seed(seed)
    tensors = {}
    for layer, shape in shapes.items():
        bound = math.prod(shape[1:]) ** -0.5
        tensors[f"{layer}.weight"] = torch.empty(shape).uniform_(-bound, bound, generator=generator)
        tensors[f"{layer}.bias"] = torch.zeros(shape[0])
    return tensors
