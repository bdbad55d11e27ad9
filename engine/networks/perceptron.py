"""The small dense network of the noise estimator and the calibrator."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import override

import torch
from torch import Tensor, nn

from engine.networks.tensors import EmptyLinear, filled, random_tensors, weight_shapes


class Perceptron(nn.Module):
    """Standardises its input, then applies dense layers named 0, 1, ... with ReLU between."""

    def __init__(self, widths: Sequence[int]) -> None:
        """`widths` starts with the input's. There are no values yet: use `of` or `random`."""
        super().__init__()
        self.centre = nn.Buffer(torch.empty(widths[0]))
        self.spread = nn.Buffer(torch.empty(widths[0]))
        for number, sizes in enumerate(pairwise(widths)):
            self.add_module(str(number), EmptyLinear(*sizes))

    @classmethod
    def of(cls, tensors: Mapping[str, Tensor]) -> Perceptron:
        """The network with these weights."""
        widths = [len(tensors[f"{number}.bias"]) for number in range(len(tensors) // 2 - 1)]
        return filled(cls([len(tensors["centre"]), *widths]), tensors)

    @classmethod
    def random(cls, sample: Tensor, widths: Sequence[int], seed: int) -> Perceptron:
        """An untrained network for inputs like the rows of `sample`."""
        shapes = weight_shapes(cls([sample.shape[1], *widths]))
        scaling = {"centre": sample.mean(0), "spread": sample.std(0) + 1e-4}
        return cls.of(random_tensors(shapes, seed) | scaling)

    @override
    def forward(self, values: Tensor) -> Tensor:
        values = (values - self.centre) / self.spread
        for number, layer in enumerate(self.children()):
            values = layer(torch.relu(values) if number else values)
        return values
