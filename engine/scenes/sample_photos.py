"""The few photos that come with the program. Each file is named after its ImageNet label."""

from pathlib import Path

import numpy as np

from engine.common.paths import ASSETS
from engine.sources.folders import NO_LABEL, label_of
from engine.sources.mnist import Dataset
from engine.sources.pictures import read_picture
from engine.switching.model import Model


def photo_paths() -> list[Path]:
    """The photos' files."""
    return sorted((ASSETS / "photos").glob("*.jpg"))


def photo_labels(model: Model) -> list[int]:
    """Each photo's class in this model. Empty unless the model has them all."""
    labels = [label_of(path.stem, model.labels) for path in photo_paths()]
    return [] if NO_LABEL in labels else labels


def prepared_photos(model: Model) -> Dataset | None:
    """The photos as labelled inputs, if the model has their classes."""
    if not (labels := photo_labels(model)):
        return None
    inputs = [model.preparation("auto")(read_picture(path)).inputs for path in photo_paths()]
    return Dataset(np.concatenate(inputs), np.array(labels))
