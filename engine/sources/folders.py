"""Lists the pictures in a folder, and the labels that class folders give them."""

import os
import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache
from pathlib import Path

from engine.common.errors import UserError
from engine.sources.pictures import IMAGE_SUFFIXES

MAX_FILES = 2_000_000
NO_LABEL = -1


def list_files(folder: Path, suffixes: Collection[str] = IMAGE_SUFFIXES) -> list[Path]:
    """Files at any depth, in the order of a file manager, without hidden ones and notes."""
    found: list[Path] = []
    visited: set[str] = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        real = os.path.realpath(parent)
        if real in visited:  # a link that leads back up
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(filter(_is_content, folders), key=_natural)
        paths = (Path(parent, name) for name in sorted(filter(_is_content, names), key=_natural))
        found += (path for path in paths if path.suffix.lower() in suffixes)
        if len(found) > MAX_FILES:
            raise UserError(f"{folder} holds more than the limit of {MAX_FILES:,} files.")
    if not found:
        raise UserError(f"There are no images in {folder}.")
    return found


def class_of(path: Path, folder: Path) -> str | None:
    parts = path.parts[len(folder.parts) :]
    return parts[0] if len(parts) > 1 else None


@lru_cache(4096)
def label_of(class_name: str | None, labels: tuple[str, ...]) -> int:
    """A class folder names its label, or starts with the label's number."""
    if class_name is None:
        return NO_LABEL
    if class_name in labels:
        return labels.index(class_name)
    name = _plain(class_name)
    # ImageNet's labels list their synonyms: "tench, Tinca tinca".
    named = [
        index
        for index, label in enumerate(labels)
        if name in map(_plain, [label, *label.split(",")])
    ]
    if not named and (digits := re.match(r"\d+", name)):
        # Labels that are numbers themselves need not count from 0.
        numbers = list(map(int, labels)) if "".join(labels).isdecimal() else range(len(labels))
        named = [index for index, number in enumerate(numbers) if number == int(digits[0])]
    return named[0] if len(named) == 1 else NO_LABEL


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).replace("_", " ").strip().casefold()


def _is_content(name: str) -> bool:
    return not name.startswith(".") and name not in ("__MACOSX", "@eaDir")


def _natural(name: str) -> list[tuple[int, str]]:
    pieces = re.findall(r"(\d+)|(\D+)", name.casefold())
    return [(int(digits) if digits else -1, text) for digits, text in pieces] + [(-2, name)]
