"""Walks a folder, and keeps account of what could not be reached."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from engine.common.errors import UserError

MAX_FILES = 2_000_000


@dataclass
class Listing:
    """The files in a folder at any depth, in a file manager's order, without hidden ones."""

    files: list[Path] = field(default_factory=list)
    folders: list[Path] = field(default_factory=list)
    # For each file that was reached through a link, where it really is.
    targets: dict[Path, str] = field(default_factory=dict)
    # Folders that could not be opened, and links that lead nowhere or in a circle.
    closed: list[Path] = field(default_factory=list)
    dead_links: list[Path] = field(default_factory=list)

    def repeats(self, paths: list[Path]) -> set[Path]:
        """Those of the files that only lead, by a link, to another one of them."""
        if not self.targets:
            return set()
        seen = {os.path.realpath(path) for path in paths if path not in self.targets}
        found = set()
        for path in filter(self.targets.__contains__, paths):
            if self.targets[path] in seen:
                found.add(path)
            seen.add(self.targets[path])
        return found

    def troubles(self) -> list[str]:
        """What could not be reached, as phrases."""
        return [
            *counted(self.closed, "folder(s) that cannot be opened"),
            *counted(self.dead_links, "link(s) that lead nowhere, or in a circle"),
        ]


def walk(folder: Path) -> Listing:
    """Everything in and below a folder. Links are followed."""
    listing = Listing()
    # Each folder, with the real places of itself and those that led to it.
    waiting: list[tuple[Path, tuple[str, ...], bool]] = [
        (folder, (os.path.realpath(folder),), False)
    ]
    while waiting:
        parent, trail, linked = waiting.pop()
        try:
            entries = [entry for entry in os.scandir(parent) if _is_content(entry.name)]
        except OSError as error:
            if parent == folder:
                raise UserError(f"Cannot open {folder}: {error.strerror}.") from error
            listing.closed.append(parent)
            continue
        below = []
        for entry in sorted(entries, key=lambda entry: natural(entry.name)):
            path, is_link = parent / entry.name, entry.is_symlink()
            real = os.path.realpath(path) if is_link else os.path.join(trail[-1], entry.name)
            if is_link and (
                not os.path.exists(path) or any(Path(each).is_relative_to(real) for each in trail)
            ):
                listing.dead_links.append(path)
            elif entry.is_dir():
                listing.folders.append(path)
                below.append((path, (*trail, real), linked or is_link))
            elif entry.is_file():
                listing.files.append(path)
                if linked or is_link:
                    listing.targets[path] = real
        waiting += reversed(below)
        if max(len(listing.files), len(listing.folders)) > MAX_FILES:
            raise UserError(f"{folder} holds more than the limit of {MAX_FILES:,} files.")
    return listing


def natural(name: str) -> list[tuple[int, str]]:
    """A key that sorts names as a file manager does, with 2 before 10."""
    pieces = re.findall(r"(\d+)|(\D+)", name.casefold())
    return [(int(digits) if digits else -1, text) for digits, text in pieces] + [(-2, name)]


def some(names: Iterable[object], most: int = 3) -> str:
    """The first few names with commas between, and how many more there are."""
    texts = list(map(str, names))
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def counted(things: Iterable[object], what: str) -> list[str]:
    """One phrase that counts the things and names a few, or none if there are none."""
    found = list(things)
    return [f"{len(found):,} {what} ({some(found)})"] if found else []


def _is_content(name: str) -> bool:
    return not name.startswith(".") and name not in ("__MACOSX", "@eaDir", "__pycache__")
