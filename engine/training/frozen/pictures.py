"""The pictures that a frozen network is tuned on, and those that are kept aside to test it."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Images, Ints, Picture
from engine.common.errors import UserError
from engine.common.progress import Progress
from engine.preparation.frames import in_colour
from engine.sources.folders import NO_LABEL
from engine.sources.labelled import DataSet
from engine.sources.pictures import grey, resized
from engine.sources.reading import read_ahead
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
    # The labels of those kept aside, if all have one that the model knows.
    labels: Ints | None = None


def divided(model: Model, pictures: Iterable[tuple[Picture, int]], count: int) -> Pictures:
    """Keeps aside up to a fifth of about `count` pictures, evenly spread. Copies count once.
    Each comes with its label, or with NO_LABEL."""
    every, prepare = max(5, -(-count // _MAX_ASIDE)), model.preparation("auto")
    tuning, aside, labels = [], [], []
    seen: dict[bytes, None] = {}
    for picture, label in pictures:
        key = hashlib.sha256(np.ascontiguousarray(picture).data).digest()
        if key not in seen:
            seen[key] = None
            if len(seen) % every:
                tuning.append(_shrunk(picture, model.blank_input[0]))
            else:
                aside.append(prepare(picture).inputs[0])
                labels.append(label)
    if len(seen) < MIN_PICTURES or not aside:
        raise UserError(
            f"Tuning needs {MIN_PICTURES} or more different pictures; {len(seen)} were read."
        )
    fingerprint = hashlib.sha256(b"".join(seen)).hexdigest()[:16]
    return Pictures(
        tuning, np.stack(aside), fingerprint, None if NO_LABEL in labels else np.array(labels)
    )


def folder_pictures(model: Model, path: Path, progress: Progress) -> Pictures:
    """The training pictures at `path`, or an even sample of them if there are too many."""
    found = DataSet(path, model.labels)
    sources, labels = found.training_pictures(progress), []
    with suppress(UserError):  # labels are welcome, and not needed
        labelled = found.for_training()[0]
        if len(labelled) == len(sources):
            sources, labels = list(labelled.sources), labelled.labels_for(model.labels).tolist()
    every = max(1, -(-len(sources) // MAX_PICTURES))
    sources, labels = sources[::every], labels[::every]
    progress.begin("Reading pictures", len(sources))

    def pictures() -> Iterator[tuple[Picture, int]]:
        read = read_ahead(sources, lambda picture: picture)
        for result, label in zip(read, labels or repeat(NO_LABEL)):
            progress.advance()
            if isinstance(result, UserError):
                progress.warn(str(result))
            else:
                yield result, label

    return divided(model, pictures(), len(sources))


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
