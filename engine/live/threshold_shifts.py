"""How far a method has moved its first layer's thresholds from their clean marks."""

from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats, Ints
from engine.measuring.readings import Readings
from engine.noise.injector import Noise
from engine.switching.methods import Method
from engine.switching.model import Model
from engine.switching.settings import Settings, choose

MOST_SHOWN = 20
# The shift that is drawn three quarters of the way, against the mean of the furthest ones.
_REACH = 0.6


class LayerSetting(NamedTuple):
    """One image's setting of the first layer."""

    # For each neuron, its threshold less its clean threshold, in units of its response.
    shifts: Floats
    # Whether neurons fire below their thresholds.
    is_reversed: bool


class ShiftScale(NamedTuple):
    """Which neurons to draw, and a usual shift's size. It holds through a whole sweep."""

    neurons: Ints
    reach: float

    def shares(self, setting: LayerSetting) -> Floats:
        """The drawn neurons' shifts, from -1 to 1. Large ones are shortened, since on a straight
        scale one neuron's would hide all the others'."""
        neurons = self.neurons[self.neurons < len(setting.shifts)]
        return np.tanh(setting.shifts[neurons] / self.reach)


def layer_setting(model: Model, settings: Settings, row: int) -> LayerSetting:
    """The first layer's part of one row of `settings`."""
    network = model.sets[model.set_names[settings.parameter_set[row]]]
    layer, scale = network.neuron_layers[0], float(settings.scale[row])
    # A neuron fires where scale * response + bias > 0, so its threshold is -bias / scale.
    shifts = network.biases[layer] - settings.biases[layer][row] / scale
    return LayerSetting(shifts, scale < 0)


def shift_scale(model: Model, method: Method, kind: str) -> ShiftScale:
    """The neurons that move most in this kind of noise, in their own order, and how far."""
    told = (Readings.told(Noise(kind, level), 1) for level in model.levels(kind))
    shifts = [layer_setting(model, choose(model, method, each), 0).shifts for each in told]
    furthest = np.abs(shifts).max(0)
    neurons = np.sort(np.argsort(-furthest, kind="stable")[:MOST_SHOWN])
    return ShiftScale(neurons, float(furthest[neurons].mean()) * _REACH or 1.0)
