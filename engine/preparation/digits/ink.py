"""Separates ink from paper, whatever the light."""

from functools import reduce
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from engine.common.arrays import Picture
from engine.sources.pictures import grey, resized

# Ink maps run from 0, bare paper, to 255, ink that sends back no light.
COARSE_SIDE = 192
_MIN_SIDE = 64


class Look(NamedTuple):
    """One way of looking for ink. A fine look is for pens; a coarse one for close, fat strokes."""

    light_ink: bool
    fine: bool
    unruled: bool


LOOKS = [Look(*choices) for choices in product((False, True), repeat=3)]


class InkMap(NamedTuple):
    ink: Picture
    # The picture as dark ink on light paper, at the same size.
    plane: Picture
    # Frame pixels for each pixel of the map.
    step: float
    look: Look


class InkMaps:
    """A picture's maps, each made when it is first asked for."""

    def __init__(self, picture: Picture) -> None:
        self._picture = picture
        self._longest = max(picture.shape[:2])
        self._maps: dict[Look, InkMap | None] = {}
        self._planes: dict[bool, Picture] = {}

    def __getitem__(self, look: Look) -> InkMap | None:
        """None where a look would show nothing that another does not."""
        if look not in self._maps:
            self._maps[look] = self._make(look)
        return self._maps[look]

    def _make(self, look: Look) -> InkMap | None:
        longest, is_large = self._longest, self._longest > COARSE_SIDE
        if look.unruled:
            ruled = self[look._replace(unruled=False)] if look.fine == is_large else None
            ink = without_ruling(ruled.ink) if ruled else None
            return ruled._replace(ink=ink, look=look) if ruled and ink is not None else None
        if look.light_ink not in self._planes:
            self._planes[look.light_ink] = _plane(self._picture, look.light_ink)
        plane = self._planes[look.light_ink]
        if look.fine:
            return InkMap(_ink(plane, longest // 32), plane, 1, look) if is_large else None
        step = longest / min(max(longest, _MIN_SIDE), COARSE_SIDE)
        small = resized(plane, plane.shape[1] / step, plane.shape[0] / step)
        ink = _ink(small, max(small.shape) * (2 if longest > _MIN_SIDE else 4) // 7, pad=True)
        return InkMap(ink, small, step, look)


def without_ruling(ink: Picture) -> Picture | None:
    """The map less the lines of ruled or squared paper, or None if there are none."""
    result = ink
    for turned in (False, True):
        lines = _ruling(np.ascontiguousarray(ink.T) if turned else ink)
        if lines is not None:
            lines = np.ascontiguousarray(lines.T) if turned else lines
            result = np.minimum(result, ink - np.minimum(ink, lines))
    return None if result is ink else result


def _plane(picture: Picture, light_ink: bool) -> Picture:
    """Coloured ink is dark in some channel, and coloured chalk is bright in some channel."""
    plane = grey(picture)
    if picture.ndim == 3:
        extreme = reduce(np.maximum if light_ink else np.minimum, cv2.split(picture))
        plane = np.asarray(cv2.addWeighted(plane, 0.5, extreme, 0.5, 0), np.uint8)
    # A dim room should not lose to the fixed thresholds that follow.
    gain = min(255 / max(int(plane.max()), 1), 8)
    if gain > 1.25:
        plane = np.asarray(cv2.convertScaleAbs(plane, alpha=gain), np.uint8)
    return 255 - plane if light_ink else plane


def _ink(plane: Picture, widest_stroke: int, pad: bool = False) -> Picture:
    """Closing fills in what is narrower than a stroke, and follows the edges of shadows."""
    smooth = cv2.GaussianBlur(plane, (3, 3), 0.6)
    # Closing cannot fill in a stroke that lies along the edge, unless there is paper beyond.
    margin = widest_stroke if pad else 0
    beyond = (float(np.percentile(smooth, 70)),) if pad else (0,)
    padded = cv2.copyMakeBorder(
        smooth, margin, margin, margin, margin, cv2.BORDER_CONSTANT, value=beyond
    )
    size = widest_stroke | 1
    paper = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, np.ones((size, size), np.uint8))
    paper = paper[margin : margin + plane.shape[0], margin : margin + plane.shape[1]]
    ink = cv2.divide(cv2.subtract(paper, smooth), np.maximum(paper, 48), scale=255)
    # Grain lifts the closing above the paper's mean; take that floor away.
    floor = min(int(np.median(ink[::7, ::7])), 24)
    return np.asarray(np.maximum(ink, floor) - floor, np.uint8)


def _ruling(ink: Picture) -> Picture | None:
    """Many long, parallel, nearly level lines, as a map of their ink."""
    height, width = ink.shape
    strips = 24
    if min(height, width) < 2 * strips:
        return None
    # Shear narrow strips against each other until their profiles line up best.
    profiles = cv2.resize(
        ink[:, : width - width % strips], (strips, height), None, 0, 0, cv2.INTER_AREA
    )
    profiles = np.minimum(profiles, 40).astype(np.float32)
    profiles -= cv2.blur(profiles, (1, 7))
    spectra = np.fft.rfft(profiles, axis=0)
    between = np.fft.irfft((spectra[:, 3:] * spectra[:, :-3].conj()).sum(1), height)
    reach = max(1, min(round(0.3 * 3 * width / strips), height // 4))
    lags = np.arange(-reach, reach + 1)
    agreement = between[lags] / (np.square(profiles).sum() + height * strips)
    # Evenly spaced lines also agree one line further on; the gentlest slope is the true one.
    best = int((agreement * (1 - 0.3 * np.abs(lags) / reach)).argmax())
    if agreement[best] < 0.3:
        return None
    left, peak, right = between[lags[best] + np.array([-1, 0, 1])]
    lag = lags[best] + np.clip((left - right) / (2 * min(left - 2 * peak + right, -1e-6)), -1, 1)
    slope = lag / (3 * (width // strips))

    shear = np.array([[1, 0, 0], [slope, 1, -slope * width / 2]], np.float32)
    level = cv2.warpAffine(
        ink, shear, (width, height), flags=cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    )
    run = np.ones(
        (1, max(width // 4, min(width, height) * 2 // 3 if width < 300 else 0) | 1), np.uint8
    )
    lines = cv2.morphologyEx(cv2.dilate(level, np.ones((3, 1), np.uint8)), cv2.MORPH_OPEN, run)
    return np.asarray(cv2.warpAffine(lines, shear, (width, height)), np.uint8)
