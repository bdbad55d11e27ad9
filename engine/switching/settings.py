"""From noise readings to settings, and from settings to answers."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats, Images, Ints
from engine.measuring.calibration import match_anchors
from engine.measuring.readings import NO_ANCHOR, Readings
from engine.networks.filters import DENOISERS
from engine.networks.network import Network
from engine.switching.methods import Method
from engine.switching.model import Model
from engine.switching.schedule import schedule_of


class Settings(NamedTuple):
    """A setting for each image of a batch."""

    parameter_set: Ints  # index into Model.set_names
    biases: dict[str, Floats]
    scale: Floats  # polarity times gain
    # The levels of the two table rows in use: equal for a single row, NaN for none.
    rows: Floats
    anchor: Ints


def choose(model: Model, method: Method, readings: Readings) -> Settings:
    """The setting that a method takes for each reading."""
    anchor = readings.anchor if method.calibrate else np.full(len(readings), NO_ANCHOR)
    calibrator = model.calibrator if set(anchor.tolist()) - {NO_ANCHOR} else None
    if calibrator:
        readings, scale, shift = match_anchors(readings, calibrator.anchors)

    schedule = schedule_of(model, method)
    pieces, at = schedule.pieces, schedule.locate(readings)
    values = pieces.slopes.take(at, 0)
    values *= readings.level.astype(np.float32)[:, None]
    values += pieces.intercepts.take(at, 0)
    biases = {layer: values[:, columns] for layer, columns in schedule.columns.items()}
    settings = Settings(
        pieces.parameter_set[at], biases, values[:, -1], pieces.rows.take(at, 0), anchor
    )

    if calibrator:
        moved = (settings.scale * shift)[:, None] * model.filter_sums[settings.parameter_set]
        biases[model.first_layer] += moved
        settings.scale[:] *= scale
    for edit in method.edits:
        edited = settings.parameter_set == model.set_names.index(edit.parameter_set)
        if edited.any():
            biases[edit.layer][edited] += edit.offsets
    return settings


def restore(model: Model, method: Method, images: Images) -> Images:
    """What the network is given: the images, after the method's denoiser if it has one."""
    return (DENOISERS | model.denoisers)[method.denoiser](images) if method.denoiser else images


def apply(
    model: Model, settings: Settings, images: Images, sets: Mapping[str, Network] | None = None
) -> Floats:
    """Class probabilities for each image under its own setting, from `sets` or the model's."""
    probabilities = np.empty((len(images), len(model.labels)), np.float32)
    for index in np.flatnonzero(np.bincount(settings.parameter_set)):
        rows = np.flatnonzero(settings.parameter_set == index)
        biases = {name: values[rows] for name, values in settings.biases.items()}
        network = (sets or model.sets)[model.set_names[index]]
        probabilities[rows] = network.probabilities(images[rows], biases, settings.scale[rows])
    return probabilities
