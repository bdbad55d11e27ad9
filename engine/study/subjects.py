"""The pictures of a study, checked before the long work starts."""

import hashlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Ints, Picture
from engine.common.errors import UserError
from engine.common.progress import Progress
from engine.sources.labelled import class_folders
from engine.sources.mnist import bundled_validation
from engine.sources.pictures import read_picture
from engine.study.cache import Cache
from engine.study.classifier import FOLDS
from engine.study.protocol import MIN_SIDE

TEST_SHARE = 0.3
MIN_CLASS = 7  # five to train on, one for each fold, and two to test on
MAX_PICTURES = 100_000
MAX_CLASSES = 1000
QUICK_DIGITS = 300


class Subject(NamedTuple):
    key: str  # of the content
    load: Callable[[], Picture]
    size: tuple[int, int]
    class_name: str


@dataclass(frozen=True)
class Subjects:
    name: str
    items: list[Subject]
    unreadable: int = 0

    def __post_init__(self) -> None:
        counts = Counter(item.class_name for item in self.items)
        if not 2 <= len(counts) <= MAX_CLASSES:
            raise UserError(
                f"A study needs 2 to {MAX_CLASSES:,} classes; {self.name} has {len(counts)}."
            )
        name, fewest = counts.most_common()[-1]
        if fewest < MIN_CLASS:
            raise UserError(
                f"The class '{name}' has {fewest} readable image(s). A 70/30 split with {FOLDS} "
                f"folds needs {MIN_CLASS}."
            )

    @property
    def class_names(self) -> list[str]:
        return list(dict.fromkeys(item.class_name for item in self.items))

    @property
    def labels(self) -> Ints:
        numbers = {name: number for number, name in enumerate(self.class_names)}
        return np.array([numbers[item.class_name] for item in self.items])

    def split(self, seed: int) -> tuple[Ints, Ints]:
        """Rows to train on and to test on: 70/30 within each class."""
        rng, labels = np.random.default_rng(seed), self.labels
        tested = np.zeros(len(labels), bool)
        for label in range(labels.max() + 1):
            rows = np.flatnonzero(labels == label)
            tested[rng.choice(rows, round(TEST_SHARE * len(rows)), replace=False)] = True
        return np.flatnonzero(~tested), np.flatnonzero(tested)


def bundled_digits() -> Subjects:
    data = bundled_validation()[:QUICK_DIGITS]
    rows = np.argsort(data.labels, kind="stable")
    items = [
        Subject(hashlib.sha256(image).hexdigest()[:32], image.copy, image.shape, str(label))
        for image, label in zip(data.images[rows], data.labels[rows])
    ]
    return Subjects("bundled digits", items)


def survey(folder: Path, cache: Cache, progress: Progress) -> Subjects:
    found = class_folders(folder)
    if len(found.paths) > MAX_PICTURES:
        raise UserError(
            f"{folder} has {len(found.paths):,} images; a study takes up to {MAX_PICTURES:,}."
        )
    progress.begin("Checking files", len(found.paths))
    items = []
    for path, class_name in zip(*found):
        try:
            items.append(Subject(*_identify(path, cache), class_name))
        except UserError as error:
            progress.warn(str(error))
        progress.advance()
    return Subjects(folder.resolve().name, items, len(found.paths) - len(items))


def _identify(path: Path, cache: Cache) -> tuple[str, Callable[[], Picture], tuple[int, int]]:
    try:
        with path.open("rb") as file:
            key = hashlib.file_digest(file, "sha256").hexdigest()[:32]
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    if (size := cache.get(f"size {key}")) is None:
        size = np.array(read_picture(path).shape[:2], np.float32)
        cache.put({f"size {key}": size})
    if size.min() < MIN_SIDE:
        raise UserError(f"{path} is left out: it is under {MIN_SIDE} pixels on a side.")
    return key, partial(read_picture, path), (int(size[0]), int(size[1]))
