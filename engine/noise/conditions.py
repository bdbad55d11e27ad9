"""Conditions that no bias table covers, for developing and for testing self-calibration.

`random_light`, `defocused` and `random_noise` make the calibrator's training data. `DEVELOPMENT`
holds the conditions that guided the design. `HELD_OUT` holds faults of other sorts, which nothing
is trained, tuned or chosen on, and which are scored on the test set only.
"""

import io
from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image

from engine.common.arrays import Floats, Images
from engine.noise.injector import corrupt, through_camera
from engine.noise.kinds import KINDS, smooth_field

Condition = Callable[[Images, Generator], Images]


def _uniform(pixels: Floats, low: float, high: float, rng: Generator) -> Floats:
    """One number for each image."""
    return rng.uniform(low, high, (len(pixels), 1, 1, 1)).astype(np.float32)


def random_light(images: Images, rng: Generator) -> Images:
    """Any exposure: dim or washed out, perhaps inverted, perhaps unevenly lit."""

    def relight(pixels: Floats) -> Floats:
        def sometimes(chance: float, values: Floats | float) -> Floats:
            return np.where(_uniform(pixels, 0, 1, rng) < chance, values, np.float32(0))

        def field() -> Floats:
            smooth = smooth_field(pixels.shape, 2, rng)
            bumpy = smooth_field(pixels.shape, 3, rng)
            return smooth + sometimes(0.3, bumpy - smooth)

        pixels = pixels ** np.exp(sometimes(0.2, _uniform(pixels, -1, 1, rng)))
        pixels = pixels + sometimes(0.5, 1 - 2 * pixels)
        contrast = 1 - sometimes(0.8, _uniform(pixels, 0, 0.94, rng))
        pixels = contrast * pixels + sometimes(0.7, (1 - contrast) * _uniform(pixels, 0, 1, rng))
        pixels = pixels * (1 - sometimes(0.3, _uniform(pixels, 0, 1, rng) * field()))
        return pixels + sometimes(0.3, _uniform(pixels, 0, 1, rng) * (field() - 0.3))

    return through_camera(images, relight)


def defocused(images: Images, sigma: float) -> Images:
    """The images under a Gaussian blur."""
    return _each(images, lambda image: cv2.GaussianBlur(image, (0, 0), sigma))


def stacked(*noises: tuple[str, float]) -> Condition:
    """The condition of these noises, one after the other."""

    def apply(images: Images, rng: Generator) -> Images:
        for kind, level in noises:
            images = corrupt(images, kind, level, rng)
        return images

    return apply


def random_noise(images: Images, rng: Generator, first: bool) -> Images:
    """One random kind for the batch, at a random level for each image, mostly mild."""
    kinds = [kind for kind in KINDS.values() if first or not kind.needs_foreground]
    kind = KINDS["gaussian"] if rng.random() < 0.3 else kinds[rng.integers(len(kinds))]
    levels = kind.top * rng.random(len(images)) ** (1 if first else 2)
    return corrupt(images, kind.name, levels, rng)


def _each(images: Images, change: Callable[[Images], object]) -> Images:
    return np.stack([np.asarray(change(image), np.uint8) for image in images])


def _pixelwise(change: Callable[[Floats, Generator], Floats]) -> Condition:
    return lambda images, rng: through_camera(images, lambda pixels: change(pixels, rng))


def _axes(pixels: Floats) -> tuple[Floats, Floats]:
    _, height, width, _ = pixels.shape
    return np.linspace(-1, 1, height)[:, None, None], np.linspace(-1, 1, width)[:, None]


def _ramp(pixels: Floats, rng: Generator) -> Floats:
    down, across = _axes(pixels)
    angle = _uniform(pixels, 0, 2 * np.pi, rng)
    return down * np.sin(angle) + across * np.cos(angle)


def _hard_shadow(pixels: Floats, rng: Generator) -> Floats:
    return (0.9 - 0.7 * pixels) * np.where(_ramp(pixels, rng) > 0.1, 0.75, 1)


def _flicker(pixels: Floats, rng: Generator) -> Floats:
    bands = np.sin(9 * _axes(pixels)[0] + _uniform(pixels, 0, 2 * np.pi, rng))
    return 0.5 + 0.45 * pixels + 0.08 * bands


def _speckle(pixels: Floats, rng: Generator) -> Floats:
    return (0.4 + 0.4 * pixels) * (1 + 0.25 * rng.standard_normal(pixels.shape))


def _ruled_paper(pixels: Floats, rng: Generator) -> Floats:
    rows = np.arange(pixels.shape[1])[:, None, None] + rng.integers(9, size=(len(pixels), 1, 1, 1))
    return np.where(rows % 9 == 0, 0.7, 0.9) * (1 - 0.8 * pixels)


