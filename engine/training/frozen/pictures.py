"""The pictures that a frozen network is tuned on, and those that are kept aside to test it."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Images, Picture
from engine.common.errors import UserError
from engine.preparation.frames import in_colour
from engine.sources.pictures import grey, resized
from engine.switching.model import Model

MIN_PICTURES = 8
MAX_PICTURES = 2000
_MAX_ASIDE = 100
# Pictures are kept this much larger than the network's input, which leaves room for crops.
_MARGIN = 1.15


class Pictures(NamedTuple):
    """Clean pictures, in two parts that share none."""

    tuning: list[Picture]
    # As network inputs.
    aside: Images
    fingerprint: str


def divided(model: Model, pictures: Iterable[Picture], count: int) -> Pictures:
    """Keeps aside up to a fifth of about `count` pictures, evenly spread. Copies count once."""
    every, prepare = max(5, -(-count // _MAX_ASIDE)), model.preparation("auto")
    tuning, aside = [], []
    seen: dict[bytes, None] = {}
    for picture in pictures:
        key = hashlib.sha256(np.ascontiguousarray(picture).data).digest()
        if key not in seen:
            seen[key] = None
            if len(seen) % every:
                tuning.append(_shrunk(picture, model.blank_input[0]))
            else:
                aside.append(prepare(picture).inputs[0])
    if len(seen) < MIN_PICTURES or not aside:
        raise UserError(
            f"Tuning needs {MIN_PICTURES} or more different pictures; {len(seen)} were read."
        )
    return Pictures(tuning, np.stack(aside), hashlib.sha256(b"".join(seen)).hexdigest()[:16])


def _shrunk(picture: Picture, like: Picture) -> Picture:
    """The middle of a picture, in the network's colours and at most a little over its size."""
    sides, size = np.array(picture.shape[:2]), np.array(like.shape[:2])
    zoom = (sides / size).min()
    kept = np.minimum(sides, np.ceil(1.4 * zoom * size)).astype(int)
    top, left = (sides - kept) // 2
    middle = picture[top : top + kept[0], left : left + kept[1]]
    height, width = kept * min(1, _MARGIN / zoom)
    return resized(
        (in_colour if like.ndim == 3 else grey)(np.ascontiguousarray(middle)), width, height
    )
