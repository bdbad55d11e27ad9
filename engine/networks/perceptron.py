"""The small dense networks: the noise estimator and the calibrator."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import Tensor
from torch.nn import functional

from engine.networks.lenet import random_tensors


@dataclass(frozen=True, eq=False)
class Perceptron:
    """Standardises its input, then applies dense layers named 0, 1, ... with ReLU between."""

    tensors: dict[str, Tensor]

    @classmethod
    def random(cls, sample: Tensor, widths: Sequence[int], seed: int) -> "Perceptron":
        sizes = pairwise([sample.shape[1], *widths])
        shapes = {str(layer): (outputs, inputs) for layer, (inputs, outputs) in enumerate(sizes)}
        scaling = {"centre": sample.mean(0), "spread": sample.std(0) + 1e-4}
        return cls(random_tensors(shapes, seed) | scaling)

    @property
    def parameters(self) -> list[Tensor]:
        return [tensor for name, tensor in self.tensors.items() if name[0].isdigit()]

    def __call__(self, values: Tensor) -> Tensor:
        values = (values - self.tensors["centre"]) / self.tensors["spread"]
        for layer in range(len(self.parameters) // 2):
            weight, bias = self.tensors[f"{layer}.weight"], self.tensors[f"{layer}.bias"]
            values = functional.linear(torch.relu(values) if layer else values, weight, bias)
        return values
