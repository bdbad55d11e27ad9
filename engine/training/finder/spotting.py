"""Trains the spotter to mark the centre and the box of each digit that has a size it looks for."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from engine.common.arrays import Floats, Picture
from engine.common.boxes import Box
from engine.preparation.digits.networks import CELL
from engine.preparation.digits.views import LARGEST, SMALLEST, contrast_planes
from engine.training.finder.disturbances import disturbed
from engine.training.finder.glyphs import Glyph
from engine.training.finder.staging import Staged, stage, stage_clutter
from engine.training.finder.writing import spread

SIDE = 80
BATCH = 24
_REMEMBERED = 6000


class Shot(NamedTuple):
    """A scene under fresh noise."""

    scene: Staged
    targets: Floats
    # The pixels within the scene's window, and the spotter's input for the whole scene.
    seen: Floats
    planes: Floats


def shots(
    glyphs: Sequence[Glyph], clutter: Sequence[Picture], rng: Generator
) -> Iterator[list[Shot]]:
    """Endless batches of small scenes. Staging is slow, so each is shot a few times."""
    recent: deque[tuple[Staged, Floats]] = deque(maxlen=_REMEMBERED)
    while True:
        scenes = (_scene(glyphs, clutter, rng) for _ in range(BATCH // 6))
        recent.extend((scene, _targets(scene)) for scene in scenes)
        yield [_shoot(*recent[row], rng) for row in rng.integers(len(recent), size=BATCH)]


def _scene(glyphs: Sequence[Glyph], clutter: Sequence[Picture], rng: Generator) -> Staged:
    """Most have digits of the spotter's sizes; some have larger ones, or none."""
    if (sort := rng.random()) < 0.3:
        return stage_clutter(clutter, (SIDE, SIDE), rng)
    # A stroke of a large digit is a fine 1, unless the spotter has learnt otherwise.
    low, high = (1.5 * LARGEST, 6 * LARGEST) if sort < 0.38 else (SMALLEST, 1.15 * LARGEST)
    size = spread(low, high, rng) if rng.random() < 0.5 else rng.uniform(low, high)
    return stage(glyphs, clutter, (SIDE, SIDE), size, rng)


def _shoot(scene: Staged, targets: Floats, rng: Generator) -> Shot:
    left, top, right, bottom = map(int, scene.window)
    seen = disturbed(scene, rng)[top:bottom, left:right]
    planes = np.zeros((2, SIDE, SIDE), np.float32)
    planes[:, top:bottom, left:right] = contrast_planes(seen)
    return Shot(scene, targets, seen, planes)


def shown_share(box: Box, scene: Staged) -> float:
    """How much of a digit's box is within the picture."""
    return box.shared_area(scene.window) / box.area


def spotting_loss(answer: Tensor, batch: list[Shot]) -> Tensor:
    """A focal loss on the centres in the spotter's answer, and the error of the boxes near them."""
    targets = torch.from_numpy(np.stack([shot.targets for shot in batch]))
    nearness, counted, odds = targets[:, 0], targets[:, 5], answer[:, 0]
    chance, is_centre = odds.sigmoid(), nearness == 1
    missed = (1 - chance) ** 2 * functional.softplus(-odds)
    imagined = chance**2 * functional.softplus(odds) * (1 - nearness) ** 4 * counted
    box_error = (answer[:, 1:] - targets[:, 1:5]).abs().sum(1) * nearness * (nearness > 0.3)
    return (torch.where(is_centre, missed, imagined).sum() + 0.3 * box_error.sum()) / (2 * BATCH)


def _targets(scene: Staged) -> Floats:
    """For each cell: its nearness to a centre, that digit's four numbers, and whether it counts."""
    targets = np.zeros((6, SIDE // CELL, SIDE // CELL), np.float32)
    targets[5] = 1
    cells = np.arange(SIDE // CELL, dtype=np.float32) + 0.5
    for digit in scene.digits:
        box, shown = digit.box, shown_share(digit.box, scene)
        size = max(box.width, box.height)
        if shown < 0.6 or size > 1.6 * LARGEST:
            continue
        across = (box.left + box.right) / 2 / CELL - cells
        down = ((box.top + box.bottom) / 2 / CELL - cells)[:, None]
        width, height = max(box.width / CELL, 0.5), max(box.height / CELL, 0.5)
        nearness = np.exp(
            -((across / max(0.25 * width, 0.9)) ** 2) - (down / max(0.25 * height, 0.9)) ** 2
        )
        nearness /= nearness.max()
        if shown > 0.88 and SMALLEST <= size <= LARGEST:
            own = nearness > targets[0]
            for plane, values in enumerate((nearness, across, down, np.log(width), np.log(height))):
                np.copyto(targets[plane], np.asarray(values), where=own)
        else:  # neither finding it nor missing it is wrong
            targets[5] *= nearness < 0.1
    return targets
