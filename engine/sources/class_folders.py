"""Finds the splits and the classes in a folder of image files."""

import re
from collections.abc import Iterable
from pathlib import Path

from engine.common.errors import UserError
from engine.sources.collection import Collection, numbered_classes
from engine.sources.folders import NO_LABEL, WORDNET_ID, label_of
from engine.sources.listing import Listing, counted, some
from engine.sources.pages import pages_of
from engine.sources.pictures import IMAGE_SUFFIXES, Source
from engine.sources.splits import SPLIT_WORDS, WHOLE, Split, split_of
from engine.sources.videos import VIDEO_SUFFIXES

# For each image, the names of the folders between it and the folder being looked at.
Places = dict[Path, tuple[str, ...]]

_SEVERITY = re.compile(r"[1-5]|(severity|sev|level|s)[ _-]?\d", re.IGNORECASE)
# What lies among images everywhere, and that nobody takes for one.
_LITTER = frozenset({"", ".txt", ".md", ".json", ".xml", ".yaml", ".db", ".ini", ".csv", ".html"})


class ImageFolder:
    """A folder of image files: in class folders or not, and split or not."""

    def __init__(self, folder: Path, listing: Listing, labels: tuple[str, ...] = ()) -> None:
        """A model's `labels` tell class folders from the folders around and within them."""
        self._folder, self._listing, self._labels = folder, listing, labels
        depth = len(folder.parts)
        images = (path for path in listing.files if path.suffix.lower() in IMAGE_SUFFIXES)
        self._all: Places = {path: path.parts[depth:-1] for path in images}
        self.splits: dict[Split, Places] = self._split(self._all) if self._all else {}

    @property
    def has_classes(self) -> bool:
        """Whether the images lie in at least two folders."""
        return len(set(self._all.values()) - {()}) > 1

    def sources(self, split: Split) -> list[Source]:
        """Every picture of a split, once, whether or not it has a class."""
        paths = list(self.splits[split])
        repeats = self._listing.repeats(paths)
        return [page for path in paths if path not in repeats for page in _pictures_in(path)]

    def read(self, split: Split) -> Collection:
        """One split. If it has class folders, the images outside them are left out."""
        places = self._unwrapped(self.splits[split])
        self._refuse_severities(places)
        classed = [path for path, place in places.items() if place]
        loose = [path for path, place in places.items() if classed and not place]
        repeats = self._listing.repeats(classed or list(places))
        sources: list[Source] = []
        classes: list[str | None] = []
        for path in classed or places:
            if path not in repeats:
                pages = _pictures_in(path)
                sources += pages
                classes += [places[path][0] if classed else None] * len(pages)
        numbers, names = numbered_classes(classes)
        wordnet = all(map(WORDNET_ID.match, names))
        layout = "loose images" if not names else "WordNet folders" if wordnet else "class folders"
        left_out = (
            *counted(loose, "image(s) outside any class folder"),
            *counted(sorted(repeats), "link(s) to images that are counted in their own folder"),
            *counted(self._empty_classes(classed, places), "class folder(s) with no images"),
            *self.left_out(),
        )
        return Collection(self._folder, layout, split, sources, numbers, names, left_out)

    def left_out(self) -> list[str]:
        """What belongs to no split, or is no image, as phrases."""
        used = set().union(*self.splits.values())
        known = IMAGE_SUFFIXES | VIDEO_SUFFIXES | _LITTER
        others = [path for path in self._listing.files if path not in self._all]
        repeats = self._listing.repeats(others)
        others = [path for path in others if path not in repeats]
        return [
            *counted((path for path in self._all if path not in used), "image(s) in no split"),
            *counted(
                (each for each in others if each.suffix.lower() in VIDEO_SUFFIXES), "video(s)"
            ),
            *counted(
                (path for path in others if path.suffix.lower() not in known),
                "file(s) of other types",
            ),
            *self._listing.troubles(),
        ]

    def _split(self, places: Places) -> dict[Split, Places]:
        outer, inner = _names(places, 0), _names(places, 1)
        named = [name for name in outer if split_of(name)]
        nested = {place[0] for place in places.values() if len(place) > 1}
        # "train" beside "bus", or "bullet train" beside "test tube", are classes.
        plain = all(name.casefold() in SPLIT_WORDS for name in outer)
        several = len({split_of(name) for name in named}) > 1
        if named and (plain or (several and nested.intersection(named))):
            if not (len(outer) == 1 and self._is_label(outer[0])):
                return self._by_split(places, 0, named)
        elif len(outer) > 1 and inner and all(name.casefold() in SPLIT_WORDS for name in inner):
            return self._by_split(places, 1, inner)
        elif len(outer) == 1 and inner:  # as an archive unpacks into one folder
            found = self._split({path: place[1:] for path, place in places.items() if place})
            if WHOLE not in found:
                return found
        return {WHOLE: places}

    def _by_split(self, places: Places, level: int, names: list[str]) -> dict[Split, Places]:
        found: dict[Split, Places] = {}
        for name in names:
            split = split_of(name) or WHOLE
            if split in found:
                twins = some(each for each in names if split_of(each) == split)
                raise UserError(
                    f"{self._folder} has several folders that could be its {split} split: "
                    f"{twins}. Name the one that you mean."
                )
            found[split] = {
                path: place[:level] + place[level + 1 :]
                for path, place in places.items()
                if place[level : level + 1] == (name,)
            }
        return found

    def _unwrapped(self, places: Places) -> Places:
        """The places without any lone folder that only holds the class folders."""
        while len(outer := _names(places, 0)) == 1 and (inner := _names(places, 1)):
            if any(len(place) == 1 for place in places.values()) and self._is_label(outer[0]):
                break
            if self._is_label(outer[0]) and not all(map(self._is_label, inner)):
                break
            places = {path: place[1:] for path, place in places.items()}
        return places

    def _refuse_severities(self, places: Places) -> None:
        """ImageNet-C has class folders within a folder for each noise and severity."""
        outer = _names(places, 0)
        ends = list(dict.fromkeys(place[-1] for place in places.values() if len(place) > 1))
        if len(outer) < 2 or not all(len(place) != 1 for place in places.values()):
            return
        if all(place[0] == place[-1] for place in places.values() if place):
            return
        severities = all(map(_SEVERITY.fullmatch, outer))
        if self._labels:
            classes_within = all(map(self._is_label, ends)) and (
                severities or not any(map(self._is_label, outer))
            )
        else:
            pairs = {place[:2] for place in places.values() if place}
            classes_within = severities and len(pairs) == len(outer) * len(_names(places, 1))
        wordnet = all(map(WORDNET_ID.match, ends)) and not any(map(WORDNET_ID.match, outer))
        if classes_within or wordnet:
            example = next(path for path, place in places.items() if place).parents[1]
            kind = "severity" if severities else "variant, such as a noise or a severity"
            raise UserError(
                f"{self._folder} holds a folder of class folders for each {kind} "
                f"({some(outer, 5)}). Name one of them, such as {example}."
            )

    def _empty_classes(self, classed: list[Path], places: Places) -> Iterable[Path]:
        if not classed:
            return []
        parent = classed[0].parents[len(places[classed[0]])]
        held = {
            folder
            for each in {path.parent for path in self._all}
            for folder in (each, *each.parents)
        }
        return (
            folder
            for folder in self._listing.folders
            if folder.parent == parent and folder not in held and folder not in self._listing.closed
        )

    def _is_label(self, name: str) -> bool:
        return bool(self._labels) and label_of(name, self._labels) != NO_LABEL


def _pictures_in(path: Path) -> list[Source]:
    return [*pages_of(path)] or [path]


def _names(places: Places, level: int) -> list[str]:
    return list(dict.fromkeys(place[level] for place in places.values() if len(place) > level))
