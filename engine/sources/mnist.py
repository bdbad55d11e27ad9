"""MNIST: the digits that are bundled, and the download of the rest."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from engine.common.arrays import Images, Ints
from engine.common.errors import UserError
from engine.common.paths import ASSETS, USER
from engine.sources.idx import read_idx

# The side of an image, and the longer side of the digit in it.
SIDE, BODY = 28, 20
MIRROR = "https://ossci-datasets.s3.amazonaws.com/mnist/"
TRAINING_PIXELS_MD5 = "6510e85a72c3e9475c492d559d3770d2"
TRAINING_MD5 = {
    "train-images-idx3-ubyte.gz": "f68b3c2dcbeaaa9fbdd348bbdeb94873",
    "train-labels-idx1-ubyte.gz": "d53e105ee54ea40749a09fcbcd1e9432",
}


@dataclass(frozen=True)
class Dataset:
    """Network inputs, each with the number of its class."""

    images: Images
    labels: Ints

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: slice | Ints) -> Dataset:
        return Dataset(self.images[rows], self.labels[rows])

    @property
    def classes(self) -> int:
        """How many classes the labels imply."""
        return int(self.labels.max()) + 1


def find_file(folder: Path, split: str, part: str) -> Path | None:
    """The IDX file of a split's images or labels, under any of its usual spellings."""
    pattern = re.compile(rf"{split}-{part}[-.]idx\d-ubyte(\.gz)?", re.IGNORECASE)
    found = (path for path in sorted(folder.iterdir()) if pattern.fullmatch(path.name))
    return next((path for path in found if path.is_file()), None)


@cache
def bundled_test() -> Dataset:
    """MNIST's 10,000 test digits."""
    return _bundled("t10k")


@cache
def bundled_validation() -> Dataset:
    """Digits of MNIST's training set that no shipped network was trained on."""
    return _bundled("validation")


def _bundled(split: str) -> Dataset:
    images = read_idx(ASSETS / "mnist" / f"{split}-images-idx3-ubyte.gz", 3)
    labels = read_idx(ASSETS / "mnist" / f"{split}-labels-idx1-ubyte.gz", 1)
    return Dataset(images, labels.astype(np.int64))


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
