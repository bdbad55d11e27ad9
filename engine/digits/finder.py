"""Picks the digits among a frame's candidates, and puts them in reading order."""

from collections.abc import Iterable

import numpy as np

from engine.arrays import Picture
from engine.digits.candidates import SEARCHES, Candidate, Search, patch, propose
from engine.digits.detector import Detector

# Log-odds that the best digit of a frame needs, and that those beside it need.
SURE = 1.0
BESIDE = -1.0
# Added for a clear mark on an otherwise empty sheet. Close up, a 1 looks like any edge in a room.
ALONE = 5.0


def find_digits(
    detector: Detector, picture: Picture, searches: Iterable[Search] = SEARCHES
) -> list[Candidate]:
    """The most prominent first."""
    candidates = propose(picture, searches)
    if not candidates:
        return []
    odds = detector(np.stack([patch(candidate) for candidate in candidates]))
    odds += ALONE * np.array([_aloneness(candidate) for candidate in candidates])
    height, width = picture.shape[:2]
    # The smaller a mark, the more places a frame has for a look-alike, so the more it must prove.
    sizes = np.array([candidate.box.height for candidate in candidates]) / np.sqrt(height * width)
    sure = odds + 1.5 * np.log(np.minimum(2 * sizes, 1)) > SURE
    if not sure.any():
        return []

    kept: list[int] = []
    # Among rivals for the same ink, a larger one wins unless it is clearly worse: a digit's
    # stroke is often a fine 1 by itself.
    for index in np.argsort(-(np.minimum(odds, 5) + 0.1 * odds + 4 * _log_extent(candidates))):
        box = candidates[index].box
        if odds[index] > BESIDE and all(
            box.shared_area(other) < 0.5 * min(box.area, other.area)
            for other in (candidates[rival].box for rival in kept)
        ):
            kept.append(int(index))
    leaders = [index for index in kept if sure[index]] or kept[:1]
    leader = candidates[max(leaders, key=lambda index: _prominence(candidates[index]))]
    others = (
        candidates[index]
        for index in kept
        if candidates[index] is not leader and _belongs(candidates[index], leader, sure[index])
    )
    return [leader, *others]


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


def _aloneness(candidate: Candidate) -> float:
    return min(max(candidate.share - 0.4, 0) / 0.4, 1) * min(
        max(candidate.strength - 35, 0) / 35, 1
    )


def _log_extent(candidates: list[Candidate]) -> np.ndarray:
    return np.log([candidate.box.width + candidate.box.height for candidate in candidates])


def _prominence(candidate: Candidate) -> float:
    return (candidate.box.height + candidate.box.width / 2) * candidate.strength**0.5


def _belongs(candidate: Candidate, leader: Candidate, sure: bool) -> bool:
    """Writing on one sheet shares its ink, and roughly its size."""
    box, lead = candidate.box, leader.box
    if candidate.source.look.light_ink != leader.source.look.light_ink:
        return False
    if sure:
        return box.height > 0.25 * lead.height and candidate.strength > 0.3 * leader.strength
    return box.height > 0.45 * lead.height and candidate.strength > 0.6 * leader.strength
