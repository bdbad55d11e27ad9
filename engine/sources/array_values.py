"""Makes pictures and classes of arrays, in the shapes and types that people save them in."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.common.arrays import Images, Ints, in_pieces
from engine.common.errors import UserError
from engine.sources.collection import numbered_classes
from engine.sources.depth import eight_bits, white_of

_CHANNELS = (1, 3, 4)


def as_images(values: NDArray[Any], name: str) -> Images:
    """8-bit pictures, from flat rows or with channels first or last, on any usual scale."""
    shape = values.shape
    if values.ndim == 2 and math.isqrt(shape[1]) ** 2 == shape[1]:
        values = values.reshape(len(values), *[math.isqrt(shape[1])] * 2)
    if values.ndim == 4 and shape[3] not in _CHANNELS and shape[1] in _CHANNELS:
        values = np.moveaxis(values, 1, 3)
    if values.ndim == 4 and values.shape[3] in _CHANNELS:
        values = values[..., 0] if values.shape[3] == 1 else values[..., :3]
    is_pictures = values.ndim == 3 or (values.ndim == 4 and values.shape[3] == 3)
    if not (is_pictures and values.size and min(values.shape[1:3]) > 4):
        raise UserError(
            f"{name} has the shape {shape}. Images need (count, height, width), with or without "
            "channels, or a row for each square grey image."
        )
    if values.dtype.kind not in "buif":
        raise UserError(f"{name} holds {values.dtype} values, and not pixels.")
    white = _white(values, name)
    if white == 255 and values.dtype == np.uint8:
        return np.array(values, order="C")
    return np.concatenate([eight_bits(piece, white) for piece in in_pieces(values, 1 << 22)])


def as_classes(values: NDArray[Any], name: str) -> tuple[Ints, tuple[str, ...]]:
    """Each label's place among the class names, and those names: of numbers, text or one-hot."""
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    elif values.ndim == 2 and values.dtype.kind in "buif" and _is_one_hot(values):
        values = values.argmax(1)
    if values.ndim != 1:
        raise UserError(f"{name} has the shape {values.shape}, and not one label for each image.")
    if values.dtype.kind in "US":
        texts = np.char.strip(
            np.char.decode(values, errors="replace") if values.dtype.kind == "S" else values
        )
        if (texts == "").any():
            raise UserError(f"Image {(texts == '').argmax() + 1:,} of {name} has no label.")
        try:
            values = texts.astype(float)
        except ValueError:
            return numbered_classes(texts.tolist())
    numbers = values.astype(float)
    if (wrong := ~(np.isfinite(numbers) & (numbers >= 0) & (numbers.round() == numbers))).any():
        raise UserError(
            f"Image {wrong.argmax() + 1:,} of {name} has the label {numbers[wrong][0]:g}. "
            "A label is a name, or a whole number from 0."
        )
    found, places = np.unique(numbers, return_inverse=True)
    return places, tuple(f"{number:.0f}" for number in found)


def _is_one_hot(values: NDArray[Any]) -> bool:
    return bool(((values == 1).sum(1) == 1).all() and ((values != 0).sum(1) == 1).all())


def _white(values: NDArray[Any], name: str) -> float:
    low, high = float(values.min()), float(values.max())
    if not math.isfinite(high - low):
        raise UserError(f"{name} holds pixels that are not finite numbers.")
    # scikit-learn's digits run from 0 to 16.
    white = high if high in (15, 16) else white_of(values)
    # Resampling leaves a few values a little under black, and normalising puts many far under it.
    if low < -0.2 * white:
        raise UserError(
            f"The pixels in {name} run from {low:.3g} to {high:.3g}, so black and white are "
            "unknown. Save them from 0 to 255 or from 0 to 1, clipped and not normalised."
        )
    return white
