"""Finds the digits in a frame, and maps the ink of each."""

import math
from itertools import compress
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import nn

from engine.common.arrays import Floats, Picture
from engine.common.boxes import Box
from engine.preparation.digits.lines import in_line
from engine.preparation.digits.networks import CLOSE_UP, NO_DIGIT, Spotter, Tracer, chance
from engine.preparation.digits.picture_noise import Gauge
from engine.preparation.digits.views import (
    DETAIL_GAIN,
    SMALLEST,
    close_up,
    contrast_planes,
    peaks,
    pyramid,
    widened,
)
from engine.preparation.digits.whole import Gate

# The most digits that are read in one frame.
MAX_DIGITS = 1000
# The log-odds that the spotter must give a place before the tracer looks at it.
WORTH_A_LOOK = -1.8
# The evidence that a digit needs by itself; and with another of its size in the frame, in its
# row, and beside it.
ALONE, AMONG_PEERS, IN_ROW, IN_LINE = 4.5, 3.0, 1.5, -0.5
# Two boxes that share more than this are rivals for the same ink.
_SAME_INK = 0.65
_MARGIN = 8
# The least and the greatest size of a level's pixels, in the frame's.
type Steps = tuple[float, float]
EVERY_LEVEL = 0.0, math.inf
# The networks see local contrast, in which a paper's grain is as bold as ink. A mark with less
# than this share of the whole frame's contrast is taken for grain.
_FAINT = 0.08
_PALE = 0.45
# Correlations of traced ink with the pixels.
_USUAL_FIT, _GOOD_FIT = 0.78, 0.84


class Finder(nn.Module):
    """The four networks that find digits. They are trained and stored together."""

    def __init__(self) -> None:
        super().__init__()
        self.spotter, self.tracer, self.gate, self.gauge = Spotter(), Tracer(), Gate(), Gauge()


class _Spot(NamedTuple):
    """A place that the spotter proposes."""

    odds: float
    box: Box
    # The deviation of the detail in its box, and that box's share of all the frame's detail.
    contrast: float
    share: float


class Mark(NamedTuple):
    """Something that may be a digit."""

    box: Box
    # The log-odds that it is one: the spotter's, the tracer's, and those of how well the ink fits.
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


def find_digits(finder: Finder, frame: Picture, steps: Steps = EVERY_LEVEL) -> Findings:
    """Searches the levels of the frame's pyramid whose pixels' size is within `steps`."""
    levels = pyramid(frame)
    # A frame with no bold shape in it has few look-alikes, and its digits are hard to see.
    is_pale = np.ptp(levels[max(levels)]) < _PALE
    found = _search(finder, levels, steps, ALONE - 1.5 * is_pale)
    if found.digits:
        return found
    # On the level where a large digit is small enough to spot, uneven fog can be bolder than it.
    again = _search(finder, pyramid(frame, levelled=True), steps, ALONE + (-1 if is_pale else 2.5))
    return again if again.digits else found


@torch.inference_mode()
def _search(finder: Finder, levels: dict[float, Floats], steps: Steps, alone: float) -> Findings:
    """`alone` is the evidence that the surest digit needs."""
    first, spots = min(levels), []
    frame_size = first * math.sqrt(levels[first].size)
    for step, pixels in levels.items():
        spots += _spots(finder.spotter, pixels, step) if steps[0] <= step <= steps[1] else []
    faint = _FAINT * float(levels[max(levels)].std())
    spots = sorted((spot for spot in spots if spot.contrast > faint), reverse=True)
    spots = [spots[row] for row in _distinct([spot.box for spot in spots], np.maximum)]

    # Tracing is slow, so a doubtful spot waits until it is seen to stand beside a digit.
    due = [spot.odds + _size_odds(spot.box, frame_size) / 2 > WORTH_A_LOOK for spot in spots]
    marks: list[Mark] = []
    found = Findings([], [])
    while any(due) and len(marks) < 2 * MAX_DIGITS:
        marks += _traced(finder.tracer, levels, list(compress(spots, due))[: 2 * MAX_DIGITS])
        spots = [spot for spot, traced in zip(spots, due) if not traced]
        found = _chosen(marks, frame_size, alone)
        due = [any(in_line(spot.box, digit.box) for digit in found.digits) for spot in spots]
    return found


def _size_odds(box: Box, frame_size: float) -> float:
    """The smaller a mark, the more places a frame has for a look-alike."""
    return math.log(min(2 * max(box.width, box.height) / frame_size, 1))


def _spots(spotter: Spotter, pixels: Floats, step: float) -> list[_Spot]:
    """Each likely digit on one level."""
    margins = [(_MARGIN, _MARGIN + -side % 16) for side in pixels.shape]
    planes = contrast_planes(pixels)
    answer = spotter(torch.from_numpy(np.pad(planes, [(0, 0), *margins])[None]))
    energy, spots = np.square(planes[1] / DETAIL_GAIN), []
    total = float(energy.sum()) + 1e-9
    for odds, whole in peaks(answer[0].numpy(), WORTH_A_LOOK, 2 * MAX_DIGITS):
        shown = np.clip(whole.moved(-_MARGIN, -_MARGIN), 0, pixels.shape[::-1] * 2)
        if Box(*shown).area > whole.area / 2:
            left, top, right, bottom = (shown + np.array([-1, -1, 2, 2])).clip(0).astype(int)
            own = energy[top:bottom, left:right]
            box = Box(*(shown * step).tolist())
            spots.append(_Spot(odds, box, math.sqrt(own.mean()), float(own.sum()) / total))
    return spots


