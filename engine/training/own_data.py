"""What a model is trained on: MNIST, other files in its format, or class folders."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.common.errors import UserError
from engine.common.progress import Progress
from engine.noise.injector import seeded
from engine.preparation.frames import Resize
from engine.sources.labelled import class_folders
from engine.sources.mnist import SIDE, TRAINING_PIXELS_MD5, Dataset, find_file, read_split
from engine.sources.reading import read_ahead

MIN_CLASS = 5
MAX_CLASSES = 1000


@dataclass(frozen=True)
class Material:
    """The last sixth of `data` is for validation. MNIST has no `test`: its test set is bundled."""

    data: Dataset
    labels: tuple[str, ...]
    test: Dataset | None = None


def read_material(folder: Path, names: Sequence[str], seed: int, progress: Progress) -> Material:
    """`names` replaces the class names, which are otherwise numbers or the folders' names."""
    test = None
    if folder.is_dir() and any(find_file(folder, "train", part) for part in ("images", "labels")):
        data = read_split(folder, "train")
        found = [str(label) for label in range(data.classes)]
        if hashlib.md5(data.images.data, usedforsecurity=False).hexdigest() == TRAINING_PIXELS_MD5:
            return Material(data, _named(found, names))
        if find_file(folder, "t10k", "images"):
            test = read_split(folder, "t10k")
            if test.classes > data.classes:
                raise UserError(
                    f"The test files in {folder} have labels that the training files lack."
                )
    else:
        data, found = _read_folders(folder, progress)
    labels = _named(found, names)
    counts = np.bincount(data.labels, minlength=len(labels))
    if not 2 <= np.count_nonzero(counts) <= MAX_CLASSES:
        raise UserError(
            f"Training needs 2 to {MAX_CLASSES:,} classes; {folder} has {np.count_nonzero(counts)}."
        )
    if small := [label for label, count in zip(labels, counts) if 0 < count < MIN_CLASS]:
        raise UserError(f"The class '{small[0]}' has fewer than {MIN_CLASS} readable images.")
    data = _evenly_mixed(data, seed)
    cut = len(data) if test else len(data) - len(data) // 7
    return Material(data[:cut], labels, test or data[cut:])


def _named(found: list[str], names: Sequence[str]) -> tuple[str, ...]:
    if names and len(names) != len(found):
        raise UserError(f"The data has {len(found)} classes, but {len(names)} labels were given.")
    return tuple(names or found)


def _read_folders(folder: Path, progress: Progress) -> tuple[Dataset, list[str]]:
    found = class_folders(folder)
    progress.begin("Reading images", len(found.paths))
    images, classes = [], []
    for name, result in zip(
        found.classes, read_ahead(found.paths, Resize(SIDE, SIDE, colour=False))
    ):
        if isinstance(result, UserError):
            progress.warn(str(result))
        else:
            images.append(result.inputs[0])
            classes.append(name)
        progress.advance()
    numbers = {name: number for number, name in enumerate(dict.fromkeys(classes))}
    labels = np.array([numbers[name] for name in classes], np.int64)
    return Dataset(np.array(images, np.uint8), labels), list(numbers)


def _evenly_mixed(data: Dataset, seed: int) -> Dataset:
    """Shuffled so that every stretch has each class in its due share."""
    rng, places = seeded(seed, "split"), np.empty(len(data))
    for label in np.unique(data.labels):
        rows = rng.permutation(np.flatnonzero(data.labels == label))
        places[rows] = (np.arange(len(rows)) + rng.random(len(rows))) / len(rows)
    return data[np.argsort(places)]
