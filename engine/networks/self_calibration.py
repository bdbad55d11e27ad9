"""Self-calibration of a frozen classifier, for noise that fits no row of its tables.

In the early layers, each neuron's mean and spread over one picture are moved part of the way to
what clean pictures give. That is a gain and a threshold for each neuron, taken from the picture
itself. No other frame has a say, so one object that stays in view cannot wash itself out, as it
does under batch-norm adaptation.
"""

from collections.abc import Mapping

import torch
from torch import Tensor

from engine.networks.wrapped import Watcher, WrappedNetwork

_TINY = 1e-6


class SelfCalibration:
    """For each layer, three rows: its neurons' usual means and variances within a clean picture,
    and the log-odds of the share of the way that each neuron is moved."""

    def __init__(self, tensors: Mapping[str, Tensor], classifier: WrappedNetwork) -> None:
        self.tensors = {
            name: rows.to(classifier.device).view(3, len(classifier.biases[name]))
            for name, rows in tensors.items()
        }

    @classmethod
    def measured(cls, outputs: Mapping[str, Tensor], classifier: WrappedNetwork) -> SelfCalibration:
        """An untrained calibration, from every layer's outputs on some clean pictures."""
        maps = [name for name in classifier.neuron_layers if outputs[name][0, 0].numel() > 1]
        tensors = {}
        # Later layers' statistics are those of the object more than of the noise.
        for name in maps[: (len(maps) + 1) // 2]:
            variance, mean = (each.mean(0) for each in torch.var_mean(outputs[name].flatten(2), 2))
            tensors[name] = torch.stack([mean, variance, torch.zeros_like(mean)])
        return cls(tensors, classifier)

    @property
    def layers(self) -> list[str]:
        """The layers that it acts on."""
        return list(self.tensors)

    def watcher(self, strength: Tensor) -> Watcher:
        """What calibrates the layers' outputs, at one strength or at one for each picture."""

        def calibrated(name: str, output: Tensor) -> Tensor:
            rows = self.tensors[name].to(output.device)
            usual_mean, usual_variance = rows[:2].detach()
            share = strength.clamp(0, 1).view(-1, 1) * rows[2].sigmoid()
            places = tuple(range(2, output.ndim))
            mean = output.mean(places).float()
            variance = (output.square().mean(places).float() - mean**2).clamp(min=0)
            gain = (
                1 - share + share * ((variance + _TINY) / (usual_variance + _TINY) + 1e-3)
            ).rsqrt()
            shift = usual_mean - gain * (usual_mean + share * (mean - usual_mean))
            gain, shift = (
                each.to(output.dtype)[(..., *[None] * len(places))] for each in (gain, shift)
            )
            return torch.addcmul(shift, output, gain)

        return calibrated
