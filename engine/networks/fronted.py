"""A frozen classifier behind a front. The biases of both switch together."""

from collections.abc import Mapping
from functools import cached_property
from typing import override

import torch
from torch import Tensor

from engine.common.arrays import Floats, Images
from engine.networks.front import CALIBRATE, MIX, Front
from engine.networks.in_place import is_traced
from engine.networks.network import Network
from engine.networks.self_calibration import SelfCalibration
from engine.networks.wrapped import WrappedNetwork

# What the front's layers' names start with.
FRONT = "front."


class FrontedNetwork(Network):
    """Where a setting's mix is all zero, the front is skipped and the classifier runs alone."""

    architecture = "fronted"

    def __init__(
        self,
        front: Front,
        classifier: WrappedNetwork,
        calibration: SelfCalibration,
        offsets: Mapping[str, Tensor] = {},
    ) -> None:
        """`offsets` are added to the layers' own biases for good, as `mixed` has them."""
        super().__init__()
        self.front, self.classifier, self.calibration = front, classifier, calibration
        self._offsets = {
            name: each.detach().to(self.device).float() for name, each in offsets.items()
        }

    @classmethod
    def of(cls, tensors: Mapping[str, Tensor], classifier: WrappedNetwork) -> FrontedNetwork:
        """The network that has these `tensors`, before this classifier."""

        def under(prefix: str) -> dict[str, Tensor]:
            names = (name for name in tensors if name.startswith(prefix))
            return {name.removeprefix(prefix): tensors[name] for name in names}

        calibration = SelfCalibration(under("calibration."), classifier)
        return cls(
            Front.of(under(FRONT), classifier.device), classifier, calibration, under("offsets.")
        )

    @property
    @override
    def tensors(self) -> dict[str, Tensor]:
        """All but the classifier's, which are not ours to store."""
        groups = {
            FRONT: self.front.state_dict(),
            "calibration.": self.calibration.tensors,
            "offsets.": self._offsets,
        }
        return {
            prefix + name: each for prefix, group in groups.items() for name, each in group.items()
        }

    @property
    def own_biases(self) -> dict[str, Tensor]:
        """`biases` as tensors. The classifier's come first, as in its other parameter sets."""
        front = {FRONT + name: bias for name, bias in self.front.biases.items()}
        own = self.classifier.own_biases | front
        return own | {name: own[name] + offset for name, offset in self._offsets.items()}

    @cached_property
    @override
    def biases(self) -> dict[str, Floats]:
        return {name: bias.numpy(force=True) for name, bias in self.own_biases.items()}

    @property
    @override
    def neuron_layers(self) -> list[str]:
        front = [FRONT + name for name in self.front.biases if name != MIX]
        return front + self.classifier.neuron_layers

    @property
    @override
    def added_weights(self) -> int:
        return sum(tensor.numel() for tensor in self.front.parameters())

    @property
    @override
    def self_calibrates(self) -> bool:
        return bool(self.calibration.layers)

    @override
    def forward(
        self, pixels: Tensor, biases: Mapping[str, Tensor] = {}, scale: Tensor | None = None
    ) -> Tensor:
        front, rest = self._divided(biases)
        # A trace follows one path, which must then serve every picture.
        tracing = is_traced()
        if tracing or (noisy := front[MIX].any(-1)).all():
            pixels = self.front(pixels, front)
        elif noisy.any():
            rows = {name: bias.expand(len(pixels), -1)[noisy] for name, bias in front.items()}
            pixels = pixels.index_put((noisy,), self.front(pixels[noisy], rows))
        strength = front[MIX][..., CALIBRATE]
        layers = self.calibration.layers if tracing or strength.any() else []
        if layers:  # as rows, biases are added after the calibration, which would undo them
            rest = {name: bias.expand(pixels.shape[0], -1) for name, bias in rest.items()}
        with self.classifier.watched(layers, self.calibration.watcher(strength)):
            logits: Tensor = self.classifier(pixels, rest)
        return logits

    @override
    def normalised(self, logits: Tensor) -> Tensor:
        return self.classifier.normalised(logits)

    @override
    @torch.inference_mode()
    def responses(
        self, layer: str, images: Images, biases: Mapping[str, Floats], scale: Floats
    ) -> Floats:
        if layer in self.classifier.biases:
            return self.classifier.responses_within(self, layer, images, biases)
        parts = []
        for pixels, setting, _ in self.chunks(images, biases, None):
            found: dict[str, Tensor] = {}
            self.front(pixels, self._divided(setting)[0], found)
            parts.append(found[layer.removeprefix(FRONT)])
        return torch.cat(parts).numpy(force=True)

    def _divided(self, biases: Mapping[str, Tensor]) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
        """The front's biases, and the classifier's."""
        whole = self.own_biases | dict(biases)
        front = {name: whole.pop(FRONT + name) for name in self.front.biases}
        return front, whole
