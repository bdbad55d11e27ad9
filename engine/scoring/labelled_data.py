"""Opens the labelled images that a model is to be scored on."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Ints
from engine.common.errors import UserError
from engine.common.progress import SILENT, Progress
from engine.pipeline import Framing
from engine.scoring.examples import Examples, LabelledFiles
from engine.sources.collection import Collection, sample_rows
from engine.sources.folders import NO_LABEL
from engine.sources.labelled import DataSet
from engine.sources.listing import counted
from engine.sources.mnist import Dataset
from engine.switching.model import Model


class Browsable(NamedTuple):
    """Pictures for the window to stream. All have a label, or all have NO_LABEL."""

    data: Dataset | LabelledFiles
    labelled: bool
    # What was found, in one sentence, and a sentence for each kind of thing left out.
    description: str
    warnings: list[str]


def own_test_set(model: Model) -> Dataset:
    """The test images that came with the model."""
    if model.samples is None:
        raise UserError(
            "This model has no test images of its own. Choose a folder of labelled images; in a "
            "command, with --data."
        )
    return model.samples("test")


def open_examples(
    model: Model,
    path: Path | None,
    limit: int | None = None,
    framing: Framing = Framing(),  # noqa: B008
    progress: Progress = SILENT,
) -> Examples:
    """The test images at `path`, or the model's own, or a fair sample of `limit` of them."""
    data: Dataset | LabelledFiles
    if path is None:
        whole = own_test_set(model)
        total, name, found, left_out = len(whole), own_test_name(model), "", []
        data = whole[sample_rows(whole.labels, limit)] if limit else whole
    else:
        collection = DataSet(path, model.labels).for_testing()
        labels = collection.labels_for(model.labels)
        rows = sample_rows(labels, limit)
        total, name, found = len(collection), collection.name, collection.describe()
        data = _for_model(model, collection[rows], labels[rows])
        for warning in (left_out := collection.warnings()):
            progress.warn(warning)
    if len(data.labels) < total:
        name = f"a sample of the {total:,} in {name}"
    return Examples(model, data, framing, progress, name, found, left_out)


def own_test_name(model: Model) -> str:
    """What a caption calls the model's own test images."""
    return "MNIST's test set" if model.reads_digits else f"the test set of {Path(model.name).name}"


def open_browsable(model: Model, path: Path) -> Browsable:
    """The pictures at `path`: those whose class the model knows, or all if there are none such."""
    found = DataSet(path, model.labels)
    collection = found.for_testing(need_labels=False)
    labels = collection.matched(model.labels)
    rows = np.flatnonzero(labels != NO_LABEL)
    if len(rows) and _fits(model, collection):
        unknown = (collection.names[each] for each in np.unique(collection.classes[labels < 0]))
        phrases = counted(unknown, "class(es) that the model lacks")
        warnings = [*collection.warnings(), *(f"Left out {phrase}." for phrase in phrases)]
        kept = _for_model(model, collection[rows], labels[rows])
        return Browsable(kept, True, collection.describe(), warnings)
    sources, warnings = found.pictures(collection.split)
    description = f"{len(sources):,} images in {collection.name}, with no label of the model's."
    return Browsable(
        LabelledFiles(sources, [NO_LABEL] * len(sources)), False, description, warnings
    )


def open_labelled(
    model: Model, folder: Path | None, limit: int | None = None
) -> Dataset | LabelledFiles:
    """The images of `open_examples` alone."""
    return open_examples(model, folder, limit).data


def _fits(model: Model, collection: Collection) -> bool:
    """MNIST's or CIFAR's class numbers would pass for those of a photo model."""
    if not collection.numbered or model.reads_digits:
        return True
    pixels, wanted = np.asarray(collection.sources), model.blank_input
    return 2 * max(pixels.shape[1:3]) >= wanted.shape[1] and pixels.ndim >= wanted.ndim


def _for_model(model: Model, collection: Collection, labels: Ints) -> Dataset | LabelledFiles:
    """Arrays of the network's own size are its inputs. All else is prepared as a frame is."""
    sources = collection.sources
    if not _fits(model, collection):
        raise UserError(
            f"The images or labels in {collection.path} do not fit the model '{model.name}'."
        )
    if isinstance(sources, np.ndarray) and sources.shape[1:] == model.blank_input.shape[1:]:
        return Dataset(sources, labels)
    return LabelledFiles(list(sources), labels.tolist())
