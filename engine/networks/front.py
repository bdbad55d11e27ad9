"""The front: a small restoring network whose weights serve all noise, and whose biases switch."""

from collections.abc import Mapping
from typing import override

import torch
from torch import Tensor, nn
from torch.nn import functional

from engine.networks.in_place import plus_rows
from engine.networks.tensors import EmptyConv, centred, filled, random_tensors, weight_shapes

# Four switched numbers that are no neuron's: how much of each step a picture gets. All are 0 for a
# clean picture, which then passes untouched.
MIX = "mix"
EVEN_LIGHT, STRETCH, RESTORE, CALIBRATE = range(4)
# The mean and the deviation of a usual photo's pixels.
_MEAN, _CONTRAST = 0.45, 0.22
# The convolutions halve a picture three times.
_STRIDE = 8
# Each layer's inputs, outputs, kernel side and stride, in the order of a picture's way.
_LAYERS = {
    "fine1": (12, 32, 3, 1),
    "fine2": (32, 32, 1, 1),
    "middle1": (32, 48, 3, 2),
    "middle2": (48, 48, 3, 1),
    "coarse1": (48, 64, 3, 2),
    "coarse2": (64, 64, 3, 1),
    "to_middle": (64, 48, 1, 1),
    "middle3": (48, 48, 3, 1),
    "to_fine": (48, 128, 1, 1),
    "fine3": (32, 32, 3, 1),
    "pixels": (32, 24, 1, 1),
}


class Front(nn.Module):
    """Evens out the light, stretches the contrast, and adds a U-Net's correction."""

    def __init__(self) -> None:
        """The layers have no values yet: use `of` or `random`."""
        super().__init__()
        for name, (inputs, outputs, side, stride) in _LAYERS.items():
            self.add_module(name, EmptyConv(inputs, outputs, side, stride, side // 2))

    @classmethod
    def of(cls, tensors: Mapping[str, Tensor], device: torch.device | str = "cpu") -> Front:
        """The front with these weights."""
        return filled(cls(), tensors, device)

    @classmethod
    def random(cls, seed: int, device: torch.device | str = "cpu") -> Front:
        """An untrained front, which changes a picture only a little."""
        tensors = random_tensors(weight_shapes(cls()), seed)
        gains = {name: 0.1 if name.startswith("pixels") else 1.7 for name in tensors}
        return cls.of({name: gains[name] * each for name, each in tensors.items()}, device)

    @property
    def biases(self) -> dict[str, Tensor]:
        """By layer, the front's own values of all that can switch."""
        own = {name: self.get_parameter(f"{name}.bias") for name in _LAYERS}
        return own | {MIX: own["fine1"].new_zeros(4)}

    @property
    def inner_filters(self) -> list[Tensor]:
        """The weights of all layers but the last."""
        return [self.get_parameter(f"{name}.weight") for name in list(_LAYERS)[:-1]]

    @override
    def forward(
        self,
        pixels: Tensor,
        biases: Mapping[str, Tensor],
        responses: dict[str, Tensor] | None = None,
    ) -> Tensor:
        """The restored pixels. Each of `biases` is one row, or one for each picture. `responses`
        gets what each layer's thresholds are tested against."""
        mix = biases[MIX].view(-1, 4, 1, 1, 1).unbind(1)
        pixels = pixels + mix[EVEN_LIGHT] * (_MEAN - _light(pixels))
        rest, mean, contrast = centred(pixels)
        more = mix[STRETCH] * (_CONTRAST / (contrast + 0.003) - 1)
        pixels = torch.addcmul(pixels + mix[STRETCH] * (_MEAN - mean), rest, more)
        return pixels + mix[RESTORE] * self._correction(pixels, biases, responses)

    def _correction(
        self, pixels: Tensor, biases: Mapping[str, Tensor], responses: dict[str, Tensor] | None
    ) -> Tensor:
        def layer(name: str, maps: Tensor) -> Tensor:
            convolution: nn.Conv2d = getattr(self, name)
            found = functional.conv2d(
                maps, convolution.weight, None, convolution.stride, convolution.padding
            )
            if responses is not None:
                responses[name] = found.clone()
            return plus_rows(found, biases[name])

        _, channels, height, width = pixels.shape
        margins = 0, -width % _STRIDE, 0, -height % _STRIDE
        colour = functional.pad(pixels.expand(-1, 3, -1, -1), margins, "replicate")
        maps = functional.pixel_unshuffle((colour - _MEAN) / _CONTRAST, 2)
        maps = maps.contiguous(memory_format=torch.channels_last)
        fine = layer("fine2", layer("fine1", maps).relu_()).relu_()
        middle = layer("middle1", fine).relu_()
        middle = middle + layer("middle2", middle).relu_()
        coarse = layer("coarse1", middle).relu_()
        coarse = coarse + layer("coarse2", coarse).relu_()
        middle = middle + functional.interpolate(layer("to_middle", coarse), scale_factor=2)
        middle = middle + layer("middle3", middle).relu_()
        fine = fine + functional.pixel_shuffle(layer("to_fine", middle), 2)
        # Each value gets an amount to add, and a share of itself to drop. So the layers need only
        # see that a pixel is spoilt, and need not carry its value in order to cancel it.
        added, dropped = layer("pixels", fine + layer("fine3", fine).relu_()).float().chunk(2, 1)
        change = functional.pixel_shuffle(added - dropped * maps, 2)[..., :height, :width]
        return _CONTRAST * (change if channels == 3 else change.mean(1, keepdim=True))


def _light(pixels: Tensor) -> Tensor:
    """The brightness around each pixel, over about 40 pixels."""
    grey = functional.avg_pool2d(pixels, _STRIDE, ceil_mode=True).mean(1, keepdim=True)
    for _ in range(3):
        grey = functional.avg_pool2d(functional.pad(grey, (1, 1, 1, 1), "replicate"), 3, 1)
    return functional.interpolate(grey, pixels.shape[2:], mode="bilinear")
