"""The one reader for data sets: class folders, IDX files, NumPy arrays and CSV tables."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from engine.common.errors import UserError
from engine.common.progress import SILENT, Progress
from engine.sources.array_files import IDX, ArraySet, find_array_sets, is_array_file
from engine.sources.class_folders import ImageFolder
from engine.sources.collection import Collection
from engine.sources.listing import counted, some, walk
from engine.sources.pictures import Source
from engine.sources.splits import TEST, TRAIN, VALIDATION, WHOLE, Split


class DataSet:
    """What was found at a path. A split is read only when it is asked for."""

    def __init__(self, path: Path, labels: tuple[str, ...] = ()) -> None:
        """A model's `labels`, if there is one, help to tell class folders from other folders."""
        self.path = path
        self._folder: ImageFolder | None = None
        self._left_out: list[str] = []
        # The split of the file that the user named, which then serves every purpose.
        self._named: Split | None = None
        self._readers: dict[Split, Callable[[], Collection]] = {}
        # Kaggle unpacks each file into a folder of the same name.
        if is_array_file(path) and (path / path.name).is_file():
            self._find_beside_file((path / path.name).absolute())
        elif path.is_dir():
            self._find_in_folder(labels)
        elif path.exists():
            self._find_beside_file(path.absolute())
        else:
            raise UserError(f"There is no folder or file {path}.")

    def for_testing(self, need_labels: bool = True) -> Collection:
        """The test split; failing that, the validation split, or whatever there is."""
        return self._first((TEST, VALIDATION, WHOLE, TRAIN), need_labels)

    def for_training(self) -> tuple[Collection, Collection | None]:
        """The training split or the whole, and the split to test on if there is another."""
        training = self._first((TRAIN, WHOLE, VALIDATION, TEST), need_labels=True)
        others = [each for each in (TEST, VALIDATION) if each in self._readers]
        if training.split == TEST:
            return training, None
        found = (self._read(split) for split in others if split != training.split)
        return training, next((each for each in found if each.names), None)

    def training_pictures(self, progress: Progress = SILENT) -> list[Source]:
        """The pictures of the training split, or of the whole, whether or not they have labels."""
        sources, warnings = self.pictures(self._order((TRAIN, WHOLE, VALIDATION, TEST))[0])
        for warning in warnings:
            progress.warn(warning)
        return sources

    def pictures(self, split: Split) -> tuple[list[Source], list[str]]:
        """Every picture of a split, labelled or not, and sentences on what was left out."""
        if self._folder is None:
            found = self._read(split)
            return list(found.sources), found.warnings()
        return self._folder.sources(split), [
            f"Left out {each}." for each in self._folder.left_out()
        ]

    def _order(self, wanted: tuple[Split, ...]) -> list[Split]:
        return [self._named] if self._named else [each for each in wanted if each in self._readers]

    def _first(self, wanted: tuple[Split, ...], need_labels: bool) -> Collection:
        passed: list[Collection] = []
        for found in map(self._read, self._order(wanted)):
            if found.names:
                lacking = (f"the {each.split} split, which has no labels" for each in passed)
                return replace(found, left_out=(*found.left_out, *lacking))
            passed.append(found)
        if not need_labels:
            return passed[0]
        if self._folder:
            raise UserError(
                f"{self.path} has no class folders. Put each class's images in a subfolder."
            )
        raise UserError(
            f"{self.path} has images but no labels. They belong in a column called 'label', or in "
            "a file named as the images' is, with 'labels' or 'y' in place of 'images' or 'x'."
        )

    def _read(self, split: Split) -> Collection:
        found = self._readers[split]()
        return replace(found, left_out=(*found.left_out, *self._left_out))

    def _find_in_folder(self, labels: tuple[str, ...]) -> None:
        listing = walk(self.path)
        sets = find_array_sets(filter(is_array_file, listing.files), self.path)
        labelled = [each for each in sets if each.has_labels]
        on_top = [each for each in labelled if each.example.path.parent == self.path]
        idx_on_top = [each for each in on_top if each.example.layout == IDX]
        folder = ImageFolder(self.path, listing, labels)
        if folder.splits and not idx_on_top and (folder.has_classes or not labelled):
            self._folder = folder
            self._readers = {split: cache(partial(folder.read, split)) for split in folder.splits}
            return
        candidates = idx_on_top or on_top or labelled or sets
        if not candidates:
            troubles = "".join(f" It has {trouble}." for trouble in folder.left_out())
            raise UserError(f"There are no images in {self.path}.{troubles}")
        if len(candidates) > 1:
            raise UserError(
                f"{self.path} holds {len(candidates)} data sets. Name the file of the one that "
                f"you mean: {some((each.example.path for each in candidates), 6)}."
            )
        others = (each.example.path for each in labelled if each is not candidates[0])
        images = (path for places in folder.splits.values() for path in places)
        self._left_out = [
            *counted(others, "other data set(s)"),
            *counted(images, "image file(s) beside the arrays"),
            *listing.troubles(),
        ]
        self._use(candidates[0])

    def _find_beside_file(self, path: Path) -> None:
        if not is_array_file(self.path):
            raise UserError(
                f"{self.path} is no data set. Name a folder of class folders, or an IDX, .npy, "
                ".npz or .csv file."
            )
        nested = is_array_file(path.parent)
        folder = path.parents[nested]
        beside = [
            *folder.iterdir(),
            *(folder.glob(f"*{path.parent.name[-4:]}/*") if nested else ()),
        ]
        files = sorted(each for each in beside if is_array_file(each) and each.is_file())
        sets = [each for each in find_array_sets(files, folder, path) if each.splits_in(path)]
        candidates = [each for each in sets if each.has_labels] or sets
        if not candidates:
            raise UserError(f"{self.path} holds no images, and no file beside it has its images.")
        if len(candidates) > 1:
            raise UserError(
                f"{self.path} goes with {len(candidates)} sets of images: "
                f"{some(each.example for each in candidates)}. Name a file that holds just one."
            )
        splits = candidates[0].splits_in(path)
        self._named = splits[0] if len(splits) == 1 else None
        self._use(candidates[0])

    def _use(self, arrays: ArraySet) -> None:
        self._readers = {
            each: cache(partial(arrays.read, each, self.path)) for each in arrays.images
        }
