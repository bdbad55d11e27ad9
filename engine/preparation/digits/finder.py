"""Finds the digits in a frame, and maps the ink of each."""

import math
from typing import NamedTuple

import numpy as np
import torch
from scipy.special import expit
from torch import nn

from engine.common.arrays import Floats, Picture
from engine.common.boxes import Box
from engine.preparation.digits.lines import in_line
from engine.preparation.digits.networks import CLOSE_UP, NO_DIGIT, Spotter, Tracer
from engine.preparation.digits.picture_noise import Gauge
from engine.preparation.digits.views import SMALLEST, close_up, contrast_planes, peaks, pyramid
from engine.preparation.digits.whole import Gate

# The most digits that are read in one frame.
MAX_DIGITS = 1000
# The log-odds that the spotter must give a place before the tracer looks at it.
WORTH_A_LOOK = -1.8
# The evidence that a digit needs by itself, and beside another of its size.
ALONE, IN_LINE = 3.0, -1.0
# Two boxes that share more than this are rivals for the same ink.
_SAME_INK = 0.65
_MARGIN = 8


class Finder(nn.Module):
    """The four networks that find digits. They are trained and stored together."""

    def __init__(self) -> None:
        super().__init__()
        self.spotter, self.tracer, self.gate, self.gauge = Spotter(), Tracer(), Gate(), Gauge()


class Mark(NamedTuple):
    """Something that may be a digit."""

    box: Box
    # The spotter's and the tracer's log-odds that it is one, added up.
    evidence: float
    # The log-odds of its own ink at each pixel of its close-up.
    ink: Floats
    # If it is a digit, the chance of each.
    reading: Floats

    @property
    def size(self) -> float:
        """The longer side of its box."""
        return max(self.box.width, self.box.height)


class Findings(NamedTuple):
    """The digits of a frame, the most prominent first, and the marks that were passed over."""

    digits: list[Mark]
    others: list[Mark]


@torch.inference_mode()
def find_digits(finder: Finder, frame: Picture, finest: float = 0) -> Findings:
    """Searches the levels of the frame's pyramid whose pixels are `finest` or larger."""
    levels, spots = pyramid(frame), []
    for step, pixels in levels.items():
        spots += _spots(finder.spotter, pixels, step) if step >= finest else []
    spots.sort(reverse=True)
    spots = [spots[row] for row in _distinct([box for _, box in spots], np.maximum)]
    marks = _traced(finder.tracer, levels, spots[: 2 * MAX_DIGITS])
    return _chosen(marks, math.sqrt(frame.shape[0] * frame.shape[1]))


def _spots(spotter: Spotter, pixels: Floats, step: float) -> list[tuple[float, Box]]:
    """The log-odds and the box, in the frame's pixels, of each likely digit on one level."""
    margins = [(_MARGIN, _MARGIN + -side % 16) for side in pixels.shape]
    answer = spotter(torch.from_numpy(np.pad(contrast_planes(pixels), [(0, 0), *margins])[None]))
    spots = []
    for odds, whole in peaks(answer[0].numpy(), WORTH_A_LOOK, 2 * MAX_DIGITS):
        shown = np.clip(whole.moved(-_MARGIN, -_MARGIN), 0, pixels.shape[::-1] * 2)
        if Box(*shown).area > whole.area / 2:
            spots.append((odds, Box(*(shown * step).tolist())))
    return spots


def _distinct(boxes: list[Box], of: np.ufunc) -> list[int]:
    """The boxes that are no rival of an earlier one, going by the smaller or the larger area."""
    edges = np.reshape(boxes, (-1, 4))
    areas = np.prod(edges[:, 2:] - edges[:, :2], 1)
    kept, free = [], np.ones(len(boxes), bool)
    for row, box in enumerate(edges):
        if free[row]:
            kept.append(row)
            sides = np.minimum(edges[:, 2:], box[2:]) - np.maximum(edges[:, :2], box[:2])
            free &= sides.clip(0).prod(1) <= _SAME_INK * of(areas, areas[row])
    return kept


def _traced(
    tracer: Tracer, levels: dict[float, Floats], spots: list[tuple[float, Box]]
) -> list[Mark]:
    """Each spot as the tracer sees it, on the coarsest level where it is not small."""
    marks: list[Mark] = []
    for start in range(0, len(spots), 32):
        spotted, boxes = zip(*spots[start : start + 32])
        # In steps of 4, since torch builds and keeps a convolution plan for every batch size.
        planes = np.zeros((len(boxes) + -len(boxes) % 4, 3, CLOSE_UP, CLOSE_UP), np.float32)
        for row, box in enumerate(boxes):
            coarsest = max(box.width, box.height) / (2 * SMALLEST)
            step = max((step for step in levels if step <= coarsest), default=min(levels))
            planes[row] = close_up(levels[step], Box(*np.divide(box, step))).planes
        inks, scores = (each[: len(boxes)] for each in tracer(torch.from_numpy(planes)))
        odds = scores[:, :NO_DIGIT].logsumexp(1) - scores[:, NO_DIGIT]
        evidence = odds.clamp(max=6).numpy() + spotted
        readings = scores[:, :NO_DIGIT].softmax(1).numpy()
        marks += map(Mark, boxes, evidence.tolist(), inks.numpy(), readings)
    return [mark for mark in marks if mark.ink.max() > 0]


def _chosen(marks: list[Mark], frame_size: float) -> Findings:
    """The marks that are digits beyond doubt, and those that continue their lines."""
    # Of rivals for the same ink the larger has a start, as a digit's stroke is a fine 1 by itself.
    marks.sort(key=lambda mark: -mark.evidence - 3 * math.log(mark.box.width + mark.box.height))
    digits: list[Mark] = []
    others: list[Mark] = []
    for mark in (marks[row] for row in _distinct([mark.box for mark in marks], np.minimum)):
        # The smaller a mark, the more places a frame has for a look-alike.
        is_sure = mark.evidence + math.log(min(2 * mark.size / frame_size, 1)) > ALONE
        (digits if is_sure else others).append(mark)
    for digit in digits:  # the list grows along each line
        joins = [mark.evidence > IN_LINE and in_line(mark.box, digit.box) for mark in others]
        digits += (mark for mark, joined in zip(others, joins) if joined)
        others = [mark for mark, joined in zip(others, joins) if not joined]
    digits.sort(key=lambda digit: -digit.size * expit(digit.evidence - ALONE))
    return Findings(digits[:MAX_DIGITS], others)
