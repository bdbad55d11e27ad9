"""Lists the pictures in a folder, and the labels that class folders give them."""

import os
import re
import unicodedata
from collections.abc import Collection, Sequence
from pathlib import Path

from engine.errors import UserError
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
    parts = path.relative_to(folder).parts
    return parts[0] if len(parts) > 1 else None


def label_of(class_name: str | None, labels: Sequence[str]) -> int:
    """A class folder names its label, or starts with the label's number."""
    if class_name is None:
        return NO_LABEL
    name = unicodedata.normalize("NFC", class_name).strip()
    if name in labels:
        return labels.index(name)
    number = re.match(r"\d+", name)
    return int(number[0]) if number and int(number[0]) < len(labels) else NO_LABEL


def _is_content(name: str) -> bool:
    return not name.startswith(".") and name not in ("__MACOSX", "@eaDir")


def _natural(name: str) -> list[tuple[int, str]]:
    pieces = re.findall(r"(\d+)|(\D+)", name.casefold())
    return [(int(digits) if digits else -1, text) for digits, text in pieces] + [(-2, name)]
