"""Labelled digits: the bundled ones, a folder of MNIST-format files, or a download."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from engine.common.arrays import Images, Ints
from engine.common.errors import UserError
from engine.common.paths import ASSETS, USER
from engine.sources.idx import read_idx

SIDE = 28
MIRROR = "https://ossci-datasets.s3.amazonaws.com/mnist/"
TRAINING_PIXELS_MD5 = "6510e85a72c3e9475c492d559d3770d2"
TRAINING_MD5 = {
    "train-images-idx3-ubyte.gz": "f68b3c2dcbeaaa9fbdd348bbdeb94873",
    "train-labels-idx1-ubyte.gz": "d53e105ee54ea40749a09fcbcd1e9432",
}


@dataclass(frozen=True)
class Dataset:
    images: Images
    labels: Ints

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: slice | Ints) -> "Dataset":
        return Dataset(self.images[rows], self.labels[rows])

    @property
    def classes(self) -> int:
        return int(self.labels.max()) + 1


def find_file(folder: Path, split: str, part: str) -> Path | None:
    pattern = re.compile(rf"{split}-{part}[-.]idx\d-ubyte(\.gz)?", re.IGNORECASE)
    found = (path for path in sorted(folder.iterdir()) if pattern.fullmatch(path.name))
    return next((path for path in found if path.is_file()), None)


def read_split(folder: Path, split: str) -> Dataset:
    """Read `<split>-images-idx3-ubyte` and its labels from `folder`."""
    if not folder.is_dir():
        raise UserError(f"There is no folder {folder}.")
    image_file, label_file = find_file(folder, split, "images"), find_file(folder, split, "labels")
    if image_file is None or label_file is None:
        raise UserError(
            f"{folder} needs {split}-images-idx3-ubyte and {split}-labels-idx1-ubyte, "
            "plain or gzipped."
        )
    images, labels = read_idx(image_file, 3), read_idx(label_file, 1)
    if len(images) != len(labels):
        raise UserError(f"{folder} has {len(images):,} images but {len(labels):,} labels.")
    if images.shape[1:] != (SIDE, SIDE):
        size = f"{images.shape[2]}x{images.shape[1]}"
        raise UserError(f"{image_file} holds {size} images; MNIST's format is {SIDE}x{SIDE}.")
    return Dataset(images, labels.astype(np.int64))


@cache
def bundled_test() -> Dataset:
    return read_split(ASSETS / "mnist", "t10k")


@cache
def bundled_validation() -> Dataset:
    return read_split(ASSETS / "mnist", "validation")


def download_training_set() -> Path:
    """Fetch the training files into the user's cache, once, and return their folder."""
    import pooch

    folder = USER.user_cache_path / "mnist"
    for name, md5 in TRAINING_MD5.items():
        try:
            pooch.retrieve(MIRROR + name, f"md5:{md5}", name, folder)
        except (OSError, ValueError) as error:
            cause = "wrong checksum" if type(error) is ValueError else type(error).__name__
            raise UserError(
                f"Cannot download {MIRROR}{name} ({cause}). "
                f"Put that file in {folder}, or name a folder with --data."
            ) from error
    return folder
