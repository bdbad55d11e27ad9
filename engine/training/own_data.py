"""What a model is trained on: MNIST, or any data set of the user's."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.common.errors import UserError
from engine.common.progress import Progress
from engine.noise.injector import seeded
from engine.preparation.frames import Resize
from engine.sources.collection import Collection, evenly_mixed, sample_rows
from engine.sources.labelled import DataSet
from engine.sources.listing import some
from engine.sources.mnist import SIDE, TRAINING_PIXELS_MD5, Dataset
from engine.sources.reading import read_ahead

MAX_TESTED = 10_000
MIN_CLASS = 5
MAX_CLASSES = 1000


@dataclass(frozen=True)
class Material:
    """The last sixth of `data` is for validation. MNIST has no `test`: its test set is bundled."""

    data: Dataset
    labels: tuple[str, ...]
    test: Dataset | None = None
    # What was found, and what the model will be tested on.
    description: str = ""


def read_material(path: Path, names: Sequence[str], seed: int, progress: Progress) -> Material:
    """The data set at `path`. `names` replaces its class names, which may be mere numbers."""
    training, testing = DataSet(path).for_training()
    for warning in dict.fromkeys(training.warnings() + (testing.warnings() if testing else [])):
        progress.warn(warning)
    found = _class_names(training, names)
    data, labels = _inputs(training, found, progress), tuple(names or found)
    if hashlib.md5(data.images.data, usedforsecurity=False).hexdigest() == TRAINING_PIXELS_MD5:
        return Material(data, labels, None, f"{training.describe()} This is MNIST.")
    counts = np.bincount(data.labels, minlength=len(labels))
    if not 2 <= len(training.names) <= MAX_CLASSES:
        raise UserError(
            f"Training needs 2 to {MAX_CLASSES:,} classes; {path} has {len(training.names)}."
        )
    if small := [
        label
        for label, name, count in zip(labels, found, counts)
        if count < MIN_CLASS and name in training.names
    ]:
        raise UserError(f"The class '{small[0]}' has fewer than {MIN_CLASS} readable images.")
    data = data[evenly_mixed(data.labels, seeded(seed, "split"))]
    if testing is None:
        cut = len(data) - len(data) // 7
        data, test, tested = data[:cut], data[cut:], "of them, which it is not trained on"
    else:
        test, tested = _inputs(testing, found, progress), f"of the {testing.split} split"
    test = test[sample_rows(test.labels, MAX_TESTED)]
    description = f"{training.describe()} The model's test set is {len(test):,} {tested}."
    return Material(data, labels, test, description)


def _class_names(training: Collection, names: Sequence[str]) -> tuple[str, ...]:
    """The classes in the network's order. A class that has a number keeps it for its place."""
    found = training.names
    if training.numbered and int(found[-1]) < MAX_CLASSES and len(names) != len(found):
        found = tuple(map(str, range(int(found[-1]) + 1)))
    if names and len(names) != len(found):
        raise UserError(f"The data has {len(found)} classes, but {len(names)} labels were given.")
    return found


def _inputs(collection: Collection, names: tuple[str, ...], progress: Progress) -> Dataset:
    labels, sources = collection.matched(names), collection.sources
    if unknown := set(collection.names) - set(names):
        raise UserError(
            f"The {collection.split} split of {collection.path} has labels that the training "
            f"split lacks: {some(sorted(unknown))}."
        )
    if isinstance(sources, np.ndarray) and sources.shape[1:] == (SIDE, SIDE):
        return Dataset(sources, labels)
    progress.begin("Reading images", len(sources))
    images, rows = [], []
    for row, result in enumerate(read_ahead(sources, Resize(SIDE, SIDE, colour=False))):
        if isinstance(result, UserError):
            progress.warn(str(result))
        else:
            images.append(result.inputs[0])
            rows.append(row)
        progress.advance()
    if not rows:
        raise UserError(f"None of the images in {collection.name} could be read.")
    if len(rows) < len(sources):
        progress.warn(f"{len(sources) - len(rows)} file(s) could not be read, and are left out.")
    return Dataset(np.array(images, np.uint8), labels[rows])
