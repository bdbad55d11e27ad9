"""Trains the two small networks that judge a picture as a whole: the gate and the gauge."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from engine.common.arrays import Floats, Images, Ints, Picture
from engine.noise.injector import corrupt
from engine.noise.kinds import KINDS
from engine.preparation.digits.picture_noise import FRAME_KINDS, Gauge, pixel_statistics
from engine.preparation.digits.whole import DARK_INK, LIGHT_INK, OTHER, Gate, thumbnail
from engine.sources.mnist import SIDE, Dataset
from engine.sources.pictures import resized
from engine.training.finder.disturbances import disturbed
from engine.training.finder.glyphs import Glyph
from engine.training.finder.staging import stage, stage_clutter

Batch = tuple[Tensor, ...]
# Their negatives are dark ink on grey paper, like any photo, and photos read best redrawn.
_VEILS = ("fog", "glare", "background")


def gate_batches(
    data: Dataset, glyphs: Sequence[Glyph], clutter: Sequence[Picture], count: int, rng: Generator
) -> Iterator[Batch]:
    """MNIST digits under fresh noise, against `count` thumbnails of other pictures."""
    others = np.stack([_other_thumbnail(glyphs, clutter, rng) for _ in range(count)])
    while True:
        kinds = "gaussian", "gaussian", "poisson", *rng.choice([*FRAME_KINDS, "background"], 2)
        groups = [_gate_group(data, others, kind, rng) for kind in kinds]
        yield tuple(torch.from_numpy(np.concatenate(column)) for column in zip(*groups))


def gate_loss(gate: Gate, batch: Batch) -> Tensor:
    """The error of the class."""
    return functional.cross_entropy(gate(batch[0]), batch[1])


def gauge_batches(
    glyphs: Sequence[Glyph], clutter: Sequence[Picture], count: int, rng: Generator
) -> Iterator[Batch]:
    """The statistics of `count` staged scenes, each clean and under every kind of noise."""
    rows = []
    for _ in range(count):
        scene = stage(glyphs, clutter, (96, 96), rng.uniform(16, 70), rng)
        shown = [
            each.box
            for each in scene.digits
            if each.box.shared_area(scene.window) > 0.8 * each.box.area
        ]
        if not shown or scene.ink.max() < 0.7:  # a hairline is pale only because the scene is small
            continue
        left, top, right, bottom = map(int, scene.window)
        clean, box = _eight_bit(scene.pixels[top:bottom, left:right]), shown[0].moved(-left, -top)
        frames = corrupt(clean[None], "gaussian", rng.uniform(-0.004, 0.012), rng)
        # Clean is the likeliest by far, so a pale pen is not taken for fog or glare.
        rows += [(pixel_statistics(frames[0], box), len(FRAME_KINDS), 0.0)] * 6
        for index, kind in enumerate(FRAME_KINDS):
            share = rng.uniform(0.03, 1)
            noisy: Images = corrupt(frames, kind, share * KINDS[kind].top, rng)
            rows.append((pixel_statistics(noisy[0], box), index, share))
    columns = [torch.from_numpy(np.stack(column)) for column in zip(*rows)]
    while True:
        chosen = torch.from_numpy(rng.integers(len(rows), size=512))
        yield tuple(column[chosen] for column in columns)


def gauge_loss(gauge: Gauge, batch: Batch) -> Tensor:
    """The error of the kind, and for a noisy picture that of the level."""
    statistics, kinds, shares = batch
    scores, levels = gauge(statistics)
    own = functional.one_hot(kinds, len(FRAME_KINDS) + 1)[:, :-1]
    level_error = (own * (levels - shares[:, None]).abs()).sum(1).mean()
    return functional.cross_entropy(scores, kinds) + 5 * level_error


def _gate_group(data: Dataset, others: Images, kind: str, rng: Generator) -> tuple[Images, Ints]:
    """Sixteen digits and sixteen other thumbnails, and their classes."""
    digits = data.images[rng.integers(len(data), size=16)]
    # As programs draw them: strokes at full white, or nothing but black and white.
    digits[:6] = np.rint(digits[:6] * (1.01 + 0.6 * rng.random((6, 1, 1)) ** 4)).clip(0, 255)
    digits[0] = 255 * (digits[0] > 127)
    rest = others[rng.integers(len(others), size=16)]
    rest[:3] = 0  # the same noise with no digit under it
    rest[3] = np.roll(digits[-1], (rng.choice([-1, 1], 2) * rng.integers(3, 7, 2)).tolist(), (0, 1))
    levels = KINDS[kind].top * rng.uniform(0.04, 1, 32) ** (2 if kind == "poisson" else 1)
    levels *= rng.random(32) < np.repeat([0.5, 0.9, 0.3], [6, 14, 12])
    noisy = corrupt(np.concatenate([digits, rest]), kind, levels, rng)
    for row in rng.integers(32, size=6):  # enlarged, and back again
        noisy[row] = thumbnail(resized(noisy[row], *[int(rng.integers(SIDE, 100))] * 2))
    turned = (rng.random(32) < 0.45) & (kind not in _VEILS)
    classes = np.where(np.arange(32) < 16, np.where(turned, DARK_INK, LIGHT_INK), OTHER)
    return np.where(turned[:, None, None], 255 - noisy, noisy), classes


def _other_thumbnail(
    glyphs: Sequence[Glyph], clutter: Sequence[Picture], rng: Generator
) -> Picture:
    shape = (int(rng.integers(SIDE, 84)),) * 2
    if rng.random() < 0.25:
        scene = stage_clutter(clutter, shape, rng)
    else:
        scene = stage(glyphs, clutter, shape, shape[0] * rng.uniform(0.2, 0.95), rng)
    left, top, right, bottom = map(int, scene.window)
    pixels = disturbed(scene, rng) if rng.random() < 0.5 else scene.pixels
    return thumbnail(_eight_bit(pixels[top:bottom, left:right]))


def _eight_bit(pixels: Floats) -> Picture:
    return np.asarray(cv2.convertScaleAbs(pixels.astype(np.float32).clip(0), alpha=255), np.uint8)
