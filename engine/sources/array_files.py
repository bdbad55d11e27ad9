"""Finds data sets that are stored as arrays: IDX, NumPy and CSV files, paired by their names."""

import re
import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.common.errors import UserError
from engine.sources.array_values import as_classes, as_images
from engine.sources.collection import Collection
from engine.sources.folders import NO_LABEL
from engine.sources.idx import MAX_BYTES, read_idx
from engine.sources.pixel_tables import TABLE_NAME, is_pixel_table, read_pixel_table
from engine.sources.splits import SPLIT_WORDS, WHOLE, Split, split_of, words_of

IDX, NUMPY, TABLE = "IDX files", "NumPy arrays", "a CSV table"
_IDX_NAME = re.compile(r".*(idx\d[-.]ubyte|-ubyte|\.idx\d?)( ?\(\d\))?(\.gz)?", re.IGNORECASE)
_LABEL_WORDS = {"labels", "label", "y", "targets", "target", "lbl", "lbls", "idx1"}
_IMAGE_WORDS = {"images", "image", "imgs", "img", "x", "data", "pixels", "features", "idx3"}
_FORMAT_WORDS = {"ubyte", "idx", "gz", "npy", "npz", "csv", "tsv", "set"}


class Stored(NamedTuple):
    """One array: a whole file, or the entry `key` of an .npz."""

    path: Path
    layout: str
    key: str = ""
    is_labels: bool = False

    def __str__(self) -> str:
        return f"'{self.key}' in {self.path}" if self.key else str(self.path)

    def read(self) -> NDArray[Any]:
        """The array of an IDX or NumPy file. Nothing is ever unpickled."""
        if self.layout == IDX:
            return read_idx(self.path, 1 if self.is_labels else 3)
        try:
            loaded = np.load(self.path, mmap_mode="r", allow_pickle=False)
            if not self.key:
                return np.asarray(loaded)
            with loaded:
                if loaded.zip.getinfo(f"{self.key}.npy").file_size > 2 * MAX_BYTES:
                    raise UserError(f"{self} is over the limit of {2 * MAX_BYTES:,} bytes.")
                return np.asarray(loaded[self.key])
        except (
            OSError,
            ValueError,
            EOFError,
            MemoryError,
            zipfile.BadZipFile,
            zlib.error,
        ) as error:
            if re.search("pickle|Python objects", str(error)):
                raise UserError(
                    f"{self} is no plain array. Pickled objects are not loaded, since they can "
                    "run code. Save an array of numbers."
                ) from error
            raise UserError(f"Cannot read {self}: {error}.") from error


@dataclass
class ArraySet:
    """The files of one data set: by split, its images and its labels."""

    images: dict[Split, Stored] = field(default_factory=dict)
    labels: dict[Split, Stored] = field(default_factory=dict)

    @property
    def example(self) -> Stored:
        """One of its arrays of images: the test split's, if it has one."""
        return self.images.get("test") or next(iter(self.images.values()))

    @property
    def has_labels(self) -> bool:
        """Whether labels go with the images, or may stand beside them in a table."""
        return self.example.layout == TABLE or bool(self.images.keys() & self.labels.keys())

    def splits_in(self, path: Path) -> list[Split]:
        """The splits that a file holds images or labels of."""
        arrays = (*self.images.items(), *self.labels.items())
        found = (split for split, each in arrays if each.path == path and split in self.images)
        return list(dict.fromkeys(found))

    def read(self, split: Split, path: Path) -> Collection:
        """One split, of the data that the user named by `path`."""
        stored, labelled = self.images[split], self.labels.get(split)
        if stored.layout == TABLE:
            values, found = read_pixel_table(stored.path)
        else:
            values, found = stored.read(), None
        labels = labelled.read() if labelled else found
        images, layout = as_images(values, str(stored)), stored.layout
        if stored.layout != NUMPY and "emnist" in words_of(stored.path.name):
            images, layout = images.swapaxes(1, 2).copy(), f"{layout} of EMNIST, turned upright"
        if labels is None:
            return Collection(path, layout, split, images, np.full(len(images), NO_LABEL), ())
        classes, names = as_classes(labels, str(labelled or stored))
        if len(classes) != len(images):
            raise UserError(
                f"{stored} has {len(images):,} images but {len(classes):,} labels in {labelled}."
            )
        return Collection(path, layout, split, images, classes, names)


