"""Trains the tracer on what the spotter proposes, so that it learns the spotter's own mistakes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from engine.common.arrays import Floats
from engine.common.boxes import Box
from engine.preparation.digits.networks import CLOSE_UP, NO_DIGIT, Tracer
from engine.preparation.digits.views import close_up, peaks, widened
from engine.training.descent import half_precision
from engine.training.finder.spotting import Shot, shown_share

# MNIST's strokes are about a ninth of a digit's height. This is that, in a close-up's pixels.
_PEN = 2.8
# A box that overlaps a digit's this much shows that digit. Below the second, it shows none.
_RIGHT, _WRONG = 0.6, 0.45
_LEAST_ODDS = -2.8


class Example(NamedTuple):
    """A close-up, with the ink and the class that the tracer should give."""

    planes: Floats
    ink: Floats
    label: int


def examples(shot: Shot, answer: Floats, rng: Generator) -> Iterator[Example]:
    """Close-ups of up to three digits and two other marks, mostly from the spotter's `answer`."""
    boxes = [box for _, box in peaks(answer, _LEAST_ODDS, 16)]
    return _examples_of(shot, boxes + _near_misses(shot, rng), rng)


def tracing_loss(tracer: Tracer, batch: list[Example]) -> Tensor:
    """The error of the class, and for digits that of the ink."""
    planes, inks, labels = (torch.from_numpy(np.stack(column)) for column in zip(*batch))
    with half_precision(planes.device):
        ink, scores = (each.float() for each in tracer(planes))
    ink_error = functional.binary_cross_entropy_with_logits(ink, inks, reduction="none")
    class_error = functional.cross_entropy(scores, labels)
    return class_error + 20 * (ink_error.mean((1, 2)) * (labels != NO_DIGIT)).mean()


def _near_misses(shot: Shot, rng: Generator) -> list[Box]:
    """A loose box round one digit, and now and then a part of it, or it with its neighbour."""
    if not (digits := shot.scene.digits):
        return []
    index = rng.integers(len(digits))
    box, before = digits[index].box, digits[index - 1].box
    boxes = [Box(*(box + rng.normal(0, 0.06 * box.height, 4)).tolist())]
    if rng.random() < 0.1:
        cut = rng.uniform(0, 0.7, 4) * rng.integers(2, size=4) * (1, 1, -1, -1)
        boxes.append(Box(*(box + cut * ((box.width, box.height) * 2))))
    if rng.random() < 0.1 and 0 < box.right - before.left < 2 * box.height:
        boxes.append(Box(before.left, box.top, box.right, box.bottom))
    return [box for box in boxes if min(box.width, box.height) > 1]


def _examples_of(shot: Shot, boxes: list[Box], rng: Generator) -> Iterator[Example]:
    scene, wanted = shot.scene, {True: 2, False: 3}
    truths = [widened(digit.box) for digit in scene.digits]
    left, top = scene.window[:2]
    for index in rng.permutation(len(boxes))[:10]:
        box = boxes[index]
        overlaps = list(map(widened(box).overlap, truths))
        digit = scene.digits[np.argmax(overlaps)] if overlaps and max(overlaps) > _WRONG else None
        unclear = digit and (max(overlaps) < _RIGHT or shown_share(digit.box, scene) < 0.85)
        if unclear or not wanted[digit is None] or shown_share(box, scene) < 0.5:
            continue
        wanted[digit is None] -= 1
        planes, view = close_up(shot.seen, box.moved(-left, -top))
        if digit is None:
            yield Example(planes, np.zeros_like(planes[0]), NO_DIGIT)
        else:
            view[:, 2] -= view[:, :2] @ (left, top)
            ink = np.clip(_PEN / 2 + 0.5 - digit.distance(view, CLOSE_UP, CLOSE_UP), 0, 1)
            yield Example(planes, ink, digit.glyph.label)
