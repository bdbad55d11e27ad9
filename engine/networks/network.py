"""What the pipeline asks of a network: the paper's LeNet, or a user's own module."""

from collections.abc import Mapping
from typing import Protocol

import torch
from torch import Tensor

from engine.common.arrays import Floats, Images


class Network(Protocol):
    @property
    def tensors(self) -> dict[str, Tensor]: ...

    @property
    def device(self) -> torch.device: ...

    @property
    def biases(self) -> dict[str, Floats]:
        """The network's own values of the biases that can switch, first layer first."""

    def probabilities(
        self, images: Images, biases: Mapping[str, Floats] = {}, scale: Floats | None = None
    ) -> Floats:
        """`biases` and `scale` (polarity times gain) have one row for each image."""

    def responses(
        self, layer: str, images: Images, biases: Mapping[str, Floats], scale: Floats
    ) -> Floats:
        """What a layer's thresholds are tested against, as (image, neuron, height, width)."""

    def tunable_logits(self, images: Images, biases: Mapping[str, Tensor], scale: float) -> Tensor:
        """One setting for all images, with gradients for the biases."""
