"""Cheap statistics of an image from which its noise can be read.

Clamping bends the usual variance estimates, so the statistics include how many pixels sit at
each end of the range. Most are taken twice: on the border, which a centred object leaves free,
and inside it.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from engine.common.arrays import Images, in_pieces
from engine.common.threads import side_by_side

GRID = 7
_EDGE_BINS = 9
_CHUNK_PIXELS = 200_000
_COLOUR_CHUNK_PIXELS = 8_000_000
# Keeps ratios and logarithms finite on a blank image; half an 8-bit step.
_TINY = 0.002


class Features(NamedTuple):
    """Statistics of some images, with a row for each. `values` is the estimator's input."""

    values: Tensor
    mean: Tensor
    contrast: Tensor
    # Mean and spread of the border: they change with the noise and not with the object.
    surround: Tensor


def describe(images: Images) -> Features:
    """The statistics of grey or colour images."""
    if images.ndim == 3:
        return _describe_grey(images)
    pieces = in_pieces(images, _COLOUR_CHUNK_PIXELS)
    return Features._make(map(torch.cat, zip(*map(_describe_colour, pieces))))


def _describe_colour(images: Images) -> Features:
    # A scene's channels rise and fall together, so their difference shows mostly the noise.
    red, green, blue = (np.ascontiguousarray(images[..., channel]) for channel in range(3))
    darkest = np.minimum(np.minimum(red, green), blue)
    features = _describe_grey(darkest)
    difference = _describe_grey(128 + (red >> 1) - (green >> 1))
    return features._replace(
        values=torch.cat([features.values, difference.values, _edges(darkest)], 1)
    )


def _edges(images: Images) -> Tensor:
    """How often a sharp edge goes each part of the way to white. Streaks and flakes cover what is
    behind them by a fixed part, which tells them from a scene that is bright or busy by itself."""
    counts = []
    for image in images:
        for first, second in ((image[::2, 1:], image[::2, :-1]), (image[1:, ::2], image[:-1, ::2])):
            low, high = np.minimum(first, second), np.maximum(first, second)
            sharp = high - low > 24
            parts = (high[sharp] - low[sharp]) / (255 - low[sharp]) * (_EDGE_BINS - 1)
            counts.append(
                np.bincount(np.rint(parts).astype(int), minlength=_EDGE_BINS) / max(sharp.size, 1)
            )
    shares = torch.tensor(np.array(counts), dtype=torch.float32).view(len(images), -1)
    return torch.cat([shares.sqrt(), shares.add(1e-4).log()], 1)


def _describe_grey(images: Images) -> Features:
    _, height, width = images.shape
    flat, size = (
        images.reshape(len(images), height * width),
        max(1, _CHUNK_PIXELS // (height * width)),
    )
    pieces = [flat[at : at + size] for at in range(0, len(flat), size)]
    sums = side_by_side(lambda piece: _sums(piece, height, width), pieces)
    regional, cells, ends = (torch.from_numpy(np.concatenate(parts)) for parts in zip(*sums))
    return _statistics(regional, cells, ends, height, width)


def describe_tensor(images: Tensor, height: int, width: int) -> Features:
    """`describe` in torch alone, so that it can be exported. The grey pixels are floats to 255."""
    return _statistics(*_sums(images.flatten(1), height, width), height, width)


def _statistics(regional: Tensor, cells: Tensor, ends: Tensor, height: int, width: int) -> Features:
    regions, _, rings, detail = (each.to(cells.device) for each in _weights(height, width))
    shares = (regions > 0).float().mean(1)
    mean, square, cube = (regional[:, :3] @ shares).unbind(1)
    contrast = (square - mean**2).clamp(min=0).sqrt()
    unit = (contrast + _TINY)[:, None]
    skew = (cube - 3 * mean * square + 2 * mean**3)[:, None] / unit**3
    spread = (regional[:, 1] - regional[:, 0] ** 2).clamp(min=0).sqrt()
    steps = regional[:, -len(_shifts(width)) :].flatten(1)

    coarse = (cells - mean[:, None]) / unit
    fine = coarse @ detail
    ring_means = coarse @ rings
    ring_spreads = (coarse**2 @ rings - ring_means**2).clamp(min=0).sqrt()
    sizes = torch.cat([spread, steps, unit], 1)
    values = [
        regional.flatten(1),
        regional[:, 3:5].flatten(1).add(1e-3).log(),
        ends,
        sizes.add(_TINY).log(),
        sizes[:, :-1] / unit,
        (ends - mean[:, None]) / unit,
        _asinh(skew),
        ring_means,
        ring_spreads,
        fine @ rings,
        (fine**2 @ rings).sqrt(),
        _asinh(10 * fine**3 @ rings),
    ]
    surround = torch.stack([regional[:, 0, 0], spread[:, 0]], 1)
    return Features(torch.cat(values, 1), mean, contrast, surround)


def _asinh(values: Tensor) -> Tensor:
    """Written out, since torch's ONNX exporter lacks it."""
    return values.sign() * (values.abs() + (values * values + 1).sqrt()).log()


def _shifts(width: int) -> tuple[int, ...]:
    """Neighbours in a flattened image: across, down, two down, and a rain streak's step."""
    return 1, width, 2 * width, 2 * width + 1, 2 * width - 1


def _sums(flat: Any, height: int, width: int) -> tuple[Any, Any, Any]:
    """Everything that touches each pixel, in the library that `flat` is of. It is a tensor, or an
    array of 8 bits, in which comparisons are cheapest."""
    library: Any = torch if torch.is_tensor(flat) else np

    def floats(values: Any) -> Any:
        return values.float() if library is torch else values.astype(np.float32)

    pixels = floats(flat)
    regions, grid = (
        each.to(flat.device) if library is torch else each.numpy()
        for each in _weights(height, width)[:2]
    )
    square = pixels * pixels
    means = [pixels @ regions.T / 255, square @ regions.T / 255**2]
    means.append((square * pixels) @ regions.T / 255**3)
    for marked in (flat == 0, flat == 255, flat > 40, flat > 100, flat > 128, flat > 200):
        means.append(floats(marked) @ regions.T)
    for shift in _shifts(width):
        neighbour = library.roll(flat, shift, 1)
        step = library.maximum(flat, neighbour) - library.minimum(flat, neighbour)
        means.append(floats(step) @ regions.T / 255)
    ends = floats(library.stack([library.amin(flat, 1), library.amax(flat, 1)], 1)) / 255
    return library.stack(means, 1), pixels @ grid / 255, ends


@cache
def _weights(height: int, width: int) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Averages over border and inside, grid cells and rings of cells; and a high-pass filter."""

    def averages(labels: Tensor) -> Tensor:
        members = torch.nn.functional.one_hot(labels.flatten()).float()
        return members / members.sum(0)

    with torch.inference_mode(False):
        row = torch.arange(height)[:, None] * GRID // height
        column = torch.arange(width) * GRID // width
        axis = torch.arange(GRID) - GRID // 2
        ring = torch.maximum(axis[:, None].abs(), axis.abs())
        inside = (ring < GRID // 2)[row, column].long()
        # Removing the best-fitting quadratic surface removes uneven light and keeps the object.
        y, x = (part.flatten().float() for part in torch.meshgrid(axis, axis, indexing="ij"))
        surfaces = torch.stack([x**0, x, y, x * y, x**2, y**2], 1)
        detail = torch.eye(GRID**2) - surfaces @ torch.linalg.pinv(surfaces)
        return (
            averages(inside).T.contiguous(),
            averages(row * GRID + column),
            averages(ring),
            detail,
        )
