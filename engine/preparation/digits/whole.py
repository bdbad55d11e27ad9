"""Recognises a picture that is already one digit in MNIST's format, and needs no finding."""

from typing import override

import numpy as np
import torch
from torch import Tensor, nn

from engine.common.arrays import Picture
from engine.preparation.digits.networks import Layer
from engine.sources.mnist import SIDE
from engine.sources.pictures import grey, resized

# The gate's classes.
LIGHT_INK, DARK_INK, OTHER = range(3)


class Gate(nn.Module):
    """Scores 8-bit thumbnails as an MNIST digit under any noise, its negative, or anything else."""

    def __init__(self) -> None:
        super().__init__()
        maps = Layer(1, 16, True, 4), Layer(16, 32, True), Layer(32, 32), Layer(32, 48, True)
        self.layers = nn.Sequential(*maps, nn.Flatten(), nn.Linear(48 * 4 * 4, 3))

    @override
    def forward(self, thumbnails: Tensor) -> Tensor:
        return self.layers(thumbnails[:, None] / 64 - 2)


def thumbnail(frame: Picture) -> Picture:
    """The frame at MNIST's size. Each pixel is the middle of its part of the frame and not the
    mean, so a digit that was enlarged comes back as it was, with all of its noise."""
    return np.ascontiguousarray(resized(grey(frame), 3 * SIDE, 3 * SIDE)[1::3, 1::3])


@torch.inference_mode()
def whole_digit(gate: Gate, frame: Picture) -> tuple[Picture, bool] | None:
    """The frame's thumbnail and whether its ink is dark, or None if it is not in MNIST's format."""
    height, width = frame.shape[:2]
    if abs(height - width) > 0.05 * height:
        return None
    image = thumbnail(frame)
    verdict = int(gate(torch.from_numpy(image[None])).argmax())
    return None if verdict == OTHER else (image, verdict == DARK_INK)
