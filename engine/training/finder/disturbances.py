"""The noise that the finder is trained under. docs/digits.md lists sorts that are kept out."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from engine.common.arrays import Floats
from engine.noise import camera
from engine.noise.kinds import KINDS
from engine.preparation.digits.picture_noise import FRAME_KINDS
from engine.training.finder.staging import Staged, field, texture
from engine.training.finder.writing import spread

# How well a noisy digit must still correlate with its ink. Learning to find digits that nobody
# could see would teach the networks to find them in pure noise.
_LEGIBLE = 0.5


def disturbed(scene: Staged, rng: Generator) -> Floats:
    """The scene's pixels under up to three disturbances, in either polarity."""
    pixels = scene.pixels.astype(np.float32)
    if rng.random() < 0.1:
        pixels = 1 - pixels
    noisy = pixels
    for index in rng.integers(len(_DISTURBANCES), size=rng.choice(4, p=(0.25, 0.4, 0.25, 0.1))):
        noisy = _DISTURBANCES[index](noisy, rng).clip(0, 1).astype(np.float32, copy=False)
    for _ in range(4):
        if noisy is pixels or _is_legible(noisy, scene):
            break
        noisy = (noisy + pixels) / 2
    return noisy + spread(0.0003, 0.008, rng) * rng.integers(2) * _white(noisy, rng)


def _is_legible(pixels: Floats, scene: Staged) -> bool:
    if not scene.digits:
        return True
    box = scene.digits[len(scene.digits) // 2].box
    size = max(box.width, box.height)
    left, top, right, bottom = (box + size * np.array([-0.2, -0.2, 0.2, 0.2])).clip(0).astype(int)
    pair = np.dstack([each[top : bottom + 1, left : right + 1] for each in (pixels, scene.ink)])
    fine, coarse = (cv2.blur(pair, (1 + 2 * round(size * share),) * 2) for share in (0.04, 0.25))
    seen, ink = (fine - coarse).reshape(-1, 2).T
    return bool(abs(seen @ ink) >= _LEGIBLE * np.sqrt((seen @ seen) * (ink @ ink)))


def _white(pixels: Floats, rng: Generator) -> Floats:
    return rng.standard_normal(pixels.shape, np.float32)


def _shape(pixels: Floats) -> tuple[int, int]:
    return len(pixels), pixels.shape[1]


def _app_kind(pixels: Floats, rng: Generator) -> Floats:
    """One of the app's own kinds, as it looks when the frame has been shrunk since."""
    kind = KINDS[str(rng.choice(FRAME_KINDS))]
    level = np.full((1, 1, 1, 1), kind.top * rng.uniform(0.05, 0.9), np.float32)
    zoom = int(rng.integers(1, 3))
    large = np.asarray(cv2.resize(pixels, None, fx=zoom, fy=zoom), np.float32)[None, ..., None]
    noisy = kind.corrupt(large, level, rng)[0, ..., 0].clip(0, 1).astype(np.float32)
    return np.asarray(cv2.resize(noisy, pixels.shape[::-1], interpolation=cv2.INTER_AREA))


def _grain(pixels: Floats, rng: Generator) -> Floats:
    grain = (
        _white(pixels, rng) if rng.random() < 0.6 else field(_shape(pixels), spread(1, 3, rng), rng)
    )
    return pixels + spread(0.01, 0.4, rng) * grain


def _fine_cover(pixels: Floats, rng: Generator) -> Floats:
    """Flakes or dust far smaller than a pixel, which cover a wavering share of each."""
    share = rng.uniform(0.1, 0.6) + spread(0.02, 0.25, rng) * _white(pixels, rng)
    return pixels + share.clip(0, 1) * (rng.choice([0, 0.5, 1, 1]) - pixels)


def _flakes(pixels: Floats, rng: Generator) -> Floats:
    """Flakes, drops, spatter or slanting streaks, light or dark."""
    height, width = pixels.shape
    stretch = spread(2, 10, rng) if rng.random() < 0.35 else 1
    blobs = field((height, width), spread(1, 5 if stretch == 1 else 2, rng), rng, stretch)
    lean = np.array([[1, rng.normal(0, 0.5), 0], [0, 1, 0]])
    leaning = cv2.warpAffine(blobs, lean, (width, height), borderMode=cv2.BORDER_WRAP)
    cover = ((leaning - rng.uniform(0.3, 1.8)) * spread(1, 6, rng)).clip(0, 1) * rng.uniform(0.4, 1)
    return pixels + cover * (rng.choice([0, rng.random(), 1, 1]) - pixels)


def _mist(pixels: Floats, rng: Generator) -> Floats:
    shape, cell = _shape(pixels), spread(8, 60, rng)
    clouds = field(shape, cell, rng) + 0.5 * field(shape, cell / 2, rng)
    clouds += rng.uniform(0, 0.3) * field(shape, cell / 4, rng)
    veil = rng.uniform(0.5, 0.95) + spread(0.02, 0.15, rng) * clouds
    return pixels + rng.uniform(0.4, 0.9) * (veil - pixels)


def _blotches(pixels: Floats, rng: Generator) -> Floats:
    blobs = field(_shape(pixels), spread(3, 25, rng), rng)
    if rng.random() < 0.5:  # stains with an edge
        blobs = ((blobs - rng.uniform(0, 1.2)) * spread(1, 8, rng)).clip(0, 1) * rng.choice(
            [-2, -2, 2]
        )
    return pixels + spread(0.04, 0.3, rng) * blobs * (pixels if rng.random() < 0.5 else 1)


def _bands(pixels: Floats, rng: Generator) -> Floats:
    if rng.random() < 0.4:
        return pixels + spread(0.02, 0.2, rng) * texture(_shape(pixels), rng)
    down, across = np.ogrid[: len(pixels), : pixels.shape[1]]
    angle = rng.choice([0, 0, np.pi / 2, rng.uniform(0, np.pi)])
    phase = (down * np.cos(angle) + across * np.sin(angle)) * 2 * np.pi / spread(2.5, 50, rng)
    waves = (np.sin(phase.astype(np.float32) + rng.uniform(0, 7)) * spread(1, 4, rng)).clip(-1, 1)
    return pixels + spread(0.03, 0.3, rng) * waves * (pixels if rng.random() < 0.5 else 1)


def _dark(pixels: Floats, rng: Generator) -> Floats:
    return pixels * spread(0.05, 0.5, rng) + spread(0.001, 0.03, rng) * _white(pixels, rng)


def _blur(pixels: Floats, rng: Generator) -> Floats:
    return np.asarray(
        cv2.GaussianBlur(pixels, (0, 0), spread(0.3, 1.5, rng), None, spread(0.3, 1.5, rng))
    )


def _shake(pixels: Floats, rng: Generator) -> Floats:
    return camera.shaken(pixels[..., None], rng.uniform(1.5, 5), rng).reshape(pixels.shape)


def _jpeg(pixels: Floats, rng: Generator) -> Floats:
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(20, 90))]
    _, packed = cv2.imencode(".jpg", (pixels * 255).astype(np.uint8), quality)
    return np.asarray(cv2.imdecode(packed, cv2.IMREAD_GRAYSCALE), np.float32) / 255


_DISTURBANCES: list[Callable[[Floats, Generator], Floats]] = [
    *(_app_kind, _grain, _flakes) * 2,
    *(_fine_cover, _mist, _blotches, _bands, _dark, _blur, _shake, _jpeg),
]
