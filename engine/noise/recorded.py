"""A noise kind that replays a camera's recorded noise."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from engine.common.arrays import Floats
from engine.noise.kinds import NoiseKind

# The top level reaches this deviation, or else the recorded one with some room above it.
_TOP_DEVIATION, _MIN_TOP, _MAX_TOP = 0.12, 1.5, 10.0


class Recording(NamedTuple):
    """What a camera does to any picture. It holds nothing of the scene that it was learned from."""

    # The noise alone, as (frame, height, width, channel), as multiples of `spreads`.
    residuals: Floats
    # The noise's deviation at even steps of brightness from black to white, as (step, channel).
    spreads: Floats
    # What the camera adds to each channel for each of `colour_terms`. Only pairs show this,
    colours: Floats
    # and this: the deviation, in pixels, of its blur.
    blur: Floats

    @property
    def deviation(self) -> float:
        """The noise's deviation, averaged over all brightnesses."""
        return float(self.spreads.mean())

    @property
    def top(self) -> float:
        """The highest level that is worth offering. Level 1 is the noise as it was recorded."""
        return float(np.clip(round(2 * _TOP_DEVIATION / self.deviation) / 2, _MIN_TOP, _MAX_TOP))

    def replay(self, pixels: Floats, level: Floats, rng: Generator) -> Floats:
        """The pictures as this camera would give them, with its noise times each one's level."""
        count, height, width, _ = pixels.shape
        places = rng.random((count, 3)) * self.residuals.shape[:3]
        frame, top, left = places.astype(int).T[..., None, None]
        rows = (top + np.arange(height)[:, None]) % self.residuals.shape[1]
        columns = (left + np.arange(width)) % self.residuals.shape[2]
        seen = pixels = np.broadcast_to(pixels, (count, height, width, self.spreads.shape[1]))
        if self.blur:
            seen = np.stack([blurred(each, float(self.blur)) for each in seen])
        if self.colours.any():
            seen = seen + colour_terms(seen) @ self.colours
        seen = pixels + np.minimum(level, 1) * (seen - pixels)
        noise: Floats = level * spread_at(seen, self.spreads) * self.residuals[frame, rows, columns]
        return seen + noise


def colour_terms(pixels: Floats) -> Floats:
    """For each pixel: 1, its channels about mid-grey, and their squares."""
    centred = pixels - np.float32(0.5)
    return np.concatenate([np.ones_like(centred[..., :1]), centred, centred**2], -1)


def blurred(pixels: Floats, deviation: float) -> Floats:
    """One picture under a Gaussian blur, with its shape kept."""
    if not deviation:
        return pixels
    return np.asarray(cv2.GaussianBlur(pixels, (0, 0), deviation), np.float32).reshape(pixels.shape)


def spread_at(pixels: Floats, spreads: Floats) -> Floats:
    """The deviation that each pixel's noise has, by its brightness."""
    steps = np.rint(pixels.clip(0, 1) * (len(spreads) - 1)).astype(np.uint8)
    found: Floats = spreads[steps, np.arange(spreads.shape[1])]
    return found


def recorded_kind(name: str, recording: Recording, top: float) -> NoiseKind:
    """The kind that replays a recording."""
    residuals, spreads, colours, blur = recording
    channels = residuals.shape[-1]
    if (
        residuals.ndim != 4
        or not (residuals.size and 0 < top < np.inf and blur.shape == () and 0 <= blur < 100)
        or (spreads.shape, colours.shape) != ((256, channels), (2 * channels + 1, channels))
    ):
        raise ValueError("its recording has the wrong shape")

    def corrupt(pixels: Floats, level: Floats, rng: Generator) -> Floats:
        if pixels.shape[3] > channels:  # a grey recording, on a colour frame
            grey = pixels.mean(3, keepdims=True)
            return pixels + recording.replay(grey, level, rng) - grey
        noisy = recording.replay(pixels, level, rng)
        return noisy if pixels.shape[3] == channels else noisy.mean(3, keepdims=True)

    return NoiseKind(name, corrupt, top, "Multiple of the recorded noise", data=recording._asdict())
