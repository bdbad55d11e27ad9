"""LBP, HOG and SSIM of a grey picture, as scikit-image defines them, for whole planes at a time.

A study takes each of them 31 times for every picture, and these are about ten times as fast.
"""

from functools import cache

import cv2
import numpy as np

from engine.common.arrays import Floats, Ints, Picture

ORIENTATIONS = 8
_DIAGONAL = 0.70711  # a neighbour's offset on the unit circle, as scikit-image rounds it
_SSIM_WINDOW = 7


def lbp(plane: Picture) -> Floats:
    """The shares of the ten uniform patterns of eight neighbours at radius 1."""
    padded, inner = np.pad(plane, 1), slice(1, -1)
    floats = padded.astype(float)
    left, right = (_between(floats.T, offset).T for offset in (-_DIAGONAL, _DIAGONAL))
    neighbours = [
        padded[inner, 2:],
        _between(right, -_DIAGONAL),
        padded[:-2, inner],
        _between(left, -_DIAGONAL),
        padded[inner, :-2],
        _between(left, _DIAGONAL),
        padded[2:, inner],
        _between(right, _DIAGONAL),
    ]
    codes = np.zeros_like(plane)
    for neighbour in neighbours:
        codes += codes + (
            neighbour >= (floats[inner, inner] if neighbour.dtype == float else plane)
        )
    counts = np.bincount(codes.ravel(), minlength=256)
    return np.bincount(_uniform_patterns(), counts) / plane.size


def _between(padded: Floats, offset: float) -> Floats:
    """Each inner row, moved by a part of a row. The arithmetic is scikit-image's, step for step,
    since its rounding decides the ties in flat regions."""
    places = np.arange(len(padded) - 2) + offset
    share = (places - np.floor(places))[:, None]
    rows = padded[1:] if offset > 0 else padded[:-1]
    mixed: Floats = (1 - share) * rows[:-1]
    mixed += share * rows[1:]
    return mixed


@cache
def _uniform_patterns() -> Ints:
    """For each code, its number of ones if they are in one run, and else 9."""
    bits = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1)
    return np.where((bits != np.roll(bits, 1, 1)).sum(1) <= 2, bits.sum(1), 9).astype(np.intp)


def hog(plane: Picture, cell: int) -> Floats:
    """Each cell's gradients by orientation, normalised by L2-Hys."""
    rows, columns = (side // cell for side in plane.shape)
    down, across = (
        cv2.Sobel(plane, cv2.CV_32F, *order, ksize=1)[: rows * cell, : columns * cell]
        for order in ((0, 1), (1, 0))
    )
    bins = _orientations().take((down * 511 + across + (511**2 - 1) // 2).astype(np.int32))
    first_bins = ORIENTATIONS * np.arange(rows * columns).reshape(rows, 1, columns, 1)
    places = bins.reshape(rows, cell, columns, cell) + first_bins
    strengths = np.sqrt(down * down + across * across)
    sums = np.bincount(places.ravel(), strengths.ravel(), first_bins.size * ORIENTATIONS)
    cells = sums.reshape(-1, ORIENTATIONS) / cell**2
    return _unit(np.minimum(_unit(cells), 0.2)).ravel()


@cache
def _orientations() -> Ints:
    """The bin of every gradient that 8-bit pixels can have."""
    steps = np.arange(-255, 256)
    degrees = np.rad2deg(np.arctan2(steps[:, None], steps)) % 180
    return (degrees // (180 / ORIENTATIONS)).astype(np.uint8).ravel()


def _unit(cells: Floats) -> Floats:
    scaled: Floats = cells / np.sqrt((cells**2).sum(1, keepdims=True) + 1e-10)
    return scaled


def ssim(clean: Picture, plane: Picture) -> float:
    """The mean structural similarity, over windows of 7x7."""
    count, inner = _SSIM_WINDOW**2, slice(_SSIM_WINDOW // 2, -(_SSIM_WINDOW // 2))
    ones = np.ones(_SSIM_WINDOW, np.float32)

    def means(values: Floats) -> Floats:
        return cv2.sepFilter2D(values, -1, ones, ones)[inner, inner] / np.float32(count)

    x, y = clean.astype(np.float32), plane.astype(np.float32)
    mean_x, mean_y = means(x), means(y)
    product, squares = 2 * mean_x * mean_y, mean_x**2 + mean_y**2
    covariance, variances = 2 * means(x * y) - product, means(x * x + y * y) - squares
    for_means, for_spreads = (0.01 * 255) ** 2, (0.03 * 255) ** 2 * (count - 1) / count
    alike = (product + for_means) * (covariance + for_spreads)
    return float(np.mean(alike / ((squares + for_means) * (variances + for_spreads))))
