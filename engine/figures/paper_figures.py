"""Figures 5 to 14 of Geraci and Kapoor."""

from dataclasses import replace

import numpy as np

from engine.charts.panels import Chart, Panel, Pictures
from engine.common.statistics import lead
from engine.figures.curves import (
    accuracy_panel,
    against_mixed,
    method_note,
    presets,
    require,
    sweep,
)
from engine.noise.injector import corrupt, seeded
from engine.scoring.scorer import Scorer
from engine.switching.methods import Method, colour_of, switched
from engine.switching.tables import Depth

_FIRST_LAYER = "zero+bias, first layer"
_FIRST_LAYER_COLOUR = {_FIRST_LAYER: "#332288"}


def _strip(scorer: Scorer, kind: str, label: int, title: str) -> Chart:
    levels, data = scorer.model.levels(kind), scorer.examples.clean(200)
    copies = data.images[(data.labels == label).argmax()][None].repeat(len(levels), 0)
    images = corrupt(copies, kind, np.array(levels), seeded(scorer.seed, "strip"))
    return Chart([Pictures(title, [f"{level:g}" for level in levels], images, len(levels))])


def fig05(scorer: Scorer) -> Chart:
    """One digit at each Gaussian level."""
    return _strip(scorer, "gaussian", 2, "Gaussian noise, by standard deviation")


def fig06(scorer: Scorer) -> Chart:
    """One digit on each background."""
    require(scorer, "dark")
    return _strip(scorer, "background", 9, "A uniform background, by its grey")


def fig07(scorer: Scorer) -> Chart:
    """The four base networks in Gaussian noise."""
    require(scorer, "mixed", "zero", "max")
    results = presets(scorer, "gaussian", "specialist", "mixed", "zero", "max")
    return against_mixed(scorer, "The base networks", results, ["zero", "max"])


def _zero_with_layers(scorer: Scorer, title: str, rival: str, *names: str) -> Chart:
    require(scorer, "mixed", "zero+bias")
    results = presets(scorer, "gaussian", "mixed", "zero", *names)
    results[_FIRST_LAYER] = scorer.curve(
        replace(switched("zero"), layers=Depth.FIRST_LAYER), sweep(scorer, "gaussian")
    )
    chart = against_mixed(scorer, title, results, [rival], _FIRST_LAYER_COLOUR)
    if names:
        gap, margin = lead(results[rival], results[_FIRST_LAYER])
        chart.findings.append(
            f"The second layer adds up to {gap.max():.1f} points, and wins the paired test at "
            f"{(gap > margin).sum()} of {len(gap)} levels."
        )
    return chart


def fig08(scorer: Scorer) -> Chart:
    """`zero` with its first layer's biases switched."""
    return _zero_with_layers(scorer, "zero, with the first layer's biases", _FIRST_LAYER)


def fig09(scorer: Scorer) -> Chart:
    """`zero` with both layers' biases switched."""
    return _zero_with_layers(scorer, "zero, with both layers' biases", "zero+bias", "zero+bias")


def fig10(scorer: Scorer) -> Chart:
    """`max` with its biases switched."""
    require(scorer, "mixed", "max+bias")
    results = presets(scorer, "gaussian", "mixed", "max", "max+bias")
    return against_mixed(scorer, "max, with its biases", results, ["max+bias"])


def fig11(scorer: Scorer) -> Chart:
    """`zero` and `max` with their biases, and the switch between them."""
    require(scorer, "mixed", "zero+bias", "max+bias")
    results = presets(scorer, "gaussian", "specialist", "mixed", "zero+bias", "max+bias", "switch")
    return against_mixed(scorer, "Both sets, with their biases", results, ["zero+bias", "max+bias"])


def _background(
    scorer: Scorer, title: str, methods: dict[str, Method], colours: dict[str, str]
) -> Panel:
    trials = sweep(scorer, "background")
    results = {name: scorer.curve(method, trials) for name, method in methods.items()}
    return accuracy_panel(title, "background", scorer.model.levels("background"), results, colours)


def fig12(scorer: Scorer) -> Chart:
    """The camouflage network on every background, with and without its biases."""
    require(scorer, "camouflage+bias")
    methods = {"camouflage": Method("camouflage"), "camouflage+bias": switched("camouflage")}
    return Chart(
        [_background(scorer, "Trained at background 0.5", methods, {})], method_note(scorer)
    )


def fig13(scorer: Scorer) -> Chart:
    """What reversal and biases each do for a network on the opposite background."""
    require(scorer, "dark+bias")
    panels = []
    for name, level in (("dark", 0), ("bright", 1)):
        if f"{name}+bias" in scorer.model.method_names:
            methods = {
                "neither": Method(name),
                "reversal": Method(name, reversal="auto"),
                "biases": replace(switched(name), reversal="off"),
                "both": switched(name),
            }
            colours = dict(
                zip(methods, [colour_of(name), "#332288", "#999933", colour_of(f"{name}+bias")])
            )
            panels.append(
                _background(scorer, f"{name}: trained at background {level}", methods, colours)
            )
    return Chart(panels, method_note(scorer))


def fig14(scorer: Scorer) -> Chart:
    """The three denoising autoencoders, against `mixed` and `switch`."""
    autoencoders = ["dae-zero", "dae-max", "dae-mixed"]
    require(scorer, "mixed", *autoencoders)
    results = presets(scorer, "gaussian", "mixed", "switch", *autoencoders)
    return against_mixed(scorer, "Denoising autoencoders in front of zero", results, autoencoders)
