"""The method, and the controls that it is a preset of."""

from dataclasses import replace
from typing import Any, override

from engine.networks.filters import DENOISERS
from engine.scenes.rules import with_biases, with_sets
from engine.switching.methods import PRESETS, method_named
from engine.switching.tables import Depth
from gui.controls.group import Group
from gui.controls.method_list import METHOD_TIPS, both_names, method_options
from gui.state import State
from gui.widgets.basics import Choice, check, row


class MethodControls(Group):
    """Every part of a method has a control here, so that what runs is what they show."""

    def __init__(self, state: State) -> None:
        super().__init__(state, "Method")
        self.method = Choice("A preset of the controls below.", self._choose)
        self.sets = Choice(
            "One parameter set, or a plan that picks a set by the noise.",
            lambda sets: state.set_method(with_sets(state.method, state.model, sets)),
        )
        self.biases = Choice(
            "Keep the set's own biases, take the table's nearest row, or blend two rows.",
            lambda biases: state.set_method(with_biases(state.method, biases)),
            {name: name for name in ("off", "nearest", "interpolated")},
        )
        self.layers = Choice(
            "Which convolution layers switch their biases.",
            lambda layers: self._change(layers=layers),
        )
        self.reversal = Choice(
            "Flip the first layer's tests, for a background that is brighter than the digit.",
            lambda reversal: self._change(reversal=reversal),
            {name: name for name in ("auto", "on", "off")},
        )
        self.denoiser = Choice(
            "A filter or a network that works on the picture first.",
            lambda denoiser: self._change(denoiser=denoiser),
        )
        self.extrapolate = check(
            "Extrapolate",
            "Past the table's end, go on in a straight line instead of holding its last row.",
            lambda on: self._change(extrapolate=on),
        )
        self.calibrate = check(
            "Self-calibrate",
            "In noise that no table covers, set thresholds, polarity and gain from the frames.",
            lambda on: self._change(calibrate=on),
        )
        self.method.setAccessibleName("Preset")
        self.add_wide(self.method)
        for label, field in (
            ("Set", self.sets),
            ("Biases", self.biases),
            ("Layers", self.layers),
            ("Reversal", self.reversal),
            ("Filter", self.denoiser),
        ):
            self.add(label, field)
        self.add_wide(row(self.extrapolate, self.calibrate))
        self.optional = {
            name: getattr(self, name)
            for name in ("biases", "layers", "reversal", "extrapolate", "calibrate")
        }

    @override
    def sync(self) -> None:
        model = self.state.model
        method = model.in_effect(self.state.method)
        options = method_options(model)
        options.setdefault(method.name, both_names(model, method.name))
        self.method.offer(options, METHOD_TIPS)
        self.method.select(method.name)
        self.sets.offer(
            {name: f"auto: {name}" for name in model.plans} | {name: name for name in model.sets}
        )
        self.sets.select(method.sets)
        self.biases.select(method.biases)
        self.layers.offer({Depth.FIRST_LAYER: "first", Depth.ALL_LAYERS: "all"})
        self.layers.select(method.layers)
        self.reversal.select(method.reversal if model.abilities.reversible else "off")
        self.denoiser.offer({None: "none"} | {name: name for name in DENOISERS | model.denoisers})
        self.denoiser.select(method.denoiser)
        self.extrapolate.setChecked(method.extrapolate)
        self.calibrate.setChecked(method.calibrate)

    def _choose(self, name: str) -> None:
        if name in PRESETS:
            self.state.set_method(method_named(name))

    def _change(self, **changes: Any) -> None:
        self.state.set_method(replace(self.state.method, **changes))
