"""Opens the labelled images that a model is to be scored on."""

from pathlib import Path

import numpy as np

from engine.common.errors import UserError
from engine.scoring.examples import LabelledFiles
from engine.sources.labelled import class_folders, labels_for
from engine.sources.mnist import Dataset, find_file, read_split
from engine.switching.model import Model


def own_test_set(model: Model) -> Dataset:
    if model.samples is None:
        raise UserError(
            "This model has no test images of its own. Give the command a folder of them with "
            "--data."
        )
    return model.samples("test")


def open_labelled(
    model: Model, folder: Path | None, limit: int | None = None
) -> Dataset | LabelledFiles:
    if folder is None:
        return own_test_set(model)[:limit]
    if folder.is_dir() and any(find_file(folder, "t10k", part) for part in ("images", "labels")):
        data = read_split(folder, "t10k")
        if model.blank_input.shape[1:] != data.images.shape[1:] or data.classes > len(model.labels):
            raise UserError(
                f"The images or labels in {folder} do not fit the model '{model.name}'."
            )
        return data[:limit]
    found = class_folders(folder)
    labels = labels_for(found, model.labels)
    # Evenly spread, since the first few files would all be of one class.
    count = min(limit or len(labels), len(labels))
    kept = np.arange(count) * len(labels) // count
    return LabelledFiles([found.paths[row] for row in kept], [labels[row] for row in kept])
