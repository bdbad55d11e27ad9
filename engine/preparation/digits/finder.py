"""Picks the digits among a frame's candidates, and puts them in reading order."""

import math
from collections.abc import Iterable

import cv2
import numpy as np

from engine.common.arrays import Picture
from engine.preparation.digits.candidates import SEARCHES, Candidate, Search, patch, propose
from engine.preparation.digits.detector import Detector

# Log-odds that the best digit of a frame needs, that others on its sheet need, and that one
# needs if it continues a line of digits in the same ink.
SURE = 0.5
BESIDE = -1.0
IN_LINE = -5.0
# Added for a clear mark on an otherwise empty sheet. Close up, a 1 looks like any edge in a room.
ALONE = 3.5
CROWDED = 8.0
_CROP_SIDE = 48


def find_digits(
    detector: Detector, picture: Picture, searches: Iterable[Search] = SEARCHES
) -> list[Candidate]:
    """The most prominent first."""
    candidates = propose(picture, searches)
    if not candidates:
        return []
    odds = detector(np.stack([patch(candidate) for candidate in candidates]))
    odds -= [_lacework(each) if chance > BESIDE else 0 for each, chance in zip(candidates, odds)]
    sure = odds + [_context(candidate, *picture.shape[:2]) for candidate in candidates] > SURE
    if not sure.any():
        return []

    kept: list[int] = []
    # Among rivals for the same ink, a larger one wins unless it is clearly worse: a digit's
    # stroke is often a fine 1 by itself. A lower threshold keeps the faint strokes.
    for index in np.argsort(-(np.minimum(odds, 5) + 0.1 * odds + _completeness(candidates))):
        box = candidates[index].box
        if odds[index] > IN_LINE and all(
            box.shared_area(other) < 0.5 * min(box.area, other.area)
            for other in (candidates[rival].box for rival in kept)
        ):
            kept.append(int(index))
    if not (leaders := [index for index in kept if sure[index]]):
        leaders = [int(np.where(sure, odds, -np.inf).argmax())]
        kept = leaders
    leader = candidates[
        max(leaders, key=lambda index: _prominence(candidates[index], float(odds[index])))
    ]
    digits = [leader]
    doubtful: list[Candidate] = []
    for index in kept:
        if (candidate := candidates[index]) is not leader:
            belongs = odds[index] > BESIDE and _belongs(candidate, leader, sure[index])
            (digits if belongs else doubtful).append(candidate)
    for digit in digits:  # the list grows along each line
        digits += (other for other in doubtful if other not in digits and _continues(other, digit))
    return digits


def reading_order(digits: list[Candidate]) -> list[list[int]]:
    """Indices into `digits`, line by line. A line follows its last digit, so it may slope."""
    lines: list[list[int]] = []
    for index in sorted(range(len(digits)), key=lambda index: digits[index].box.left):
        box = digits[index].box

        def shared_height(line: list[int], box: tuple[float, ...] = box) -> float:
            last = digits[line[-1]].box
            shared = min(box[3], last.bottom) - max(box[1], last.top)
            return shared / min(box[3] - box[1], last.height)

        best = max(lines, key=shared_height, default=None)
        if best and shared_height(best) > 0.35:
            best.append(index)
        else:
            lines.append([index])
    return sorted(lines, key=lambda line: np.mean([digits[index].box.bottom for index in line]))


def _context(candidate: Candidate, height: int, width: int) -> float:
    """Log-odds from a mark's place in its frame, which the detector sees little of."""
    # The smaller a mark, the more places a frame has for a look-alike, so the more it must prove.
    smallness = 1.5 * math.log(min(2 * candidate.box.height / math.sqrt(height * width), 1))
    # A wheel is a fine 0, but for the rest of the vehicle beside it.
    odds = smallness - CROWDED * candidate.surround
    # In a large frame, a lone blot may be any object on a plain ground; a lone stroke is writing.
    area = np.count_nonzero(candidate.ink > candidate.threshold) / len(candidate.ink) ** 2
    if area <= 0.22 or max(height, width) <= _CROP_SIDE:
        alone, clear = (candidate.share - 0.4) / 0.4, (candidate.strength - 35) / 35
        odds += ALONE * min(max(alone, 0), 1) * min(max(clear, 0), 1)
    return odds


def _lacework(candidate: Candidate) -> float:
    """Log-odds against a shape that is full of holes, which the detector's small patch blurs."""
    mask = (candidate.ink > candidate.threshold).view(np.uint8)
    outlines, family = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    # Chalk and pencil leave pinholes, which do not count.
    holes = sum(
        parent >= 0 and len(line) > max(len(mask) / 12, 6)
        for line, parent in zip(outlines, family[0, :, 3])
    )
    return min(1.5 * max(holes - 2, 0), 6)


def _continues(candidate: Candidate, digit: Candidate) -> bool:
    box, known = candidate.box, digit.box
    gap = max(box.left - known.right, known.left - box.right)
    beside = min(box.bottom, known.bottom) - max(box.top, known.top) > 0.5 * min(
        box.height, known.height
    )
    same_ink = (
        candidate.source.look.light_ink == digit.source.look.light_ink
        and 0.6 < candidate.strength / digit.strength < 1.6
    )
    inside = box.left > 0 and box.right < candidate.source.step * (
        candidate.source.ink.shape[1] - 1
    )
    taller, shorter = max(box.height, known.height), min(box.height, known.height)
    return same_ink and beside and inside and 0 < gap < 1.2 * taller and shorter > 0.4 * taller


def _completeness(candidates: list[Candidate]) -> np.ndarray:
    extents = np.log([candidate.box.width + candidate.box.height for candidate in candidates])
    return np.asarray(4 * extents - 0.5 * np.log([candidate.threshold for candidate in candidates]))


def _prominence(candidate: Candidate, odds: float) -> float:
    trust = float(np.interp(odds, (0, 5), (0.3, 1)))
    return trust * (candidate.box.height + candidate.box.width / 2) * candidate.strength**0.5


def _belongs(candidate: Candidate, leader: Candidate, sure: bool) -> bool:
    """Writing on one sheet shares its ink, and roughly its size."""
    box, lead = candidate.box, leader.box
    if candidate.source.look.light_ink != leader.source.look.light_ink:
        return False
    if sure:
        return box.height > 0.25 * lead.height and candidate.strength > 0.3 * leader.strength
    return box.height > 0.45 * lead.height and candidate.strength > 0.6 * leader.strength
