"""What a lens, a shaking hand, a sensor and a codec do to one picture.

Pixels are float32 in [0, 1], as (height, width, channels).
"""

from typing import Any

import cv2
import numpy as np
from numpy.random import Generator

from engine.common.arrays import Floats

# Kernels are drawn this many times too large and then shrunk, so that any size is smooth.
_FINE = 9


def convolved(pixels: Floats, kernel: Floats) -> Floats:
    """The picture under a blur kernel, which is scaled to keep the brightness."""
    return _shaped(cv2.filter2D(pixels, -1, kernel / kernel.sum()), pixels)


def defocused(pixels: Floats, radius: float) -> Floats:
    """Each point spread over a disc of this radius, in pixels."""
    canvas = _canvas(radius)
    cv2.circle(canvas, (len(canvas) // 2,) * 2, round(_FINE * radius), (1,), -1)
    return convolved(pixels, _kernel(canvas))


def shaken(pixels: Floats, length: float, rng: Generator) -> Floats:
    """Each point smeared along a gently bent path of this length, at an uneven speed."""
    angle, bend, haste = rng.uniform((0, -0.8, -0.8), (2 * np.pi, 0.8, 0.8))
    time = np.linspace(-0.5, 0.5, 8 * _FINE * round(length + 1))
    along = time + haste * (time**2 - 0.25)
    path = _FINE * length * np.exp(1j * angle) * (along + 0.5j * bend * along**2)
    path -= path.mean()
    canvas = _canvas(np.abs(path).max() / _FINE)
    rows, columns = np.rint([path.imag, path.real]).astype(int) + len(canvas) // 2
    np.add.at(canvas, (rows, columns), 1)
    return convolved(pixels, _kernel(canvas))


def compressed(pixels: Floats, quality: int) -> Floats:
    """The picture after a round trip through JPEG."""
    stored = np.rint(255 * pixels.clip(0, 1)[..., ::-1]).astype(np.uint8)
    packed = cv2.imencode(".jpg", stored, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    unpacked = _shaped(cv2.imdecode(packed, cv2.IMREAD_UNCHANGED), pixels)
    return unpacked[..., ::-1] * np.float32(1 / 255)


def sensor_grain(pixels: Floats, rng: Generator) -> Floats:
    """The grain of a random camera at high gain, with a deviation of 1 at mid-grey.

    Each photosite's noise is independent. Demosaicing, white balance and the camera's own noise
    reduction then smear it into coloured blotches, and the tone curve lessens it in highlights.
    """
    height, width, channels = pixels.shape
    red, blue, smoothing, blotch, colour, shoulder = rng.uniform(
        (1, 1, 0.2, 0.4, 0.3, 0), (1.8, 1.8, 0.9, 2.5, 1.3, 1.2)
    ).tolist()
    sites = rng.standard_normal((height + 4, width + 4), np.float32)
    raw = (4096 * sites + 32768).clip(0, 65535).astype(np.uint16)
    grain: Any = cv2.cvtColor(raw, cv2.COLOR_BayerRGGB2RGB).astype(np.float32) - 32768
    grain = cv2.transform(grain, np.diag([red, 1, blue]))
    luma = cv2.transform(grain, np.tile([0.3, 0.59, 0.11], (3, 1)))
    chroma = cv2.GaussianBlur(grain - luma, (0, 0), blotch) * (colour * (1 + blotch) / 2)
    grain = cv2.GaussianBlur(luma, (0, 0), smoothing) + chroma * (channels > 1)
    grain = grain[2:-2, 2:-2, :channels] / np.sqrt(np.square(grain).mean())
    return grain * (1 + shoulder * (0.5 - pixels))


def _canvas(reach: float) -> Floats:
    return np.zeros((_FINE * (2 * int(np.ceil(reach)) + 1),) * 2, np.float32)


def _kernel(canvas: Floats) -> Floats:
    side = len(canvas) // _FINE
    return canvas.reshape(side, _FINE, side, _FINE).sum((1, 3))


def _shaped(result: object, like: Floats) -> Floats:
    """OpenCV drops the channel axis of a grey picture."""
    return np.asarray(result, np.float32).reshape(like.shape)
