"""From noise readings to settings, and from settings to answers."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from engine.arrays import Floats, Images, Ints
from engine.calibration import match_anchors
from engine.filters import DENOISERS
from engine.methods import Method
from engine.model import Model
from engine.readings import KIND_NAMES, NO_ANCHOR, Readings
from engine.tables import Steps

Value = TypeVar("Value")


@dataclass(frozen=True)
class Settings:
    """A setting for each image of a batch."""

    parameter_set: Ints  # index into Model.set_names
    biases: dict[str, Floats]
    scale: Floats  # polarity times gain
    # The levels of the two table rows in use: equal for a single row, NaN for none.
    rows: Floats
    anchor: Ints


def choose(model: Model, method: Method, readings: Readings) -> Settings:
    count = len(readings)
    settings = Settings(
        np.empty(count, np.int64),
        {name: np.empty((count, width), np.float32) for name, width in model.layer_widths.items()},
        np.empty(count, np.float32),
        np.full((count, 2), np.nan),
        readings.anchor if method.calibrate else np.full(count, NO_ANCHOR),
    )
    calibrator = model.calibrator if (settings.anchor != NO_ANCHOR).any() else None
    if calibrator:
        readings, scale, shift = match_anchors(readings, calibrator.anchors)

    layers = 0 if method.biases == "off" else method.layers
    for kind_index, of_kind in _groups(readings.kind):
        kind = KIND_NAMES[kind_index]
        for name, of_set in _split(model.plan(method.sets, kind), readings.steady, of_kind):
            polarities = model.tables_of(name).polarity(kind, layers)
            if method.reversal != "auto":
                polarities = Steps((), (-1 if method.reversal == "on" else 1,))
            for polarity, rows in _split(polarities, readings.steady, of_set):
                _fill(settings, rows, readings.level[rows], model, method, name, kind, polarity)

    if calibrator:
        moved = (settings.scale * shift)[:, None] * model.filter_sums[settings.parameter_set]
        settings.biases[model.first_layer] += moved
        settings.scale[:] *= scale
    for edit in method.edits:
        edited = settings.parameter_set == model.set_names.index(edit.parameter_set)
        settings.biases[edit.layer][edited] += edit.offsets
    return settings


def restore(model: Model, method: Method, images: Images) -> Images:
    """What the network is given: the images, after the method's denoiser if it has one."""
    return (DENOISERS | model.denoisers)[method.denoiser](images) if method.denoiser else images


def apply(model: Model, settings: Settings, images: Images) -> Floats:
    """Class probabilities for each image under its own setting."""
    probabilities = np.empty((len(images), len(model.labels)), np.float32)
    for index, rows in _groups(settings.parameter_set):
        biases = {name: values[rows] for name, values in settings.biases.items()}
        network = model.sets[model.set_names[index]]
        probabilities[rows] = network.probabilities(images[rows], biases, settings.scale[rows])
    return probabilities


def _fill(
    settings: Settings,
    rows: Ints,
    levels: Floats,
    model: Model,
    method: Method,
    name: str,
    kind: str,
    polarity: int,
) -> None:
    first, biases = model.first_layer, dict(model.sets[name].biases)
    gain: Floats = np.ones(1)
    tuned_for = 1
    if method.biases != "off" and (
        found := model.tables_of(name).find(kind, method.layers, polarity)
    ):
        table, tuned_for = found
        below, part = table.locate(levels, method.biases == "nearest", method.extrapolate)
        switched, gain = table.read(below, part)
        biases |= switched if method.layers > 1 else {first: switched[first]}
        settings.rows[rows, 0] = table.levels[below + (part == 1)]
        settings.rows[rows, 1] = table.levels[below + (part != 0)]
    # Eq. 9: biases made for the other polarity are negated along with the response.
    biases[first] = polarity * tuned_for * biases[first]
    for layer, values in biases.items():
        settings.biases[layer][rows] = values
    settings.parameter_set[rows] = model.set_names.index(name)
    settings.scale[rows] = polarity * gain


def _groups(keys: Ints) -> Iterator[tuple[int, Ints]]:
    for key in np.flatnonzero(np.bincount(keys)):
        yield int(key), np.flatnonzero(keys == key)


def _split(steps: Steps[Value], levels: Floats, rows: Ints) -> Iterator[tuple[Value, Ints]]:
    if not steps.points:
        yield steps.values[0], rows
        return
    for step, members in _groups(steps.index(levels[rows])):
        yield steps.values[step], rows[members]
