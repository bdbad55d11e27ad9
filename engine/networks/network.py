"""The interface of every classifier whose biases can switch."""

from collections.abc import Callable, Iterator, Mapping
from typing import ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from engine.common.arrays import Floats, Images
from engine.networks.tensors import as_input, sent

# From amounts added to each layer's biases to class probabilities.
Rescorer = Callable[[Mapping[str, Floats]], Floats]
_CPU_BATCH, _ACCELERATOR_BATCH = 8, 32


class Abilities(NamedTuple):
    """What the rest of the program may ask of an architecture."""

    # Its first layer is linear in the pixels, so its gain and polarity can switch too.
    reversible: bool = False
    # It answers thousands of images a second on one thread.
    quick: bool = False
    # Its weights are ours, so `train` can make further parameter sets of it.
    trainable: bool = False


class Network(nn.Module):
    """One parameter set. A subclass gives `forward`, `biases` and `responses`."""

    # Its name in a model's record.
    architecture: ClassVar[str]
    abilities: ClassVar[Abilities] = Abilities()

    def forward(
        self, pixels: Tensor, biases: Mapping[str, Tensor] = {}, scale: Tensor | None = None
    ) -> Tensor:
        """Logits for pixels in [0, 1], with `biases` in place of those layers' own. `scale` is
        polarity times gain, for a network that is reversible."""
        raise NotImplementedError

    @property
    def biases(self) -> dict[str, Floats]:
        """By layer, the network's own values of all that can switch."""
        raise NotImplementedError

    def responses(
        self, layer: str, images: Images, biases: Mapping[str, Floats], scale: Floats
    ) -> Floats:
        """What a layer's thresholds are tested against, as (image, neuron, height, width)."""
        raise NotImplementedError

    @property
    def neuron_layers(self) -> list[str]:
        """The layers that have `responses`, in the order in which an image passes them."""
        return list(self.biases)

    @property
    def tensors(self) -> dict[str, Tensor]:
        """The weights and biases, by the names that they are stored under."""
        return dict(self.state_dict())

    @property
    def added_weights(self) -> int:
        """The number of weights in a stage that stands in front of the classifier."""
        return 0

    @property
    def self_calibrates(self) -> bool:
        """Whether it can adjust its layers to a picture whose noise is of no known kind."""
        return False

    def for_stream(self, stills: bool) -> Network:
        """The network for one stream: itself, unless it remembers earlier images."""
        return self

    @property
    def device(self) -> torch.device:
        """Where the network runs."""
        return next(self.parameters()).device

    @torch.inference_mode()
    def probabilities(
        self, images: Images, biases: Mapping[str, Floats] = {}, scale: Floats | None = None
    ) -> Floats:
        """Class probabilities. `biases` and `scale` have one row for each image."""
        chunks = [self.normalised(self(*inputs)) for inputs in self.chunks(images, biases, scale)]
        return torch.cat(chunks).numpy(force=True)

    def normalised(self, logits: Tensor) -> Tensor:
        """The probabilities that `forward`'s output stands for."""
        return logits.softmax(1)

    def chunks(
        self, images: Images, biases: Mapping[str, Floats], scale: Floats | None
    ) -> Iterator[tuple[Tensor, dict[str, Tensor], Tensor | None]]:
        """`forward`'s arguments for a few neighbouring images at a time. A layer gets one row
        of biases if they all share it, which is quicker."""
        size = _CPU_BATCH if self.device.type == "cpu" else _ACCELERATOR_BATCH
        for first in range(0, len(images), size):
            part = slice(first, first + size)
            own = {name: np.array(rows[part]) for name, rows in biases.items()}
            setting = {
                name: self.placed(rows[0] if (rows == rows[0]).all() else rows)
                for name, rows in own.items()
            }
            yield as_input(images[part], self.device), setting, None

    def rescorer(self, images: Images, biases: Mapping[str, Floats], scale: Floats) -> Rescorer:
        """A function that answers these images again after their biases have moved."""
        return lambda offsets: self.probabilities(images, with_offsets(biases, offsets), scale)

    def placed(self, array: Floats) -> Tensor:
        """An array as a float32 tensor on the network's device."""
        return sent(torch.from_numpy(array).float(), self.device)


def with_offsets(biases: Mapping[str, Floats], offsets: Mapping[str, Floats]) -> dict[str, Floats]:
    """Each layer's biases plus its offsets, if it has any."""
    return {
        name: rows + offsets[name] if name in offsets else rows for name, rows in biases.items()
    }
