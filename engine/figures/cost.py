"""What each method costs to store, to switch and to run."""

import timeit
from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
from torch import Tensor

from engine.charts.panels import Bars, Chart
from engine.figures.curves import require
from engine.measuring.readings import Readings
from engine.networks import autoencoder
from engine.networks.filters import DENOISERS, Filters
from engine.noise.injector import CLEAN
from engine.scoring.scorer import Scorer
from engine.sources.mnist import SIDE
from engine.switching.methods import PRESETS, Method, colour_of
from engine.switching.model import Model
from engine.switching.settings import choose

# How many places each layer's weights are applied at.
_PLACES = {"conv1": 24 * 24, "conv2": 8 * 8, "hidden": 1, "output": 1}
# The estimator's statistics: 14 maps of the image, each summed over two regions, and the grid.
_FEATURE_OPERATIONS = SIDE * SIDE * (14 * 5 + 2 * 49)
_SWITCHES = 128


def cost(scorer: Scorer) -> Chart:
    """Each method's bytes, time to switch and operations."""
    require(scorer, "mixed")
    model = scorer.model
    methods = {name: PRESETS[name].method for name in model.method_names}

    def bars(title: str, unit: str, measure: Callable[[Model, Method], float], log: bool) -> Bars:
        values = {
            name: value for name, method in methods.items() if (value := measure(model, method))
        }
        colours = [colour_of(name) for name in values]
        return Bars(
            title, unit, list(values), colours, np.array(list(values.values())), logarithmic=log
        )

    note = (
        "Sets and autoencoders are stored as float16, tables and estimators as float32. Methods "
        "that switch include the estimator. A switch is timed for each image of a batch, and "
        "times vary from run to run. Operations are multiplications and additions."
    )
    return Chart(
        [
            bars("Stored", "kB", lambda model, method: stored_bytes(model, method) / 1000, True),
            bars(
                "Time to switch", "microseconds", lambda *both: 1e6 * _switch_seconds(*both), False
            ),
            bars(
                "Operations",
                "millions an image",
                lambda *both: operations(*both) / 1e6,
                False,
            ),
        ],
        note,
        columns=3,
    )


def stored_bytes(model: Model, method: Method) -> int:
    """The size of all the parts that a method uses."""
    names = model.sets_used(method.sets)
    total = 2 * sum(_size(model.sets[name].tensors.values()) for name in names)
    if method.biases != "off":
        tables = (
            table
            for name in names
            for key, table in model.tables_of(name).tables.items()
            if key.layers == method.layers
        )
        total += sum(
            rows.nbytes for table in tables for rows in (table.gain, *table.biases.values())
        )
    if method.denoiser in model.denoisers:
        total += 2 * sum(rows * (columns + 1) for rows, columns in autoencoder.SHAPES.values())
    return total + 4 * _measuring_parameters(model, method)


def operations(model: Model, method: Method) -> int:
    """The multiplications and additions that a method spends on one image."""
    tensors = model.sets[model.sets_used(method.sets)[0]].tensors
    total = 2 * sum(
        tensors[f"{layer}.weight"].numel() * places for layer, places in _PLACES.items()
    )
    if measuring := _measuring_parameters(model, method):
        total += 2 * measuring + _FEATURE_OPERATIONS
    if method.denoiser in DENOISERS:
        filters = Filters.for_side(SIDE)
        each_pixel = (
            3 * (filters.search * filters.patch) ** 2
            if method.denoiser == "nlm"
            else 4 * filters.median_size**2
        )
        total += SIDE * SIDE * each_pixel
    elif method.denoiser:
        total += 2 * sum(rows * columns for rows, columns in autoencoder.SHAPES.values())
    return total


def _switch_seconds(model: Model, method: Method) -> float:
    """The time to choose one image's setting. Every set stays in memory, so none is copied."""
    if not _measuring_parameters(model, method):
        return 0
    levels = np.linspace(0, 1, _SWITCHES)
    readings = replace(Readings.told(CLEAN, _SWITCHES), level=levels, steady=levels)
    seconds = timeit.repeat(lambda: choose(model, method, readings), number=1, repeat=20)
    return min(seconds) / _SWITCHES


def _measuring_parameters(model: Model, method: Method) -> int:
    if method.biases == "off" and len(model.sets_used(method.sets)) == 1:
        return 0
    parts = [model.estimator, model.calibrator if method.calibrate else None]
    return sum(_size(part.network.state_dict().values()) for part in parts if part)


def _size(tensors: Iterable[Tensor]) -> int:
    return sum(tensor.numel() for tensor in tensors)
