"""What the finder's networks are shown of a frame, and how the spotter's answer becomes boxes."""

from typing import NamedTuple

import cv2
import numpy as np

from engine.common.arrays import Floats, Picture
from engine.common.boxes import Box
from engine.preparation.digits.networks import CELL, CLOSE_UP
from engine.sources.pictures import grey

# The spotter is trained on digits whose longer side is within these sizes, in pixels. They are
# more than a halving apart, so every digit has such a size on some level of a pyramid.
SMALLEST, LARGEST = 10, 32
# The digit's longer side takes this share of a close-up; the rest shows its surroundings.
FILL = 0.625
DETAIL_GAIN = 4
_NEIGHBOURHOOD = (25, 25)
# About one 8-bit step: a ground that is flatter than this is not amplified further.
_FLAT = 0.004
_LEVELLED_SIDE = 140


class CloseUp(NamedTuple):
    """The tracer's input for one box."""

    planes: Floats
    # The affine map from the picture's pixels to the close-up's.
    view: Floats


def pyramid(frame: Picture, levelled: bool = False) -> dict[float, Floats]:
    """The frame in grey from 0 to 1, halved again and again until any digit in it is small.

    Each level is filed under the size of its pixels, in the frame's. A tiny frame is enlarged.
    A `levelled` pyramid starts at about 100 pixels, and has the uneven ground taken away.
    """
    pixels, step = grey(frame) * np.float32(1 / 255), 1.0
    while max(pixels.shape) < 1.5 * SMALLEST:
        pixels, step = cv2.resize(pixels, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC), step / 2
    if levelled:
        while max(pixels.shape) > _LEVELLED_SIDE and min(pixels.shape) > 1:
            pixels, step = _halved(pixels), 2 * step
        pixels = _levelled(pixels)
    levels = {step: pixels}
    while max(pixels.shape) > LARGEST - CELL and min(pixels.shape) > 1:
        pixels, step = _halved(pixels), 2 * step
        levels[step] = pixels
    return levels


def _halved(pixels: Floats) -> Floats:
    height, width = (side // 2 for side in pixels.shape)
    return np.asarray(cv2.resize(pixels[: 2 * height, : 2 * width], (width, height)), np.float32)


def _levelled(pixels: Floats) -> Floats:
    """Each pixel less the median of a window that is wider than any pen, at a usual contrast."""
    window = 3 + max(pixels.shape) // 14 * 2
    ground = cv2.medianBlur(cv2.convertScaleAbs(pixels, alpha=255), window) / np.float32(255)
    detail = np.asarray(pixels - ground, np.float32)
    return 0.5 + detail * np.float32(0.5 / max(float(np.abs(detail).max()), 0.05))


def contrast_planes(pixels: Floats) -> Floats:
    """Each pixel less its neighbourhood's mean: in units of the local contrast, and as it is."""
    detail = pixels - cv2.blur(pixels, _NEIGHBOURHOOD)
    contrast = np.sqrt(cv2.blur(detail * detail, _NEIGHBOURHOOD) + np.float32(_FLAT**2))
    return np.stack([detail / contrast, DETAIL_GAIN * detail])


def close_up(pixels: Floats, box: Box) -> CloseUp:
    """The surroundings of `box` at a fixed size, and a third plane that marks the box itself."""
    side = max(box.width, box.height) / FILL
    corner = (np.add(box[:2], box[2:]) - side) / 2
    size = np.array(pixels.shape[::-1])
    start = np.clip(np.rint(corner), 0, size - 1).astype(int)
    end = np.clip(np.rint(corner + side), start + 1, size).astype(int)
    first = np.rint((start - corner) * CLOSE_UP / side).clip(0, CLOSE_UP - 1).astype(int)
    last = np.rint((end - corner) * CLOSE_UP / side).clip(first + 1, CLOSE_UP).astype(int)
    part = cv2.resize(
        pixels[start[1] : end[1], start[0] : end[0]],
        (last - first).tolist(),
        interpolation=cv2.INTER_AREA if side > CLOSE_UP else cv2.INTER_LINEAR,
    )
    planes = np.zeros((3, CLOSE_UP, CLOSE_UP), np.float32)  # beyond the picture there is nothing
    planes[:2, first[1] : last[1], first[0] : last[0]] = contrast_planes(
        np.asarray(part, np.float32)
    )
    across, down = (round(CLOSE_UP / 2 * (1 - extent / side)) for extent in (box.width, box.height))
    planes[2, down : CLOSE_UP - down, across : CLOSE_UP - across] = 1
    zoom = (last - first) / (end - start)
    return CloseUp(planes, np.column_stack([np.diag(zoom), first + (0.5 - start) * zoom - 0.5]))


def peaks(answer: Floats, least: float, most: int) -> list[tuple[float, Box]]:
    """The log-odds and box of the `most` likeliest digits in the spotter's answer for one picture,
    of those above `least`."""
    odds = np.ascontiguousarray(answer[0])
    rows, columns = np.nonzero((odds > least) & (odds == cv2.dilate(odds, np.ones((3, 3)))))
    found = answer[:, rows, columns]
    centres = CELL * (found[1:3] + (columns, rows) + 0.5)
    halves = CELL / 2 * np.exp(found[3:].clip(-1, 3))
    edges = np.concatenate([centres - halves, centres + halves]).T
    return [(float(found[0, at]), Box(*edges[at].tolist())) for at in np.argsort(-found[0])[:most]]


def widened(box: Box) -> Box:
    """The box, at least as wide as a usual digit's. A 1's is so narrow that being a pixel off would
    halve its overlap."""
    extra = max(0.45 * box.height - box.width, 0) / 2
    return Box(box.left - extra, box.top, box.right + extra, box.bottom)
