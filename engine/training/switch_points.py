"""Where to change set or polarity, chosen on validation data."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from engine.common.arrays import Floats
from engine.measuring.readings import Sensor
from engine.noise.injector import Noise
from engine.noise.kinds import KINDS
from engine.scoring.scorer import Scorer, Trial
from engine.sources.mnist import Dataset
from engine.switching.methods import Method, switched
from engine.switching.model import ANY_KIND, Model, Plan
from engine.switching.tables import Depth, Steps
from engine.training.division import HIGH, LOW, WEATHER
from engine.training.recipe import trained_tops

# So many images settle a choice whose options lie far apart on both sides of their crossing.
ROUGH_IMAGES = 2000


def accuracies(model: Model, method: Method, data: Dataset, noises: Sequence[Noise]) -> Floats:
    """Accuracy in each noise, with the level told."""
    trials = [Trial((noise,), Sensor()) for noise in noises]
    shares: Floats = Scorer(model, data).curve(method, trials).mean(1)
    return shares


def best_steps[Value](levels: Sequence[float], curves: Mapping[Value, Floats]) -> Steps[Value]:
    """The one change, or none, between two options that gives the best mean accuracy."""
    (first, upper), (second, lower) = curves.items()
    lead = upper - lower
    # gained[n]: what `first` gains over `second` by taking the n lowest levels.
    gained = np.concatenate([[0], np.cumsum(lead)])
    if gained.max() >= gained[-1] - gained.min():
        cut, values = int(gained.argmax()), (first, second)
    else:
        cut, values = int(gained.argmin()), (second, first)
    if cut in (0, len(levels)):
        return Steps((), (values[cut == 0],))
    part = lead[cut - 1] / (lead[cut - 1] - lead[cut])
    return Steps(
        (round(float(levels[cut - 1] + part * (levels[cut] - levels[cut - 1])), 3),), values
    )


def choose_between[Value](
    model: Model, options: Mapping[Value, Method], data: Dataset, kind: str, levels: Sequence[float]
) -> Steps[Value]:
    """By level, which of two methods does better in this kind."""
    noises = [Noise(kind, level) for level in levels]
    curves = {key: accuracies(model, method, data, noises) for key, method in options.items()}
    return best_steps(levels, curves)


def choose_polarities(model: Model, name: str, data: Dataset, kind: str) -> dict[Depth, Steps[int]]:
    """For each depth of switching, the levels at which a set is better reversed."""
    depths = {
        Depth.NO_LAYERS: Method(name),
        Depth.FIRST_LAYER: replace(switched(name), layers=Depth.FIRST_LAYER),
        Depth.ALL_LAYERS: switched(name),
    }
    return {
        layers: choose_between(
            model,
            {1: replace(method, reversal="off"), -1: replace(method, reversal="on")},
            data[:ROUGH_IMAGES],
            kind,
            KINDS[kind].levels,
        )
        for layers, method in depths.items()
    }


def switch_plan(model: Model, data: Dataset) -> Plan:
    """For each kind, where the paper's method changes from `zero` to `max`."""
    options = {name: switched(name) for name in ("zero", "max")}
    plan = {
        kind: choose_between(
            model,
            options,
            data if kind == "gaussian" else data[:ROUGH_IMAGES],
            kind,
            KINDS[kind].levels,
        )
        for kind in trained_tops()
        if kind != "background"
    }
    return plan | {"background": Steps((), ("dark",)), ANY_KIND: Steps((), ("zero",))}


def specialist_plan() -> Plan:
    """The plan that takes the set of the nearest tenth of the Gaussian level."""
    levels = KINDS["gaussian"].levels
    names = ("zero", *(f"gaussian-{level}" for level in levels[1:-1]), "max")
    points = tuple(round(level + 0.05, 3) for level in levels[:-1])
    return {"gaussian": Steps(points, names), ANY_KIND: Steps((), ("zero",))}


def adaptive_plan(model: Model, data: Dataset) -> Plan:
    """The plan that starts with the low set, and changes to a kind's own where that is better."""
    plan = {kind: Steps((), (LOW,)) for kind in (ANY_KIND, *trained_tops())}
    for name in (HIGH, WEATHER):
        for kind in model.tables[name].kinds:
            levels = KINDS[kind].levels[::2]
            noises = [Noise(kind, level) for level in levels[1:]]
            # Clean images are read as any kind at level 0, so one set must have them in all kinds.
            curves = {
                each: np.append(each == LOW, accuracies(model, switched(each), data, noises))
                for each in (LOW, name)
            }
            plan[kind] = best_steps(levels, curves)
    return plan
