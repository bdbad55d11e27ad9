"""The pictures of a study, checked before the long work starts."""

import hashlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Ints, Picture
from engine.common.errors import UserError
from engine.common.progress import Progress
from engine.sources.collection import Collection, sample_rows
from engine.sources.labelled import DataSet
from engine.sources.listing import some
from engine.sources.mnist import bundled_validation
from engine.sources.pages import Page
from engine.sources.pictures import Source, read_picture
from engine.study.cache import Cache
from engine.study.classifier import FOLDS
from engine.study.protocol import MIN_SIDE

TEST_SHARE = 0.3
MIN_CLASS = 7  # five to train on, one for each fold, and two to test on
MAX_PICTURES = 100_000
MAX_CLASSES = 1000
QUICK_DIGITS = 300


class Subject(NamedTuple):
    """One picture of a study."""

    key: str  # of the content
    load: Callable[[], Picture]
    size: tuple[int, int]
    class_name: str
    # Whether the data set itself puts it in its test split.
    held_out: bool = False


@dataclass(frozen=True)
class Subjects:
    """All pictures of a study. Too few of them are refused."""

    name: str
    items: list[Subject]
    unreadable: int = 0
    # What the reader found, and what it left out.
    description: str = ""
    left_out: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        counts = Counter(item.class_name for item in self.items if not item.held_out)
        if not 2 <= len(counts) <= MAX_CLASSES:
            raise UserError(
                f"A study needs 2 to {MAX_CLASSES:,} classes; {self.name} has {len(counts)}."
            )
        name, fewest = counts.most_common()[-1]
        if unknown := [name for name in self.class_names if name not in counts]:
            raise UserError(
                f"{self.name} has classes to test on that it has none to train on: {some(unknown)}."
            )
        if self.comes_split and fewest < FOLDS:
            raise UserError(
                f"The class '{name}' has {fewest} readable image(s) to train on. {FOLDS} folds "
                f"need {FOLDS}."
            )
        if not self.comes_split and fewest < MIN_CLASS:
            raise UserError(
                f"The class '{name}' has {fewest} readable image(s). A 70/30 split with {FOLDS} "
                f"folds needs {MIN_CLASS}."
            )

    @property
    def comes_split(self) -> bool:
        """Whether the data set has a test split of its own."""
        return any(item.held_out for item in self.items)

    @cached_property
    def class_names(self) -> list[str]:
        """The classes, in the order of their numbers."""
        return list(dict.fromkeys(item.class_name for item in self.items))

    @cached_property
    def labels(self) -> Ints:
        """The number of each picture's class."""
        numbers = {name: number for number, name in enumerate(self.class_names)}
        return np.array([numbers[item.class_name] for item in self.items])

    def split(self, seed: int) -> tuple[Ints, Ints]:
        """Rows to train on and to test on: the data's own split, or 70/30 within each class."""
        if self.comes_split:
            held_out = np.array([item.held_out for item in self.items])
            return np.flatnonzero(~held_out), np.flatnonzero(held_out)
        rng, labels = np.random.default_rng(seed), self.labels
        tested = np.zeros(len(labels), bool)
        for label in range(labels.max() + 1):
            rows = np.flatnonzero(labels == label)
            tested[rng.choice(rows, round(TEST_SHARE * len(rows)), replace=False)] = True
        return np.flatnonzero(~tested), np.flatnonzero(tested)


def bundled_digits() -> Subjects:
    """A few bundled digits, for a quick run."""
    data = bundled_validation()[:QUICK_DIGITS]
    rows = np.argsort(data.labels, kind="stable")
    items = [
        Subject(_key_of(image), image.copy, image.shape, str(label))
        for image, label in zip(data.images[rows], data.labels[rows])
    ]
    return Subjects("bundled digits", items, 0, f"{len(items)} bundled digits, in 10 classes.")


def survey(path: Path, limit: int | None, cache: Cache, progress: Progress) -> Subjects:
    """The readable pictures of the data set at `path`, or of a fair sample of `limit`."""
    parts = [part for part in DataSet(path).for_training() if part is not None]
    total = sum(map(len, parts))
    description = " ".join(part.describe() for part in parts)
    if limit and limit < total:
        shares = (max(1, round(limit * len(part) / total)) for part in parts)
        parts = [part[sample_rows(part.classes, share)] for part, share in zip(parts, shares)]
        total = sum(map(len, parts))
        description += f" A sample of {total:,} is used."
    if total > MAX_PICTURES:
        raise UserError(
            f"{path} has {total:,} images; a study takes up to {MAX_PICTURES:,}. "
            "The command takes a sample with --limit."
        )
    left_out = tuple(dict.fromkeys(each for part in parts for each in part.warnings()))
    for warning in left_out:
        progress.warn(warning)
    progress.begin("Checking files", total)
    items = [
        item
        for number, part in enumerate(parts)
        for item in _readable(part, number > 0, cache, progress)
    ]
    return Subjects(path.resolve().name, items, total - len(items), description, left_out)


def _readable(part: Collection, held_out: bool, cache: Cache, progress: Progress) -> list[Subject]:
    items = []
    file_key = lru_cache(1)(_file_key)  # a file's pages come one after another
    for source, number in zip(part.sources, part.classes):
        try:
            key, size = _identify(source, file_key, cache)
            load = partial(read_picture, source)
            items.append(Subject(key, load, size, part.names[number], held_out))
        except UserError as error:
            progress.warn(str(error))
        progress.advance()
    if not items:
        raise UserError(f"None of the images in {part.name} could be read.")
    return items


def _identify(
    source: Source, file_key: Callable[[Path], str], cache: Cache
) -> tuple[str, tuple[int, int]]:
    if isinstance(source, np.ndarray):
        if min(source.shape[:2]) < MIN_SIDE:
            raise UserError(f"An image is left out: it is under {MIN_SIDE} pixels on a side.")
        return _key_of(source), read_picture(source).shape[:2]
    key = (
        f"{file_key(source.path)}-{source.number}" if isinstance(source, Page) else file_key(source)
    )
    if (size := cache.get(f"size {key}")) is None:
        size = np.array(read_picture(source).shape[:2], np.float32)
        cache.put({f"size {key}": size})
    if size.min() < MIN_SIDE:
        raise UserError(f"{source} is left out: it is under {MIN_SIDE} pixels on a side.")
    return key, (int(size[0]), int(size[1]))


def _key_of(picture: Picture) -> str:
    return hashlib.sha256(picture.tobytes()).hexdigest()[:32]


def _file_key(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:32]
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