def is_array_file(path: Path) -> bool:
    """Whether a file's name is that of an IDX, NumPy or CSV file."""
    return _layout(path) is not None


def find_array_sets(
    files: Iterable[Path], folder: Path, named: Path | None = None
) -> list[ArraySet]:
    """The data sets among files in or below `folder`. A table that was `named` is always one."""
    sets: dict[tuple[object, ...], ArraySet] = {}
    for stored in (each for path in files for each in _arrays(path, path == named)):
        names = [*stored.path.relative_to(folder).parts, re.sub(r"arr_\d+", "", stored.key)]
        split = next(filter(None, map(split_of, reversed(names))), WHOLE)
        found = sets.setdefault((stored.layout, *_own_words(names)), ArraySet())
        arrays = found.labels if stored.is_labels else found.images
        if split in arrays and arrays[split].layout == NUMPY and stored.path == named:
            raise UserError(
                f"{named} holds both '{arrays[split].key}' and '{stored.key}', and their names do "
                "not tell them apart. Use names such as x_train, y_train, x_test and y_test."
            )
        # The same file is often there twice, such as gzipped and not.
        if split not in arrays or stored.path == named:
            arrays[split] = stored
    for found in sets.values():
        _share_labels(found, sets.values())
    return [found for found in sets.values() if found.images]


def _share_labels(found: ArraySet, every: Iterable[ArraySet]) -> None:
    """fog.npy and snow.npy go with the one labels.npy beside them."""
    for split, images in found.images.items():
        beside = [
            labels
            for other in every
            if not other.images and (labels := other.labels.get(split))
            if labels.path.parent == images.path.parent and not (images.key or labels.key)
        ]
        if len(beside) == 1 and images.layout != TABLE:
            found.labels.setdefault(split, beside[0])


def _own_words(names: list[str]) -> list[str]:
    """What is left of a file's place and name without its split, its role and its format."""
    common = _LABEL_WORDS | _IMAGE_WORDS | _FORMAT_WORDS | SPLIT_WORDS.keys()
    words = (word for name in names for word in words_of(name) if word not in common)
    return list(dict.fromkeys(words))


def _layout(path: Path) -> str | None:
    if path.suffix.lower() in (".npy", ".npz"):
        return NUMPY
    return (
        IDX
        if _IDX_NAME.fullmatch(path.name)
        else TABLE
        if TABLE_NAME.fullmatch(path.name)
        else None
    )


def _arrays(path: Path, named: bool) -> list[Stored]:
    layout = _layout(path)
    if layout is None or (layout == TABLE and not (named or is_pixel_table(path))):
        return []
    if path.suffix.lower() != ".npz":
        return [Stored(path, layout, "", layout != TABLE and _names_labels(path.name))]
    try:
        with zipfile.ZipFile(path) as archive:
            sizes = {
                each.filename.removesuffix(".npy"): each.file_size
                for each in archive.infolist()
                if each.filename.endswith(".npy")
            }
    except (OSError, zipfile.BadZipFile) as error:
        if named:
            raise UserError(f"Cannot read {path}: {error}.") from error
        return []

    def is_labels(key: str) -> bool:
        if re.fullmatch(r"arr_\d+", key) and len(sizes) > 1:  # saved without names
            return sizes[key] == min(sizes.values())
        return _names_labels(key if len(sizes) > 1 else f"{path.name} {key}")

    return [Stored(path, layout, key, is_labels(key)) for key in sizes]


def _names_labels(name: str) -> bool:
    return bool(_LABEL_WORDS.intersection(words_of(name)))
