"""Tells movement from noise. Pixels are float32 in [0, 1], as (height, width, channels)."""

from contextlib import suppress

import cv2
import numpy as np

from engine.common.arrays import Flags, Floats
from engine.noise.recorded import blurred

# A shake moves the picture by at most this share of its side.
_MAX_SHAKE = 0.08
# Below this correlation, what was matched is more likely noise than scene.
_LEAST_MATCH = 0.25
_UNTIL = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 25, 1e-4
# Smoothed noise stays within this many of its own deviations. What moved stands out further,
_OUTLIER = 6
# though by no less and no more than these.
_LEAST_CHANGE, _MOST_CHANGE = 0.03, 0.15
STILL = np.eye(2, 3, dtype=np.float32)


def shake(scene: Floats, frame: Floats, changed: Flags | None = None) -> Floats:
    """The shift and turn that take `scene` to `frame`, or STILL if there is none to be seen.
    The frame's `changed` places have no say."""
    side = min(frame.shape[:2])
    plain = [blurred(each.mean(2), side / 110) for each in (scene, frame)]
    smooth, seen = map(_without_stripes, plain)
    window = cv2.createHanningWindow(smooth.shape[::-1], cv2.CV_32F)
    jump = cv2.phaseCorrelate(smooth - smooth.mean(), seen - seen.mean(), window)[0]
    mask = np.ones(seen.shape, np.uint8) if changed is None else (~changed).view(np.uint8)

    def fitted(one: Floats, other: Floats, start: Floats) -> tuple[float, Floats]:
        with suppress(cv2.error):  # it finds no match in a blank scene
            match, fit = cv2.findTransformECC(
                one, other, start.astype(np.float32), cv2.MOTION_EUCLIDEAN, _UNTIL, mask, 1
            )
            return match, np.asarray(fit, np.float32)
        return 0, STILL

    # The search is local, so a jump needs a start near its end.
    starts = [(0, 0)] + [jump] * bool(2 < np.abs(jump).max() < _MAX_SHAKE * side)
    fits = (fitted(smooth, seen, np.column_stack([STILL[:, :2], start])) for start in starts)
    match, found = max(fits, key=lambda each: each[0])
    if match < _LEAST_MATCH or not 0.1 < reach_of(found, side) < _MAX_SHAKE * side:
        return STILL
    # The whole picture places it more finely, unless its stripes pull the match away.
    match, finer = fitted(plain[0], plain[1], found)
    return finer if match and reach_of(finer - found + STILL, side) < 1 else found


def _without_stripes(grey: Floats) -> Floats:
    """Less each row's and each column's median. Rolling bands would pass for a moving scene."""
    rows = grey - np.median(grey, 1, keepdims=True)
    return np.asarray(rows - np.median(rows, 0), np.float32)


def reach_of(move: Floats, side: int) -> float:
    """How many pixels a shake moves the picture at most."""
    corners = [[0, side, 0, side], [0, 0, side, side], [1, 1, 1, 1]]
    return float(np.abs((move - STILL) @ corners).max())


def moved_by(pixels: Floats, move: Floats, back: bool = False) -> Floats:
    """The scene as a frame with this `shake` shows it or, with `back`, that frame steadied."""
    if move is STILL:
        return pixels
    flags = cv2.INTER_LANCZOS4 | (cv2.WARP_INVERSE_MAP if back else 0)
    warped = cv2.warpAffine(pixels, move, pixels.shape[1::-1], None, flags, cv2.BORDER_REPLICATE)
    return np.asarray(warped, np.float32).reshape(pixels.shape)


def without_scene(residual: Floats, scene: Floats, changed: Flags) -> Floats:
    """A frame's residual, less what a change of exposure or focus leaves of the scene in it."""
    smooth, wide = blurred(scene, 1), blurred(scene, 2.5)
    traces = [
        scene - scene.mean((0, 1)),
        scene - smooth,
        smooth - wide,
        *np.gradient(smooth, axis=(0, 1)),
    ]
    stacked = np.stack(traces, -1)
    # A median of frames keeps a faint copy of any bands, which must not explain them away.
    even = stacked - stacked.mean(1, keepdims=True)
    still = ((even - even.mean(0)) * ~changed[..., None, None]).reshape(-1, len(traces))
    columns = stacked.reshape(-1, len(traces))
    shares = np.linalg.lstsq(still.T @ columns, still.T @ residual.ravel())[0]
    left: Floats = residual - (columns @ shares).reshape(residual.shape)
    return left


def changed_places(residuals: Floats) -> Flags:
    """For each frame, where the scene itself changed, as (frame, height, width)."""
    reach = max(1.5, min(residuals.shape[1:3]) / 55)
    # Flicker and bands are noise, however wide they are.
    even = residuals - np.median(residuals[:, :, ::3], 2, keepdims=True)
    even -= np.median(even[:, ::3], 1, keepdims=True)
    change = np.stack([np.abs(blurred(each, reach)).max(2) for each in even])
    limit = np.clip(_OUTLIER * np.median(change[:, ::3, ::3]) / 0.8, _LEAST_CHANGE, _MOST_CHANGE)
    margin = np.ones((2 * round(1.5 * reach) + 1,) * 2, np.uint8)
    return np.stack([cv2.dilate((each > limit).view(np.uint8), margin) > 0 for each in change])
