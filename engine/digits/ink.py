"""Separates ink from paper, whatever the light."""

from typing import NamedTuple

import cv2
import numpy as np

from engine.arrays import Picture
from engine.sources.pictures import grey, resized

# Ink maps run from 0, bare paper, to 255, ink that sends back no light.
COARSE_SIDE = 128
_MIN_SIDE = 64


class InkMap(NamedTuple):
    ink: Picture
    # The picture as dark ink on light paper, at the same size.
    plane: Picture
    # Frame pixels for each pixel of the map.
    step: float
    light_ink: bool


def ink_maps(picture: Picture) -> list[InkMap]:
    """For dark and for light ink: a fine map for pens, and a coarse one for close, fat strokes."""
    height, width = picture.shape[:2]
    maps = []
    for light_ink, plane in enumerate(_planes(picture)):
        longest = max(height, width)
        if longest > 1.5 * COARSE_SIDE:
            ink = _ink(plane, longest // 32)
            maps.append(InkMap(ink, plane, 1, bool(light_ink)))
            if (unruled := without_ruling(ink)) is not None:
                maps.append(InkMap(unruled, plane, 1, bool(light_ink)))
        step = longest / min(max(longest, _MIN_SIDE), 1.5 * COARSE_SIDE)
        small = resized(plane, width / step, height / step)
        ink = _ink(small, max(small.shape) * (2 if longest > _MIN_SIDE else 4) // 7, pad=True)
        maps.append(InkMap(ink, small, step, bool(light_ink)))
        if longest <= 1.5 * COARSE_SIDE and (unruled := without_ruling(ink)) is not None:
            maps.append(InkMap(unruled, small, step, bool(light_ink)))
    return maps


def without_ruling(ink: Picture) -> Picture | None:
    """The map less the lines of ruled or squared paper, or None if there are none."""
    result = ink
    for turned in (False, True):
        lines = _ruling(np.ascontiguousarray(ink.T) if turned else ink)
        if lines is not None:
            lines = np.ascontiguousarray(lines.T) if turned else lines
            result = np.minimum(result, ink - np.minimum(ink, lines))
    return None if result is ink else result


def _planes(picture: Picture) -> tuple[Picture, Picture]:
    """Coloured ink is dark in some channel, and coloured chalk is bright in some channel."""
    luminance = grey(picture)
    dark, light = luminance, luminance
    if picture.ndim == 3:
        red, green, blue = cv2.split(picture)
        dark = _mean(luminance, np.minimum(np.minimum(red, green), blue))
        light = _mean(luminance, np.maximum(np.maximum(red, green), blue))
    # A dim room should not lose to the fixed thresholds that follow.
    gain = min(255 / max(int(light[::2, ::2].max()), 1), 8)
    if gain > 1.25:
        dark, light = (
            np.asarray(cv2.convertScaleAbs(p, alpha=gain), np.uint8) for p in (dark, light)
        )
    return dark, 255 - light


def _mean(first: np.ndarray, second: np.ndarray) -> Picture:
    return np.asarray(cv2.addWeighted(first, 0.5, second, 0.5, 0), np.uint8)


def _ink(plane: Picture, widest_stroke: int, pad: bool = False) -> Picture:
    """Closing fills in what is narrower than a stroke, and follows the edges of shadows."""
    smooth = cv2.GaussianBlur(plane, (3, 3), 0.6)
    # Closing cannot fill in a stroke that lies along the edge, unless there is paper beyond.
    margin = widest_stroke if pad else 0
    beyond = (float(np.percentile(smooth, 70)),) if pad else (0,)
    padded = cv2.copyMakeBorder(smooth, *[margin] * 4, cv2.BORDER_CONSTANT, value=beyond)
    size = widest_stroke | 1
    paper = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, np.ones((size, size), np.uint8))
    paper = paper[margin : margin + plane.shape[0], margin : margin + plane.shape[1]]
    ink = cv2.divide(cv2.subtract(paper, smooth), np.maximum(paper, 48), scale=255)
    # Grain lifts the closing above the paper's mean; take that floor away.
    floor = min(int(np.median(ink[::4, ::4])), 24)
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
