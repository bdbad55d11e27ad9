"""Reads the noise in a frame's own pixels round a digit, before it is shrunk or redrawn."""

import math
from typing import override

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from engine.common.arrays import Floats, Picture
from engine.common.boxes import Box
from engine.noise.injector import CLEAN, Noise
from engine.noise.kinds import KINDS

# The kinds that can fall on a whole frame. The gauge's last class is for none of them.
FRAME_KINDS = ("gaussian", "salt-pepper", "poisson", "fog", "glare", "rain", "snow")
# About this many pixels are sampled each way.
_SAMPLES = 48
# Closer together at the ends, where the ink and sparse noise show.
_QUANTILES = (1 - np.cos(np.linspace(0, np.pi, 34)[1:-1])) / 2


class Gauge(nn.Module):
    """From `pixel_statistics`, scores each of `FRAME_KINDS` and a clean picture, and gives each
    kind's level as a share of its range."""

    def __init__(self) -> None:
        super().__init__()
        inputs, outputs = 4 * len(_QUANTILES), 2 * len(FRAME_KINDS) + 1
        hidden = nn.Linear(inputs, 128), nn.ReLU(), nn.Linear(128, 96), nn.ReLU()
        self.layers = nn.Sequential(nn.BatchNorm1d(inputs), *hidden, nn.Linear(96, outputs))

    @override
    def forward(self, statistics: Tensor) -> tuple[Tensor, Tensor]:
        answer = self.layers(statistics)
        return answer[:, len(FRAME_KINDS) :], answer[:, : len(FRAME_KINDS)]


def pixel_statistics(frame: Picture, box: Box) -> Floats:
    """Quantiles of the pixels round `box`, of their local medians, and of how the two differ."""
    reach = max(0.7 * box.width, 0.7 * box.height, _SAMPLES / 2)
    across, down = (box.left + box.right) / 2, (box.top + box.bottom) / 2
    # Pixels are picked and never averaged, across the frame or across colours: a mean hides noise.
    step = max(round(2 * reach / _SAMPLES), 1)
    rows, columns = (
        slice(max(int(middle - reach), 0), math.ceil(middle + reach), step)
        for middle in (down, across)
    )
    pixels = np.ascontiguousarray((frame if frame.ndim == 2 else frame[..., 1])[rows, columns])
    medians = cv2.medianBlur(pixels, 3).astype(np.float32)
    planes = np.stack([pixels, medians, pixels - medians, np.log1p(np.abs(pixels - medians))])
    ordered = np.sort(planes.reshape(len(planes), -1), axis=1)
    return ordered[:, (_QUANTILES * pixels.size).astype(int)].ravel()


@torch.inference_mode()
def picture_noise(gauge: Gauge, frame: Picture, box: Box) -> Noise:
    """The kind and level of the noise round the digit in `box`."""
    scores, shares = gauge(torch.from_numpy(pixel_statistics(frame, box)[None]))
    if (best := int(scores.argmax())) == len(FRAME_KINDS):
        return CLEAN
    kind = KINDS[FRAME_KINDS[best]]
    return Noise(kind.name, kind.top * float(shares[0, best].clamp(0, 1)))