def _distinct(boxes: list[Box], of: np.ufunc) -> list[int]:
    """The boxes that are no rival of an earlier one, going by the smaller or the larger area."""
    edges = np.reshape([widened(box) for box in boxes], (-1, 4))
    areas = np.prod(edges[:, 2:] - edges[:, :2], 1)
    kept, free = [], np.ones(len(boxes), bool)
    for row, box in enumerate(edges):
        if free[row]:
            kept.append(row)
            sides = np.minimum(edges[:, 2:], box[2:]) - np.maximum(edges[:, :2], box[:2])
            free &= sides.clip(0).prod(1) <= _SAME_INK * of(areas, areas[row])
    return kept


def _traced(tracer: Tracer, levels: dict[float, Floats], spots: list[_Spot]) -> list[Mark]:
    """Each spot as the tracer sees it, on the coarsest level where it is not small."""
    marks: list[Mark] = []
    for start in range(0, len(spots), 32):
        spotted, boxes, _, shares = zip(*spots[start : start + 32])
        # In steps of 4, since torch builds and keeps a convolution plan for every batch size.
        planes = np.zeros((len(boxes) + -len(boxes) % 4, 3, CLOSE_UP, CLOSE_UP), np.float32)
        for row, box in enumerate(boxes):
            coarsest = max(box.width, box.height) / (2 * SMALLEST)
            step = max((step for step in levels if step <= coarsest), default=min(levels))
            planes[row] = close_up(levels[step], Box(*np.divide(box, step))).planes
        inks, scores = (each[: len(boxes)] for each in tracer(torch.from_numpy(planes)))
        odds = scores[:, :NO_DIGIT].logsumexp(1) - scores[:, NO_DIGIT]
        fitting = list(map(_fit_odds, inks.numpy(), planes[:, 1], shares))
        evidence = odds.clamp(max=6).numpy() + spotted + fitting
        readings = scores[:, :NO_DIGIT].softmax(1).numpy()
        marks += map(Mark, boxes, evidence.tolist(), inks.numpy(), readings)
    return [mark for mark in marks if mark.ink.max() > 0]


def _fit_odds(ink: Floats, detail: Floats, share: float) -> float:
    """Evidence from how well the traced ink explains the close-up. Writing is strokes on a plain
    ground, and a look-alike is not. Even one stroke is a 1 if it is all that the frame holds."""
    # The ink is traced with another pen, so the finest detail is left out, as is uneven light.
    one, other = (
        (cv2.blur(each, (3, 3)) - cv2.blur(each, (13, 13))).ravel()
        for each in (chance(ink), detail)
    )
    fit = abs(float(one @ other)) / math.sqrt((one @ one) * (other @ other) + 1e-12)
    return 10 * (fit - _USUAL_FIT) + 50 * share * max(fit - _GOOD_FIT, 0)


def _is_part_of(mark: Mark, digit: Mark) -> bool:
    """Whether a mark lies partly on a far surer digit, as that digit's tail or flag does."""
    is_weaker = mark.evidence < digit.evidence - 6
    return is_weaker and mark.box.shared_area(digit.box) > 0.25 * mark.box.area


def _chosen(marks: list[Mark], frame_size: float, alone: float) -> Findings:
    """The marks that are digits beyond doubt, and those that continue their lines."""
    # Of rivals for the same ink the larger has a start, as a digit's stroke is a fine 1 by itself.
    marks.sort(key=lambda mark: -mark.evidence - 3 * math.log(mark.box.width + mark.box.height))
    marks = [marks[row] for row in _distinct([mark.box for mark in marks], np.minimum)]
    odds = [mark.evidence + _size_odds(mark.box, frame_size) for mark in marks]
    if max(odds, default=alone) <= alone:
        return Findings([], marks)
    surest = marks[int(np.argmax(odds))]
    digits: list[Mark] = []
    others: list[Mark] = []
    for mark, own in zip(marks, odds):
        # One hand writes at about one size.
        needed = min(alone, AMONG_PEERS) if 0.6 < mark.size / surest.size < 1.6 else ALONE
        if not any(_is_part_of(mark, digit) for digit in digits):
            (digits if own > needed else others).append(mark)
    for digit in digits:  # the list grows along each line
        joins = [
            mark.evidence > IN_LINE and in_line(mark.box, digit.box, mark.evidence > IN_ROW)
            for mark in others
        ]
        digits += (mark for mark, joined in zip(others, joins) if joined)
        others = [mark for mark, joined in zip(others, joins) if not joined]
    digits.sort(key=lambda digit: -digit.size * float(chance(digit.evidence - AMONG_PEERS)))
    return Findings(digits[:MAX_DIGITS], others)
