"""The noise kinds, one short function each.

A function gets pixels in [0, 1] as (count, height, width, channels) and each image's level as
(count, 1, 1, 1). It draws from the generator image by image, so that the noise
does not depend on how a stream is cut into batches.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator

from engine.common.arrays import Flags, Floats
from engine.noise import camera

Corruption = Callable[[Floats, Floats, Generator], Floats]


@dataclass(frozen=True, eq=False)
class NoiseKind:
    """A kind of noise: built in, or a model's own. Its level goes from 0 to `top`."""

    name: str
    corrupt: Corruption
    top: float
    meaning: str
    # Repaints the image from its clean foreground, so even level 0 changes it.
    needs_foreground: bool = False
    # What it is made from, if anything, such as a recording. It is stored with its model.
    data: Mapping[str, Floats] = field(default_factory=dict)
    # Made for photos: `train` leaves it out, and prepares a model for every other built-in kind.
    for_photos: bool = False

    @property
    def levels(self) -> list[float]:
        """The 11 levels at which tables have rows and curves have points."""
        return [round(self.top * step / 10, 6) for step in range(11)]


# What a photo model measures when the noise is of none of its kinds. It cannot be injected.
UNKNOWN = "unknown"
Kinds = Mapping[str, NoiseKind]
# The built-in kinds. `Model.kinds` has these and the model's own.
KINDS: dict[str, NoiseKind] = {}


def _kind(
    name: str, top: float, meaning: str, needs_foreground: bool = False, for_photos: bool = False
) -> Callable[[Corruption], Corruption]:
    def register(corrupt: Corruption) -> Corruption:
        KINDS[name] = NoiseKind(
            name, corrupt, top, meaning, needs_foreground, for_photos=for_photos
        )
        return corrupt

    return register


@_kind("gaussian", 1.0, "Standard deviation of the added noise")
def _gaussian(pixels: Floats, level: Floats, rng: Generator) -> Floats:
    return pixels + level * rng.standard_normal(pixels.shape, np.float32)


@_kind("background", 1.0, "Grey of the background", needs_foreground=True)
def _background(pixels: Floats, level: Floats, rng: Generator) -> Floats:
    return np.where(pixels.any(axis=-1, keepdims=True), pixels / 2, level)


@_kind("salt-pepper", 0.7, "Share of pixels set to black or white")
def _salt_pepper(pixels: Floats, level: Floats, rng: Generator) -> Floats:
    draw = rng.random((*pixels.shape[:3], 1), np.float32)
    return np.where(draw < level, draw < level / 2, pixels)


@_kind("poisson", 1.0, "One over the root of the photon count at white")
def _poisson(pixels: Floats, level: Floats, rng: Generator) -> Floats:
    # Below this floor the noise is far less than one 8-bit step.
    peak = np.maximum(level, 1e-5) ** -2
    return rng.poisson(pixels * peak).astype(np.float32) / peak


@_kind("fog", 0.9, "Opacity of an uneven grey veil")
def _fog(pixels: Floats, level: Floats, rng: Generator) -> Floats:
    veil = 0.6 + 0.3 * smooth_field(pixels.shape, 4, rng)
    return pixels + level * (veil - pixels)


@_kind("glare", 0.9, "Brightness added to every pixel")
def _glare(pixels: Floats, level: Floats, rng: Generator) -> Floats:
    return pixels + level


@_kind("rain", 0.6, "Share of pixels under bright streaks")
def _rain(pixels: Floats, level: Floats, rng: Generator) -> Floats:
    streak = [(row, row // 2) for row in range(7)]
    return np.where(_scatter(pixels.shape, level, streak, rng), (pixels + 1) / 2, pixels)


@_kind("snow", 0.5, "Share of pixels under white flakes")
def _snow(pixels: Floats, level: Floats, rng: Generator) -> Floats:
    flake = [(0, 0), (0, 1), (1, 0), (1, 1)]
    return np.maximum(pixels, _scatter(pixels.shape, level, flake, rng))


def _each_picture(change: Callable[[Floats, float, Generator], Floats]) -> Corruption:
    def corrupt(pixels: Floats, level: Floats, rng: Generator) -> Floats:
        changed = pixels.copy()
        for row, amount in enumerate(np.broadcast_to(level.ravel(), len(pixels)).tolist()):
            changed[row] = change(pixels[row], amount, rng) if amount else pixels[row]
        return changed

    return corrupt


@_kind("blur", 1.0, "Defocus; at 1, a point spreads over 7% of the shorter side", for_photos=True)
@_each_picture
def _blur(pixels: Floats, level: float, rng: Generator) -> Floats:
    return camera.defocused(pixels, level * 0.035 * min(pixels.shape[:2]))


@_kind(
    "motion", 1.0, "Camera shake; at 1, a point moves by 12% of the shorter side", for_photos=True
)
@_each_picture
def _motion(pixels: Floats, level: float, rng: Generator) -> Floats:
    return camera.shaken(pixels, level * 0.12 * min(pixels.shape[:2]), rng)


@_kind("jpeg", 1.0, "Compression; the JPEG quality is 20 at 0.5, and 4 at 1", for_photos=True)
@_each_picture
def _jpeg(pixels: Floats, level: float, rng: Generator) -> Floats:
    return camera.compressed(pixels, round(100 * 0.04**level))


@_kind("low-light", 0.13, "Deviation of a dark sensor's grain, after demosaicing", for_photos=True)
@_each_picture
def _low_light(pixels: Floats, level: float, rng: Generator) -> Floats:
    grainy = pixels + level * camera.sensor_grain(pixels, rng)
    return camera.compressed(grainy, int(rng.integers(80, 99)))


def smooth_field(shape: Sequence[int], knots: int, rng: Generator) -> Floats:
    """For each image, values in [0, 1] that run smoothly between a grid of random knots."""
    count, height, width = shape[:3]

    def blend(size: int) -> Floats:
        distance = np.abs(np.linspace(0, knots - 1, size)[:, None] - np.arange(knots))
        return (np.cos(np.minimum(distance, 1) * np.pi / 2) ** 2).astype(np.float32)

    grid = rng.random((count, knots, knots), np.float32)
    return (blend(height) @ grid @ blend(width).T)[..., None]


def _scatter(
    shape: Sequence[int], share: Floats, stamp: Sequence[tuple[int, int]], rng: Generator
) -> Flags:
    """Drop `stamp` at random places until `share` of each image is covered, on average."""
    count, height, width = shape[:3]
    cell = max(1, min(height, width) // 112)  # drops stay visible on a large frame
    rows, columns = -(-height // cell), -(-width // cell)
    extra_rows, extra_columns = np.max(stamp, axis=0)
    draw = rng.random((count, 1 + (rows + extra_rows) * (columns + extra_columns)), np.float32)
    chances = draw[:, 1:].reshape(count, rows + extra_rows, columns + extra_columns, 1)
    origins = chances < 1 - (1 - share) ** (1 / len(stamp))
    covered = np.zeros((count, rows, columns, 1), bool)
    for row, column in stamp:
        covered |= origins[:, row : row + rows, column : column + columns]
    mirrored = draw[:, 0] < 0.5  # the wind blows from either side
    covered[mirrored] = covered[mirrored, :, ::-1]
    if cell > 1:
        covered = covered.repeat(cell, axis=1).repeat(cell, axis=2)
    return covered[:, :height, :width]
