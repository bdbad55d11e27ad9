"""Non-local means as OpenCV defines it, for whole planes at a time.

It is most of a study's work. OpenCV goes pixel by pixel, and weighs every pair of patches twice.
"""

import cv2
import numpy as np

from engine.common.arrays import Picture

# A lighter weight counts as none.
_LIGHTEST = 0.001


def non_local_means(picture: Picture, strength: float, patch: int, search: int) -> Picture:
    """Each pixel as the mean of those in its search window, weighted by their patches' likeness.
    `cv2.fastNlMeansDenoising` gives the same, but for its rounding of the weights."""
    (height, width), reach, rim = picture.shape[:2], search // 2, patch // 2
    border = reach + rim
    padded = cv2.copyMakeBorder(picture, border, border, border, border, cv2.BORDER_REFLECT_101)
    planes = cv2.split(padded)
    values = [plane.astype(np.float32) for plane in planes]

    def region(top: int, left: int, rows: int = height, columns: int = width) -> tuple[slice, ...]:
        return slice(top, top + rows), slice(left, left + columns)

    # Each pixel starts with itself, at a weight of one.
    sums = [plane[region(border, border)].copy() for plane in values]
    total = np.ones((height, width), np.float32)
    across = np.ones(patch, np.float32)
    down = across / -(strength**2 * patch**2 * len(planes))
    shifts = ((y, x) for y in range(reach + 1) for x in range(-reach, reach + 1) if (y, x) > (0, 0))
    for y, x in shifts:
        # One map of weights serves the shift and its opposite, so it covers the pixels of both.
        top, left = reach - y, reach - max(x, 0)
        size = height + y + 2 * rim, width + abs(x) + 2 * rim
        here, there = region(top, left, *size), region(top + y, left + x, *size)
        weights = np.zeros(size, np.float32)
        for plane in planes:
            cv2.accumulateSquare(cv2.absdiff(plane[here], plane[there]), weights)
        weights = cv2.sepFilter2D(weights, -1, across, down)
        cv2.exp(weights, weights)
        cv2.threshold(weights, _LIGHTEST, 0, cv2.THRESH_TOZERO, weights)
        for sign in (1, -1):
            own = weights[region(rim + max(sign * y, 0), rim + max(sign * x, 0))]
            others = region(border + sign * y, border + sign * x)
            cv2.accumulate(own, total)
            for plane, summed in zip(values, sums):
                cv2.accumulateProduct(plane[others], own, summed)
    means = np.stack([summed / total for summed in sums], -1)
    return np.rint(means).astype(np.uint8).reshape(picture.shape)