def _column_pattern(pixels: Floats, rng: Generator) -> Floats:
    columns = rng.standard_normal((len(pixels), 1, pixels.shape[2], 1))
    return 0.25 + 0.2 * pixels + 0.03 * columns


def _shaken_at_dusk(images: Images, rng: Generator) -> Images:
    shaken = _each(images, lambda image: cv2.blur(image, (5, 1)))
    return through_camera(shaken, lambda pixels: 0.1 + 0.15 * pixels)


def _compressed(images: Images, rng: Generator) -> Images:
    def jpeg(image: Images) -> Image.Image:
        file = io.BytesIO()
        Image.fromarray(image).save(file, "JPEG", quality=15)
        return Image.open(file)

    return _each(through_camera(images, lambda pixels: 0.55 + 0.3 * pixels), jpeg)


def _vignette(pixels: Floats, rng: Generator) -> Floats:
    down, across = _axes(pixels)
    return (0.85 - 0.6 * pixels) * (1 - _uniform(pixels, 0.15, 0.3, rng) * (down**2 + across**2))


def _moire(pixels: Floats, rng: Generator) -> Floats:
    waves = np.sin(_uniform(pixels, 14, 26, rng) * _ramp(pixels, rng))
    return (0.3 + 0.5 * pixels) * (1 + 0.3 * waves)


def _show_through(pixels: Floats, rng: Generator) -> Floats:
    """Writing on the back of thin paper: here the same digit, upside down."""
    return 0.9 - 0.65 * np.maximum(pixels, _uniform(pixels, 0.15, 0.35, rng) * pixels[:, ::-1])


def _dead_rows(pixels: Floats, rng: Generator) -> Floats:
    return (0.2 + 0.6 * pixels) * (rng.random((*pixels.shape[:2], 1, 1)) > 0.1)


def _stained_paper(pixels: Floats, rng: Generator) -> Floats:
    stains = smooth_field(pixels.shape, 6, rng) > 0.65
    return np.where(stains, 0.68, 0.85) * (1 - 0.7 * pixels)


def _dying_pen(pixels: Floats, rng: Generator) -> Floats:
    return 0.8 - 0.45 * pixels * smooth_field(pixels.shape, 10, rng)


def _halftone(pixels: Floats, rng: Generator) -> Floats:
    screen = np.resize(np.array([[0.125, 0.625], [0.875, 0.375]]), (pixels.shape[1], 2))
    dots = screen[:, np.arange(pixels.shape[2]) % 2, None]
    return np.where(0.15 + 0.8 * pixels > dots, 0.15, 0.9)


def _oversharpened(images: Images, rng: Generator) -> Images:
    def sharpen(image: Images) -> object:
        return cv2.addWeighted(image, 4, cv2.GaussianBlur(image, (0, 0), 1.5), -3, 0)

    def grainy_paper(pixels: Floats) -> Floats:
        return 0.65 - 0.25 * pixels + 0.02 * rng.standard_normal(pixels.shape)

    return _each(through_camera(images, grainy_paper), sharpen)


DEVELOPMENT: dict[str, Condition] = {
    "dim room": _pixelwise(lambda pixels, rng: 0.15 * pixels),
    "washed out": _pixelwise(lambda pixels, rng: 0.45 + 0.15 * pixels),
    "inverted": _pixelwise(lambda pixels, rng: 1 - pixels),
    "uneven light": _pixelwise(lambda pixels, rng: 0.5 * pixels + 0.35 + 0.25 * _ramp(pixels, rng)),
    "inverted, noisy": lambda images, rng: corrupt(255 - images, "gaussian", 0.5, rng),
    "fog, then gaussian": stacked(("fog", 0.6), ("gaussian", 0.2)),
    "glare, then salt-pepper": stacked(("glare", 0.5), ("salt-pepper", 0.2)),
    "snow, then fog": stacked(("snow", 0.2), ("fog", 0.6)),
    "rain, then gaussian": stacked(("rain", 0.3), ("gaussian", 0.4)),
    "hard shadow on paper": _pixelwise(_hard_shadow),
    "flickering lamp": _pixelwise(_flicker),
    "speckle": _pixelwise(_speckle),
    "ruled paper": _pixelwise(_ruled_paper),
    "sensor column pattern": _pixelwise(_column_pattern),
    "camera shake at dusk": _shaken_at_dusk,
    "heavy JPEG": _compressed,
}
HELD_OUT: dict[str, Condition] = {
    "vignette on paper": _pixelwise(_vignette),
    "moiré": _pixelwise(_moire),
    "show-through": _pixelwise(_show_through),
    "dead sensor rows": _pixelwise(_dead_rows),
    "stained paper": _pixelwise(_stained_paper),
    "dying pen": _pixelwise(_dying_pen),
    "halftone print": _pixelwise(_halftone),
    "oversharpened": _oversharpened,
}
CONDITIONS = DEVELOPMENT | HELD_OUT
