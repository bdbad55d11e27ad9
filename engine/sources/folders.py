"""Lists the pictures in a folder, and finds the label that a class folder's name stands for."""

import re
import unicodedata
from collections.abc import Callable, Collection
from functools import cache, lru_cache
from pathlib import Path

from engine.common.errors import UserError
from engine.common.paths import ASSETS
from engine.sources.listing import walk
from engine.sources.pictures import IMAGE_SUFFIXES

NO_LABEL = -1
WORDNET_ID = re.compile(r"n\d{8}(?!\d)")


def list_files(
    folder: Path,
    suffixes: Collection[str] = IMAGE_SUFFIXES,
    warn: Callable[[str], None] = lambda message: None,
) -> list[Path]:
    """Files at any depth, in a file manager's order. `warn` hears of what cannot be reached."""
    listing = walk(folder)
    found = [path for path in listing.files if path.suffix.lower() in suffixes]
    if not found:
        troubles = "".join(f" It has {trouble}." for trouble in listing.troubles())
        raise UserError(f"There are no images in {folder}.{troubles}")
    for trouble in listing.troubles():
        warn(f"Left out {trouble}.")
    twice = {path for path in listing.repeats(found) if not path.is_symlink()}
    return [path for path in found if path not in twice]


def class_of(path: Path, folder: Path) -> str | None:
    """The name of the subfolder of `folder` that holds a file, if any does."""
    parts = path.parts[len(folder.parts) :]
    return parts[0] if len(parts) > 1 else None


def label_of(class_name: str | None, labels: tuple[str, ...]) -> int:
    """The label that a class stands for, by name, WordNet ID or leading number, or NO_LABEL."""
    if class_name is None:
        return NO_LABEL
    if class_name in labels:
        return labels.index(class_name)
    name, by_name = _plain(class_name), _by_name(labels)
    named = by_name.get(name, [])
    if not named and (wordnet := WORDNET_ID.match(name)):
        named = by_name.get(wordnet[0], [])
    if not named and (parts := re.match(r"(\d+)\W*(.*)", name)):
        # Labels that are numbers themselves need not count from 0.
        numbers = list(map(int, labels)) if "".join(labels).isdecimal() else range(len(labels))
        named = [index for index, number in enumerate(numbers) if number == int(parts[1])]
        # In "1_cat" the name counts for more than the number, which may start from 1.
        called = [] if parts[2].isdecimal() else by_name.get(parts[2], [])
        named = [index for index in named if index in called] or called or named
    return named[0] if len(named) == 1 else NO_LABEL


@lru_cache(4)
def _by_name(labels: tuple[str, ...]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for index, label in enumerate(labels):
        # ImageNet's labels list their synonyms: "tench, Tinca tinca".
        for name in set(map(_plain, [label, *label.split(",")])) - {""}:
            found.setdefault(name, []).append(index)
    # Some ImageNet models put a "background" class first, and some only number their classes.
    first = len(labels) - len(_wordnet_ids())
    if first in (0, 1) and re.match(r"tench\b|(label )?0$", _plain(labels[first])):
        found |= {name: [index] for index, name in enumerate(_wordnet_ids(), first)}
    return found


@cache
def _wordnet_ids() -> list[str]:
    return (ASSETS / "imagenet-wordnet-ids.txt").read_text().split()


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).replace("_", " ").strip().casefold()
