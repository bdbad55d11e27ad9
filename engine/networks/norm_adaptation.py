"""Batch-norm adaptation, the usual rival: the layers take their statistics from recent pictures."""

from collections.abc import Mapping
from typing import override

import torch
from torch import Tensor, nn

from engine.common.arrays import Floats, Images
from engine.networks.network import Network
from engine.networks.wrapped import WrappedNetwork

WINDOW = 64
# While a stream has fewer pictures than this, the trained statistics stand in for the rest.
_AT_LEAST = 16


class NormAdaptation(Network):
    """Each picture is normalised by its own statistics and those of the pictures before it."""

    architecture = "bn-adapt"

    def __init__(self, classifier: WrappedNetwork, window: int | None = None) -> None:
        """With a `window`, it is one stream. Without, every call starts a stream of its own."""
        super().__init__()
        self.classifier, self._window = classifier, window
        self.norms = {
            name: layer
            for name, layer in classifier.module.named_modules()
            if isinstance(layer, nn.BatchNorm2d)
            and name in classifier.neuron_layers
            and layer.track_running_stats
        }
        self._recent: dict[str, Tensor] = {}

    @override
    def for_stream(self, stills: bool) -> Network:
        return NormAdaptation(self.classifier, 1 if stills else WINDOW)

    @override
    def forward(
        self, pixels: Tensor, biases: Mapping[str, Tensor] = {}, scale: Tensor | None = None
    ) -> Tensor:
        stream = self if self._window else NormAdaptation(self.classifier, WINDOW)
        with self.classifier.watched(list(self.norms), stream._adapted):
            logits: Tensor = self.classifier(pixels, biases)
        return logits

    @override
    def probabilities(
        self, images: Images, biases: Mapping[str, Floats] = {}, scale: Floats | None = None
    ) -> Floats:
        return Network.probabilities(
            self if self._window else self.for_stream(False), images, biases
        )

    @override
    def responses(
        self, layer: str, images: Images, biases: Mapping[str, Floats], scale: Floats
    ) -> Floats:
        return self.classifier.responses_within(self.for_stream(False), layer, images, biases)

    @override
    def normalised(self, logits: Tensor) -> Tensor:
        return self.classifier.normalised(logits)

    @property
    @override
    def biases(self) -> dict[str, Floats]:
        return self.classifier.biases

    @property
    @override
    def neuron_layers(self) -> list[str]:
        return self.classifier.neuron_layers

    def _adapted(self, name: str, output: Tensor) -> Tensor:
        layer = self.norms[name]
        assert self._window and layer.running_var is not None
        centred = output - layer.bias[:, None, None]
        moments = torch.stack([centred.mean((2, 3)), centred.square().mean((2, 3))], 1).detach()
        known = torch.cat([self._recent.get(name, moments[:0]), moments])
        self._recent[name] = known[max(len(known) - self._window + 1, 0) :]
        places = torch.arange(len(known), device=output.device)
        ages = places[-len(output) :, None] - places
        votes = ((ages >= 0) & (ages < self._window)).float()
        counts = votes.sum(1, keepdim=True)
        mean, square = torch.einsum("pk,kmn->mpn", votes, known) / counts.clamp(min=_AT_LEAST)
        # The layer's output has, on the training data, a mean of 0 and this variance.
        slack = layer.weight**2 * layer.eps / (layer.running_var + layer.eps)
        square = square + (1 - counts / _AT_LEAST).clamp(min=0) * (layer.weight**2 - slack)
        gain = layer.weight.abs() * ((square - mean**2).clamp(min=0) + slack + 1e-20).rsqrt()
        return torch.addcmul(
            (layer.bias - mean * gain)[..., None, None], centred, gain[..., None, None]
        )
