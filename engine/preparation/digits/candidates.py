"""Proposes patches of ink that might each be one digit. The detector judges them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, islice
from typing import NamedTuple

import cv2
import numpy as np
from cv2.typing import MatLike

from engine.common.arrays import Flags, Floats, Ints, Picture
from engine.common.boxes import Box
from engine.preparation.digits.ink import LOOKS, InkMap, InkMaps, Look

# Each catches ink about two to four times as strong as itself.
THRESHOLDS = (18, 42, 95)
MIN_HEIGHT = 12
MIN_HEIGHT_SHARE = 0.03
MAX_PIECES = 120
MAX_CANDIDATES = 160
# The mean ink around a digit, at most, as a share of the threshold that found it.
MAX_SURROUND = 0.4
PATCH = 32
# The digit's longer side takes this share of a patch; the rest shows its surroundings.
PATCH_FILL = 0.6


class Search(NamedTuple):
    look: Look
    threshold: int


SEARCHES = [Search(look, threshold) for look in LOOKS for threshold in THRESHOLDS]


@dataclass(frozen=True, eq=False)
class Candidate:
    source: InkMap
    threshold: int
    left: int
    top: int
    # The candidate's own ink within its box, with everything else blanked.
    ink: Picture
    strength: float
    # Its share of all the ink that its search found.
    share: float
    # The mean ink round its box, as a share of the threshold.
    surround: float

    @cached_property
    def box(self) -> Box:
        height, width = self.ink.shape
        edges = self.left, self.top, self.left + width, self.top + height
        return Box(*(edge * self.source.step for edge in edges))


class _Sketch(NamedTuple):
    source: InkMap
    threshold: int
    outlines: list[MatLike]
    box: Box
    surround: float
    all_ink: int


def propose(picture: Picture, searches: Iterable[Search] = SEARCHES) -> list[Candidate]:
    """Those on the plainest ground, if there are too many."""
    maps = InkMaps(picture)
    sketches = [
        sketch
        for look, same_look in groupby(sorted(searches), key=lambda search: search.look)
        if (source := maps[look])
        for sketch in _sketches(source, [search.threshold for search in same_look])
    ]
    sketches.sort(key=lambda sketch: sketch.surround)
    return list(islice(filter(None, map(_cut, sketches)), MAX_CANDIDATES))


def patch(candidate: Candidate) -> Floats:
    """Three planes, each in units of the ink's strength: its own ink, other ink, and the light."""
    source, (height, width) = candidate.source, candidate.ink.shape
    side = round(max(height, width) / PATCH_FILL)
    left, top = candidate.left - (side - width) // 2, candidate.top - (side - height) // 2

    def around(image: Picture, left: int, top: int, border: int) -> Floats:
        rows, columns = image.shape
        inside = image[max(top, 0) : top + side, max(left, 0) : left + side]
        beyond = (
            max(-top, 0),
            max(top + side - rows, 0),
            max(-left, 0),
            max(left + side - columns, 0),
        )
        square = cv2.copyMakeBorder(inside, *beyond, border)
        while len(square) >= 4 * PATCH:  # halving is far quicker than one large step
            even = len(square) // 2
            square = cv2.resize(square[: 2 * even, : 2 * even], (even, even))
        return cv2.resize(square, (PATCH, PATCH), interpolation=cv2.INTER_AREA).astype(np.float32)

    own = around(candidate.ink, left - candidate.left, top - candidate.top, cv2.BORDER_CONSTANT)
    others = np.maximum(around(source.ink, left, top, cv2.BORDER_CONSTANT) - own, 0)
    plane = around(source.plane, left, top, cv2.BORDER_REPLICATE)
    paper = max(float(np.partition(plane, PATCH**2 * 2 // 3, axis=None)[PATCH**2 * 2 // 3]), 48)
    peak = max(float(own.max()), 1)  # thin strokes fade when shrunk, and so do their surroundings
    return np.stack([own / peak, others / peak, (1 - plane / paper) * (255 / peak)]).clip(-2, 2)


def _sketches(source: InkMap, thresholds: list[int]) -> Iterator[_Sketch]:
    totals = cv2.integral(source.ink)
    lowest = max(MIN_HEIGHT, MIN_HEIGHT_SHARE * min(source.ink.shape))
    for threshold in thresholds:
        mask = (source.ink > threshold).view(np.uint8)
        pieces, all_ink = _outlines(mask, lowest / 2), cv2.countNonZero(mask)
        if not pieces:
            continue
        boxes = np.array([cv2.boundingRect(piece) for piece in pieces])
        boxes[:, 2:] += boxes[:, :2]
        members = _groups(boxes)[..., None]
        left, top = np.where(members, boxes[:, :2], 1 << 20).min(1).T
        right, bottom = np.where(members, boxes[:, 2:], 0).max(1).T
        size = np.maximum(right - left, bottom - top)
        surround = _surround(totals, left, top, right, bottom, size // 4 + 1) / threshold
        # A digit's outline is a few times its size; a tangle's is far longer.
        simple = members[..., 0] @ np.array([len(piece) for piece in pieces]) <= 9 * size
        upright = (bottom - top >= lowest) & (right - left <= 2.1 * (bottom - top))
        for row in np.flatnonzero(simple & upright & (surround < MAX_SURROUND)):
            outlines = [pieces[index] for index in np.flatnonzero(members[row])]
            box = Box(*(int(edge[row]) for edge in (left, top, right, bottom)))
            yield _Sketch(source, threshold, outlines, box, surround[row], all_ink)


def _outlines(mask: Picture, shortest: float) -> list[MatLike]:
    if mask.size > 100_000:
        mask = mask & _near_plain_ground(mask)
    # With the holes too, since a digit may stand inside a frame or the outline of its sheet.
    outlines, family = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    if not outlines:
        return []
    lengths = np.fromiter(map(len, outlines), int) * (family[0, :, 3] < 0)
    longest = np.argsort(-lengths, kind="stable")[:MAX_PIECES]
    return [outlines[index] for index in longest if lengths[index] >= shortest]


def _near_plain_ground(mask: Picture) -> Picture:
    """Tracing every speck of a carpet or a hedge would take most of a frame's time."""
    cell = 24
    counts = cv2.integral(mask)[::cell, ::cell]
    plain = np.diff(np.diff(counts, axis=0), axis=1) < 0.03 * cell**2
    near = cv2.dilate(np.pad(plain, (0, 1)).view(np.uint8), np.ones((5, 5), np.uint8))
    return np.asarray(near.repeat(cell, 1).repeat(cell, 0), np.uint8)[: len(mask), : mask.shape[1]]


def _surround(
    totals: MatLike, left: Ints, top: Ints, right: Ints, bottom: Ints, reach: Ints
) -> Floats:
    """The mean ink in a ring round each box."""

    def ink_and_area(grown: Ints | int) -> Floats:
        x0, x1 = np.clip([left - grown, right + grown], 0, totals.shape[1] - 1)
        y0, y1 = np.clip([top - grown, bottom + grown], 0, totals.shape[0] - 1)
        ink = totals[y1, x1] - totals[y0, x1] - totals[y1, x0] + totals[y0, x0]
        return np.array([ink, (x1 - x0) * (y1 - y0)], float)

    ink, area = ink_and_area(reach + 1) - ink_and_area(1)
    return ink / np.maximum(area, reach**2)


def _groups(boxes: Ints) -> Flags:
    """Each piece alone, and each with the smaller pieces that could be its loose strokes.

    One row for each group, marking its members.
    """
    left, top, right, bottom = boxes.T
    size = np.maximum(right - left, bottom - top)
    across = np.maximum(left[:, None], left) - np.minimum(right[:, None], right)
    down = np.maximum(top[:, None], top) - np.minimum(bottom[:, None], bottom)
    near = (across < 0.12 * size[:, None]) & (down < 0.3 * size[:, None])
    loose = near & (size <= size[:, None]) & (size >= 0.15 * size[:, None])
    np.fill_diagonal(loose, False)
    alone, counts = np.eye(len(boxes), dtype=bool), loose.sum(1)
    several = (counts > 1) & (counts <= 5)
    owners, strokes = np.nonzero(loose & (counts <= 2)[:, None])
    return np.concatenate([alone, alone[owners] | alone[strokes], (alone | loose)[several]])


def _cut(sketch: _Sketch) -> Candidate | None:
    source, threshold, outlines, box, surround, all_ink = sketch
    left, top, right, bottom = map(int, box)
    inside = np.zeros((bottom - top, right - left), np.uint8)
    cv2.drawContours(inside, outlines, -1, (255,), cv2.FILLED, offset=(-left, -top))
    ink = source.ink[top:bottom, left:right] & inside
    values = ink[ink > threshold]
    rank = len(values) * 4 // 5
    strength = float(np.partition(values, rank)[rank])
    solid = len(values) > 0.85 * box.area and box.width > 0.45 * box.height
    if solid or not 1.5 * threshold <= strength <= 4.5 * threshold:
        return None
    return Candidate(source, threshold, left, top, ink, strength, len(values) / all_ink, surround)
