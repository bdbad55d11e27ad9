"""Recognises a picture that is already one digit in MNIST's format, and needs no finding."""

from typing import override

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from engine.common.arrays import Picture
from engine.preparation.digits.networks import Layer
from engine.sources.mnist import BODY, SIDE
from engine.sources.pictures import grey, resized

# The gate's classes.
LIGHT_INK, DARK_INK, OTHER = range(3)
# The share of its contrast that an enlarged digit may have beyond its thumbnail.
_MOST_DETAIL = 0.3
# The least side and contrast of a picture that can show a digit.
_LEAST_SIDE, _LEAST_INK = 8, 40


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
    if height < SIDE:
        return _tiny_digit(grey(frame))
    image = thumbnail(frame)
    verdict = int(gate(torch.from_numpy(image[None])).argmax())
    if verdict == OTHER or _has_finer_detail(frame, image):
        return None
    return image, verdict == DARK_INK


def _tiny_digit(pixels: Picture) -> tuple[Picture, bool] | None:
    """A picture under MNIST's size has room for just one digit. If it was cut off at the ink, as
    postal digits are, it gets MNIST's margin."""
    ground = int(np.median(pixels))
    ink = np.abs(pixels.astype(int) - ground)
    if len(pixels) < _LEAST_SIDE or ink.max() < _LEAST_INK:
        return None
    _, _, width, height = cv2.boundingRect((ink > ink.max() / 4).astype(np.uint8))
    side = BODY if max(width, height) > 0.85 * len(pixels) else SIDE
    image = np.pad(resized(pixels, side, side), (SIDE - side) // 2, constant_values=ground)
    mass = cv2.moments(cv2.absdiff(image, np.full_like(image, ground)))
    shift = [round(SIDE / 2 - mass[moment] / max(mass["m00"], 1)) for moment in ("m01", "m10")]
    return np.roll(image, shift, (0, 1)), bool(pixels.mean() < ground)


def _has_finer_detail(frame: Picture, image: Picture) -> bool:
    """Whether the frame is more than its thumbnail enlarged, in blocks or smoothly. A sharp photo
    of a digit can pass for MNIST's as a thumbnail, and reads far better redrawn."""
    if len(frame) < 3 * SIDE:
        return False
    side, pixels = min(len(frame), 10 * SIDE), grey(frame)
    pixels = resized(pixels, side, side).astype(np.float32)
    blends = cv2.INTER_NEAREST_EXACT, cv2.INTER_LINEAR, cv2.INTER_CUBIC
    enlarged = (cv2.resize(image, (side, side), interpolation=blend) for blend in blends)
    return bool(min((pixels - each).std() for each in enlarged) > _MOST_DETAIL * pixels.std())
