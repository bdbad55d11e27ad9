"""Any torch image classifier, frozen, with its biases and normalisation shifts made switchable."""

import copy
import threading
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from engine.common.arrays import Floats, Images
from engine.common.errors import UserError

_NORMALISERS = (nn.BatchNorm2d, nn.InstanceNorm2d, nn.GroupNorm, nn.LayerNorm)
_CHUNK = 8


class WrappedNetwork:
    def __init__(
        self, module: nn.Module, mean: Sequence[float], std: Sequence[float], device: str = "cpu"
    ) -> None:
        """Works on a copy, so the caller's module never changes. `mean` and `std` normalise
        pixels in [0, 1], and have one value for a grey network."""
        self.device = torch.device(device)
        self._module = copy.deepcopy(module).float().eval().requires_grad_(False).to(self.device)
        for weight in self._module.parameters():
            if weight.ndim == 4:  # as the pixels are, or every call would reorder them
                weight.data = weight.data.contiguous(memory_format=torch.channels_last)
        self.biases = _switchable_biases(self._module)
        self.tensors = dict(self._module.state_dict())
        self.mean, self.std = list(mean), list(std)
        self._mean, self._std = (
            torch.tensor(values, device=self.device).view(1, -1, 1, 1) for values in (mean, std)
        )
        # A call swaps the module's biases while it runs, and two threads may share one model.
        self._lock = threading.RLock()

    @torch.inference_mode()
    def probabilities(
        self, images: Images, biases: Mapping[str, Floats] = {}, scale: Floats | None = None
    ) -> Floats:
        logits = [self._logits(*run) for run in self._runs(images, biases)]
        return torch.cat(logits).softmax(1).numpy(force=True)

    @torch.inference_mode()
    def responses(
        self, layer: str, images: Images, biases: Mapping[str, Floats], scale: Floats
    ) -> Floats:
        width = len(self.biases[layer])
        outputs: list[Tensor] = []

        def keep(module: Any, inputs: object, output: Tensor) -> None:
            if output.ndim != 4 or output.shape[1] != width:
                output = output.movedim(-1, 1)
            maps = output.reshape(len(output), width, output.shape[2] if output.ndim > 2 else 1, -1)
            outputs.append(maps - module.bias[:, None, None])

        with self._lock, self._module.get_submodule(layer).register_forward_hook(keep):
            self.probabilities(images, biases)
        return torch.cat(outputs).numpy(force=True)

    def tunable_logits(self, images: Images, biases: Mapping[str, Tensor], scale: float) -> Tensor:
        # Half precision halves the time where the hardware has it, and gradients tolerate it.
        native = self.device.type == "cpu" and torch.cpu.get_capabilities().get(
            "avx512_bf16", False
        )
        with torch.autocast("cpu", torch.bfloat16, enabled=native):
            return self._logits(images, biases).float()

    def _logits(self, images: Images, biases: Mapping[str, Tensor]) -> Tensor:
        pixels = torch.from_numpy(images * np.float32(1 / 255)).to(self.device)
        pixels = pixels.view(*images.shape[:3], -1).permute(0, 3, 1, 2)
        swapped = {f"{layer}.bias": bias for layer, bias in biases.items()}
        with self._lock:
            inputs = (pixels - self._mean) / self._std
            output = torch.func.functional_call(self._module, swapped, (inputs,))
        logits: Tensor = getattr(output, "logits", output)
        return logits

    def _runs(
        self, images: Images, biases: Mapping[str, Floats]
    ) -> Iterator[tuple[Images, dict[str, Tensor]]]:
        """Neighbouring images that have the same biases go through together."""
        starts = np.arange(len(images)) % _CHUNK == 0
        for rows in biases.values():
            starts[1:] |= (rows[1:] != rows[:-1]).any(1)
        firsts = np.flatnonzero(starts)
        for first, run in zip(firsts, np.split(images, firsts[1:]), strict=True):
            row = {
                name: torch.tensor(rows[first], device=self.device) for name, rows in biases.items()
            }
            yield run, row


def _switchable_biases(module: nn.Module) -> dict[str, Floats]:
    layers = dict(module.named_modules())
    biases = {
        name: layer.bias.numpy(force=True)
        for name, layer in layers.items()
        if isinstance(layer, (nn.Conv2d, *_NORMALISERS))
        and layer.bias is not None
        and layer.bias.ndim == 1
    }
    if not biases or not any(isinstance(layer, nn.Conv2d) for layer in layers.values()):
        raise UserError(
            "This model has no convolution biases or normalisation shifts to tune. "
            "Choose a convolutional classifier, such as microsoft/resnet-18."
        )
    return biases
