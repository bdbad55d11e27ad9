"""A noise kind that replays a recording."""

from functools import partial

import numpy as np
from numpy.random import Generator

from engine.common.arrays import Floats
from engine.noise.kinds import NoiseKind


def recorded_kind(name: str, residuals: Floats, top: float) -> NoiseKind:
    """A kind that adds parts of `residuals`, the noise alone as (frame, height, width, channel)."""
    if residuals.ndim != 4 or not residuals.size or not 0 < top < np.inf:
        raise ValueError("a recording needs frames, and a highest level above 0")
    replay = partial(_replay, residuals)
    return NoiseKind(name, replay, top, "Multiple of the recorded noise", data=residuals)


def _replay(residuals: Floats, pixels: Floats, level: Floats, rng: Generator) -> Floats:
    count, height, width, channels = pixels.shape
    frame, top, left = (rng.random((count, 3)) * residuals.shape[:3]).astype(int).T[..., None, None]
    rows = (top + np.arange(height)[:, None]) % residuals.shape[1]
    columns = (left + np.arange(width)) % residuals.shape[2]
    noise = residuals[frame, rows, columns]
    return pixels + level * (noise if noise.shape[3] <= channels else noise.mean(3, keepdims=True))
