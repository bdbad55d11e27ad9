"""One split of a data set, whatever its layout on disk, and fair samples of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from engine.common.arrays import Images, Ints
from engine.common.errors import UserError
from engine.sources.folders import NO_LABEL, label_of
from engine.sources.listing import natural, some
from engine.sources.pictures import Source
from engine.sources.splits import WHOLE, Split


@dataclass(frozen=True, eq=False)
class Collection:
    """Pictures with their classes, and an account of how they were found."""

    path: Path
    layout: str  # such as "class folders"
    split: Split
    # Files and pages, or one array of pixels. `read_picture` takes any one of them.
    sources: list[Source] | Images
    # For each picture, its place in `names`, or NO_LABEL.
    classes: Ints
    names: tuple[str, ...]
    # What was passed over, as phrases: "2 video(s) (a.mp4, b.mp4)".
    left_out: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.classes)

    def __getitem__(self, rows: Ints) -> Collection:
        sources = self.sources
        kept = sources[rows] if isinstance(sources, np.ndarray) else [sources[row] for row in rows]
        return replace(self, sources=kept, classes=self.classes[rows])

    @property
    def numbered(self) -> bool:
        """Whether these are arrays whose classes have numbers, and no names."""
        return isinstance(self.sources, np.ndarray) and "".join(self.names).isdecimal()

    @property
    def name(self) -> str:
        """What to call it in a caption: the file's or folder's own name, and the split."""
        name = self.path.resolve().name
        return name if self.split == WHOLE else f"the {self.split} split of {name}"

    def describe(self) -> str:
        """The count, the layout, the split and the classes, in one sentence."""
        classes = f"{len(self.names):,} class(es): {some(self.names, 12)}"
        return (
            f"{len(self):,} images in {self.name}, as {self.layout}, with "
            f"{classes if self.names else 'no labels'}."
        )

    def warnings(self) -> list[str]:
        """A sentence for each kind of thing that was left out."""
        return [f"Left out {phrase}." for phrase in self.left_out]

    def matched(self, labels: tuple[str, ...]) -> Ints:
        """Each picture's class as a place in a model's labels, or NO_LABEL where it has none."""
        return np.array([*self._places(labels), NO_LABEL])[self.classes]

    def labels_for(self, labels: tuple[str, ...]) -> Ints:
        """The same, but a class that the model lacks is refused."""
        places = self._places(labels)
        if unknown := [name for name, place in zip(self.names, places) if place == NO_LABEL]:
            if isinstance(self.sources, np.ndarray):
                raise UserError(
                    f"The labels in {self.path} do not fit the model, which has "
                    f"{len(labels):,} classes and none for {some(unknown)}."
                )
            raise UserError(
                f"The class folder '{unknown[0]}' matches no single label of the model. "
                f"Name it after a label, such as '{labels[0]}', or start it with its number."
            )
        return np.array(places)[self.classes]

    def _places(self, labels: tuple[str, ...]) -> list[int]:
        if self.numbered and not set(self.names) <= set(labels):
            return [int(name) if int(name) < len(labels) else NO_LABEL for name in self.names]
        return [label_of(name, labels) for name in self.names]


def numbered_classes(classes: Sequence[str | None]) -> tuple[Ints, tuple[str, ...]]:
    """Each class as a place among the names, or NO_LABEL for None, and the names in order."""
    names = sorted({name for name in classes if name is not None}, key=natural)
    places = {None: NO_LABEL} | {name: place for place, name in enumerate(names)}
    return np.array([places[name] for name in classes], np.int64), tuple(names)


def evenly_mixed(labels: Ints, rng: np.random.Generator) -> Ints:
    """All rows, shuffled so that every stretch has each class in its due share."""
    places = np.empty(len(labels))
    for label in np.unique(labels):
        rows = rng.permutation(np.flatnonzero(labels == label))
        places[rows] = (np.arange(len(rows)) + rng.random(len(rows))) / len(rows)
    return np.argsort(places)


def sample_rows(labels: Ints, limit: int | None) -> Ints:
    """At most `limit` rows, in order, drawn from the whole with each class in its due share.

    The draw is always the same, so that runs with different noise seeds see the same images.
    """
    if limit is None or limit >= len(labels):
        return np.arange(len(labels))
    return np.sort(evenly_mixed(labels, np.random.default_rng(0))[:limit])
