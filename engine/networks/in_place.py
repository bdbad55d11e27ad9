"""Layers that overwrite their input when they only answer. That spares a network a fifth of its
time, which goes into getting fresh memory."""

from typing import override

import torch
from torch import Tensor, nn


def is_traced() -> bool:
    """Whether the steps are being recorded for an export."""
    return torch.jit.is_tracing() or torch.compiler.is_exporting()


def _may_overwrite(maps: Tensor) -> bool:
    """Whether the maps were made by a pass that keeps no gradient. Weights never are."""
    return not is_traced() and torch.is_inference_mode_enabled() and maps.is_inference()


def plus_rows(maps: Tensor, rows: Tensor) -> Tensor:
    """A layer's fresh output, as (image, neuron, ...), with an amount added for each neuron."""
    amounts = rows.to(maps.dtype)[(..., *[None] * (maps.ndim - 2))]
    return maps.add_(amounts) if _may_overwrite(maps) else maps + amounts


class _BatchNorm(nn.BatchNorm2d):
    @override
    def forward(self, input: Tensor) -> Tensor:
        mean, variance = self.running_mean, self.running_var
        if mean is None or variance is None or not (self.affine and _may_overwrite(input)):
            return super().forward(input)
        gain = self.weight * (variance + self.eps).rsqrt()
        shift = self.bias - mean * gain
        return torch.addcmul(shift[:, None, None], input, gain[:, None, None], out=input)


class _ReLU(nn.ReLU):
    @override
    def forward(self, input: Tensor) -> Tensor:
        return input.relu_() if _may_overwrite(input) else super().forward(input)


_OVERWRITING: dict[type, type] = {nn.BatchNorm2d: _BatchNorm, nn.ReLU: _ReLU}


def set_overwriting(module: nn.Module, on: bool) -> None:
    """Turns it on or off in all of a module's layers. It is wrong for a module that uses such a
    layer's input again, so the caller must compare the answers."""
    swaps = _OVERWRITING if on else {ours: plain for plain, ours in _OVERWRITING.items()}
    for layer in module.modules():
        layer.__class__ = swaps.get(type(layer), type(layer))
