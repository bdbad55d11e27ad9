"""The finder's two main networks: one spots digits, and one maps the ink of each."""

from itertools import pairwise
from typing import override

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval

from engine.common.arrays import Floats

# The spotter answers once for each square of this many pixels.
CELL = 4
# The side of the close-up that the tracer sees.
CLOSE_UP = 40
# The tracer's class for a close-up that shows no whole digit.
NO_DIGIT = 10


class Layer(nn.Sequential):
    """A convolution with batch norm and ReLU. With `halves`, its maps are half the size."""

    def __init__(self, inputs: int, outputs: int, halves: bool = False, size: int = 3) -> None:
        convolution = nn.Conv2d(inputs, outputs, size, 1 + halves, (size - 1) // 2, bias=False)
        super().__init__(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class UNet(nn.Module):
    """Halves its input once for each of `widths`, then doubles it again `rises` times."""

    def __init__(self, planes: int, widths: tuple[int, ...], rises: int) -> None:
        super().__init__()
        stem = nn.Sequential(Layer(planes, widths[0], True, 4), Layer(widths[0], widths[0]))
        self.down = nn.ModuleList([stem])
        for narrow, wide in pairwise(widths):
            self.down.append(nn.Sequential(Layer(narrow, wide, True), Layer(wide, wide)))
        steps = list(pairwise(widths[::-1]))[:rises]
        self.narrow = nn.ModuleList(nn.Conv2d(wide, narrow, 1) for wide, narrow in steps)
        self.up = nn.ModuleList(Layer(narrow, narrow) for _, narrow in steps)

    @override
    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        maps, skips = planes.contiguous(memory_format=torch.channels_last), []
        for down in self.down:
            skips.append(maps := down(maps))
        for narrow, up, skip in zip(self.narrow, self.up, skips[-2::-1]):
            maps = up(functional.interpolate(narrow(maps), scale_factor=2) + skip)
        return maps, skips[-1]


class Spotter(nn.Module):
    """Gives five numbers for each cell: the log-odds that a digit is centred there, the centre's
    offset across and down in cells, and the logarithms of the width and height in cells."""

    def __init__(self) -> None:
        super().__init__()
        self.body, self.head = UNet(2, (16, 32, 48, 64), 2), nn.Conv2d(32, 5, 1)
        nn.init.constant_(self.head.bias[:1], -4)  # type: ignore[index]  # few cells hold a centre

    @override
    def forward(self, planes: Tensor) -> Tensor:
        return self.head(self.body(planes)[0])


class Tracer(nn.Module):
    """Gives the log-odds of the marked digit's ink at each pixel of a close-up, as if written with
    MNIST's pen, and a score for each digit and for `NO_DIGIT`."""

    def __init__(self) -> None:
        super().__init__()
        self.body = UNet(3, (16, 32, 64), 2)
        self.ink = nn.Sequential(nn.Conv2d(16, 4, 3, padding=1), nn.PixelShuffle(2))
        self.verdict = nn.Sequential(Layer(64, 96, True), nn.Flatten(), nn.Linear(96 * 3 * 3, 11))

    @override
    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        fine, coarse = self.body(planes)
        return self.ink(fine)[:, 0], self.verdict(coarse)


def for_inference(network: nn.Module) -> None:
    """Freeze a trained network, and fold each batch norm into its convolution for speed."""
    for layer in list(network.eval().modules()):
        if isinstance(layer, Layer):
            layer[0], layer[1] = fuse_conv_bn_eval(layer[0], layer[1]), nn.Identity()  # type: ignore[type-var,arg-type]
    network.requires_grad_(False).to(memory_format=torch.channels_last)


def chance(odds: Floats | float) -> Floats:
    """The chance that log-odds stand for. SciPy has this, but takes a third of a second to load."""
    return np.asarray(0.5 + 0.5 * np.tanh(odds / 2))
