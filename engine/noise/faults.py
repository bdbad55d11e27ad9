"""Random faults of no named kind. Self-calibration is trained on them.

Each function gets one picture's pixels in [0, 1] and a severity from 0 to 1, and draws the rest.
"""

import cv2
import numpy as np
from numpy.random import Generator

from engine.common.arrays import Floats
from engine.noise import camera

_BLENDS = cv2.INTER_NEAREST, cv2.INTER_LINEAR, cv2.INTER_CUBIC, cv2.INTER_AREA


def random_fault(pixels: Floats, severity: float, rng: Generator) -> Floats:
    """The picture, as (height, width, channels), with one to three random faults."""
    faults = [_toned, _toned, _echoed, _warped, _covered, _covered, _covered, _resampled, _banded]
    count = rng.choice([1, 2, 3], p=[0.55, 0.35, 0.1])
    for index in rng.choice(len(faults), count, replace=False):
        changed = faults[index](pixels, float(severity * count**-0.3), rng)
        pixels = np.asarray(changed, np.float32).reshape(pixels.shape).clip(0, 1)
    return pixels


def _texture(pixels: Floats, cell: float, rng: Generator, stretch: float = 1) -> Floats:
    """Smooth random values of deviation 1, which change over about `cell` pixels."""
    height, width = pixels.shape[:2]
    side = int(1.5 * max(height, width) / cell) + 4
    turn = np.asarray(
        cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(0, 180), 1 / cell)
    )
    turn[0] /= stretch
    field = cv2.warpAffine(
        rng.standard_normal((side, side), np.float32),
        turn,
        (width, height),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_WRAP,
    )
    return np.asarray((field - field.mean()) / (field.std() + 1e-6), np.float32)


def _toned(pixels: Floats, severity: float, rng: Generator) -> Floats:
    """Wrong exposure, contrast or colour."""
    if rng.random() < 0.5:
        pixels = pixels ** float(np.exp(severity * rng.uniform(-1.5, 1.5)))
        return pixels * np.exp(severity * rng.normal(0, 0.35, pixels.shape[2])).astype(np.float32)
    contrast = float(rng.uniform(0.03, 0.3) ** severity)
    ground = pixels.mean((0, 1)) if rng.random() < 0.5 else np.float32(rng.random())
    return contrast * pixels + (1 - contrast) * ground


def _echoed(pixels: Floats, severity: float, rng: Generator) -> Floats:
    """Copies of the picture that are slightly shifted, turned or scaled."""
    height, width = pixels.shape[:2]
    turn, zoom, *shift = rng.normal(0, (5, 0.1, 0.03 * width, 0.03 * height)) * (
        rng.random(4) < 0.5
    )
    copies = []
    for part in severity * np.linspace(-1, 1, rng.integers(2, 7)):
        move = cv2.getRotationMatrix2D((width / 2, height / 2), part * turn, 1 + part * zoom)
        move[:, 2] += part * np.add(shift, 0.01 * width)
        copies.append(cv2.warpAffine(pixels, move, (width, height), borderMode=cv2.BORDER_REFLECT))
    return np.asarray(sum(copies)) / len(copies)


def _warped(pixels: Floats, severity: float, rng: Generator) -> Floats:
    """Seen through hot air or rough glass."""
    cell = float(np.exp(rng.uniform(0, 2.7)))
    reach = severity * (1.2 + 0.3 * cell) * min(pixels.shape[:2]) / 224
    rows, columns = np.indices(pixels.shape[:2], np.float32)
    across, down = (each + reach * _texture(pixels, cell, rng) for each in (columns, rows))
    return np.asarray(cv2.remap(pixels, across, down, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT))


def _covered(pixels: Floats, severity: float, rng: Generator) -> Floats:
    """Dirt, scratches or clouds, of any fineness and colour, in front of the picture."""
    finest, stretch = np.exp(rng.uniform((0, -1.5), (2.5, 2.3))).tolist()
    roughness = rng.uniform(0.4, 2)
    layers = (
        _texture(pixels, finest * 3**octave, rng, max(stretch, 1)) * roughness**octave
        for octave in range(int(rng.integers(1, 4)))
    )
    field = np.asarray(sum(layers))
    field = field / (field.std() + 1e-6)
    if rng.random() < 0.5:
        cover = (field - (1.9 - 1.3 * severity)) * rng.uniform(0.7, 4) + severity * rng.uniform(
            0, 0.4
        )
        cover = cover.clip(severity * rng.uniform(-0.4, 0.4), rng.uniform(0.6, 1)).clip(0)
    else:
        cover = (severity * (rng.uniform(0.3, 0.65) + rng.uniform(0.1, 0.25) * field)).clip(0, 0.9)
    shade = rng.uniform(0.7, 1.3) if rng.random() < 0.7 else rng.uniform(0, 0.5)
    colour = np.asarray(shade + rng.normal(0, 0.06, pixels.shape[2]), np.float32)
    return pixels + np.asarray(cover, np.float32)[..., None] * (colour - pixels)


def _resampled(pixels: Floats, severity: float, rng: Generator) -> Floats:
    """Too few pixels or shades, or too much sharpening."""
    height, width = pixels.shape[:2]
    if (choice := rng.random()) < 0.2:
        shades = round(2 + 10 * (1 - severity))
        return np.rint(pixels * shades) / shades
    if choice < 0.35:
        return pixels + 5 * severity * (pixels - camera.defocused(pixels, rng.uniform(1, 4)))
    factor = 1 + severity * rng.uniform(2.5, 5.5) * min(height, width) / 224
    down, up = (_BLENDS[index] for index in rng.integers(4, size=2))
    size = max(1, round(width / factor)), max(1, round(height / factor))
    small = cv2.resize(pixels, size, interpolation=down)
    return np.asarray(cv2.resize(small, (width, height), interpolation=up))


def _banded(pixels: Floats, severity: float, rng: Generator) -> Floats:
    """Stripes or mottling from interference, in grey or in colour."""
    cell, stretch = float(np.exp(rng.uniform(0.3, 2))), int(rng.choice([1, 60]))
    planes = [_texture(pixels, cell, rng, stretch) for _ in range(rng.choice([1, pixels.shape[2]]))]
    return pixels + float(severity * rng.uniform(0.1, 0.22)) * np.stack(planes, 2)
