"""Noise as it comes with a picture: at the source's size, and then compressed and resized."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from engine.common.arrays import Floats, Picture
from engine.noise import camera
from engine.noise.faults import random_fault
from engine.noise.injector import Noise, through_camera
from engine.noise.kinds import UNKNOWN, Kinds

# Independent grain averages out when a picture is shrunk. Its level is what reaches the network.
_GRAINS = ("gaussian", "poisson", "low-light")


def arrived(
    picture: Picture, stack: Sequence[Noise], kinds: Kinds, rng: Generator, direct: float = 0.4
) -> Picture:
    """A network input in these noises. With the chance `direct`, they go straight into it.
    Otherwise they go into a source of another size, which is mostly stored as a JPEG."""
    height, width = picture.shape[:2]
    zoom, quality = 1.0, 0
    if rng.random() >= direct:
        zoom = rng.uniform(0.8, 1) if rng.random() < 0.65 else rng.uniform(1, 1.8)
        quality = int(rng.integers(60, 98)) * (rng.random() < 0.75)

    def change(batch: Floats) -> Floats:
        pixels = _resized(batch[0], round(height * zoom), round(width * zoom))
        for kind, level in stack:
            if kind == UNKNOWN:
                pixels = random_fault(pixels, level, rng)
            elif level:
                at_source = np.full(
                    (1, 1, 1, 1), level * max(zoom, 1) ** (kind in _GRAINS), np.float32
                )
                pixels = kinds[kind].corrupt(pixels[None], at_source, rng)[0].clip(0, 1)
        pixels = camera.compressed(pixels, quality) if quality else pixels
        return _resized(pixels, height, width)[None]

    noisy: Picture = through_camera(picture[None], change)[0]
    return noisy


def _resized(pixels: Floats, height: int, width: int) -> Floats:
    if pixels.shape[:2] == (height, width):
        return pixels
    blend = cv2.INTER_AREA if height < 0.79 * len(pixels) else cv2.INTER_CUBIC
    resized = cv2.resize(np.asarray(pixels, np.float32), (width, height), interpolation=blend)
    return np.asarray(resized, np.float32).reshape(height, width, -1).clip(0, 1)
