"""A model: parameter sets, their tables, and all that is needed to choose among them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from engine.common.arrays import Floats, Images
from engine.common.errors import UserError
from engine.measuring.calibration import Calibrator
from engine.measuring.estimator import Estimator
from engine.measuring.meter import WINDOW, Meter
from engine.measuring.photo_estimator import PhotoEstimator
from engine.networks.filters import DENOISERS
from engine.networks.network import Abilities, Network
from engine.noise.injector import Noise, check_noise
from engine.noise.kinds import KINDS, UNKNOWN, Kinds
from engine.preparation.frames import Mode, Preparation
from engine.sources.mnist import Dataset
from engine.switching.methods import PRESETS, Method
from engine.switching.tables import SetTables, Steps

# By noise kind, the parameter set for each level. ANY_KIND stands for the kinds not listed.
Plan = dict[str, Steps[str]]
ANY_KIND = "*"
_NO_TABLES = SetTables()


@dataclass(frozen=True, eq=False)
class Model:
    """Everything that is needed to answer a picture, by any of the methods."""

    labels: tuple[str, ...]
    sets: Mapping[str, Network]
    tables: dict[str, SetTables] = field(default_factory=dict)
    plans: dict[str, Plan] = field(default_factory=dict)
    denoisers: dict[str, Callable[[Images], Images]] = field(default_factory=dict)
    estimator: Estimator | PhotoEstimator | None = None
    calibrator: Calibrator | None = None
    preparations: Mapping[str, Preparation] = field(default_factory=dict)
    # The model's own labelled "test" and "validation" inputs, if it has any.
    samples: Callable[[str], Dataset] | None = None
    # Noise kinds that came with this model, such as a camera's recorded noise.
    own_kinds: Kinds = field(default_factory=dict)
    name: str = "digits"
    # What `load_model` takes to open it again. None is the shipped digit model.
    location: str | None = None
    # For a network from Hugging Face, the commit that it was taken from.
    revision: str | None = None

    def preparation(self, mode: Mode) -> Preparation:
        """How frames become inputs in this mode, or in the model's own if it lacks that one."""
        return self.preparations.get(mode) or self.preparations["auto"]

    @property
    def reads_digits(self) -> bool:
        """Whether it finds digits in a frame, where other models take the frame whole."""
        return "light" in self.preparations

    @cached_property
    def abilities(self) -> Abilities:
        """What every one of its networks can do."""
        return Abilities(*map(all, zip(*(network.abilities for network in self.sets.values()))))

    @cached_property
    def kinds(self) -> Kinds:
        """Every noise kind that can be injected: the built-in ones, and the model's own."""
        return {**KINDS, **self.own_kinds}

    @cached_property
    def blank_input(self) -> Images:
        """One black network input, which shows the inputs' shape."""
        return self.preparation("raw")(np.zeros((64, 64), np.uint8)).inputs

    def batch_size(self, pixels: int) -> int:
        """How many inputs hold about this many pixels."""
        return max(1, pixels // self.blank_input.size)

    @cached_property
    def ranges(self) -> dict[str, float]:
        """The noise kinds that the model is made for, each with its highest level."""
        tops = zip(self.estimator.kinds, self.estimator.tops) if self.estimator else ()
        return {kind: top for kind, top in tops if kind != UNKNOWN}

    def meter(self, stills: bool) -> Meter | PhotoEstimator | None:
        """What measures one stream's noise. With `stills`, it takes each image alone."""
        if isinstance(self.estimator, Estimator):
            return Meter(self.estimator, self.calibrator, 1 if stills else WINDOW)
        return self.estimator

    def can_calibrate(self, sets: str) -> bool:
        """Whether self-calibration works with this parameter set or plan."""
        return bool(self.calibrator) or (sets in self.sets and self.sets[sets].self_calibrates)

    def top(self, kind: str) -> float:
        """The highest level of a kind that the model is made for, or else the kind's own."""
        return self.ranges.get(kind, self.kinds[kind].top)

    def levels(self, kind: str, count: int = 11) -> list[float]:
        """Evenly spaced levels, from 0 to the top."""
        return [round(self.top(kind) * step / (count - 1), 6) for step in range(count)]

    @cached_property
    def filter_sums(self) -> Floats:
        """By set, how far each first-layer response moves when every pixel rises by one."""
        filters = (network.tensors[f"{self.first_layer}.weight"] for network in self.sets.values())
        return np.stack([weight.flatten(1).sum(1).numpy(force=True) for weight in filters])

    @cached_property
    def set_names(self) -> list[str]:
        """The parameter sets' names, in the order in which settings number them."""
        return list(self.sets)

    @cached_property
    def layer_widths(self) -> dict[str, int]:
        """The number of neurons in each layer that any set has. A scene's `layer` counts these."""
        return {
            name: len(bias)
            for network in self.sets.values()
            for name, bias in network.biases.items()
            if name in network.neuron_layers
        }

    @cached_property
    def first_layer(self) -> str:
        """The name of the classifier's first switched layer."""
        return next(iter(self.layer_widths))

    @cached_property
    def method_names(self) -> list[str]:
        """The presets that this model has the parts for."""
        return [name for name, preset in PRESETS.items() if not self._missing(preset.method)]

    @property
    def default_method(self) -> str:
        """The name of the best method that the model has."""
        best = (name for name in ("adaptive", "switch", "zero+bias") if name in self.method_names)
        return next(best, self.method_names[0])

    def baseline_for(self, kinds: list[str]) -> str:
        """The strongest fixed network for these noise kinds or, for a frozen one, the untouched."""
        if not self.abilities.trainable:
            return "zero"
        order = ["mixed", "zero"] if set(kinds) <= {"gaussian"} else ["mixed-all", "mixed", "zero"]
        return next((name for name in order if name in self.method_names), self.default_method)

    def best_simple_rival(self, kind: str) -> str:
        """The method that needs no tuning and does best in this kind of noise."""
        filters = dict.fromkeys(("gaussian", "low-light", "blur", "jpeg"), "nlm")
        best = (filters | {"salt-pepper": "median"}).get(kind, "bn-adapt")
        return best if best in self.method_names else "nlm"

    def plan(self, sets: str, kind: str) -> Steps[str]:
        """The parameter set for each level of a kind. `sets` names a set or a plan."""
        if sets in self.sets:
            return Steps((), (sets,))
        plan = self.plans[sets]
        return plan.get(kind) or plan[ANY_KIND]

    def sets_used(self, sets: str) -> list[str]:
        """Every parameter set that a set's or plan's name can come to."""
        if sets in self.sets:
            return [sets]
        names = (name for steps in self.plans[sets].values() for name in steps.values)
        return list(dict.fromkeys(names))

    def tables_of(self, name: str) -> SetTables:
        """A parameter set's tables, which may be none."""
        return self.tables.get(name, _NO_TABLES)

    def has_tables(self, sets: str) -> bool:
        """Whether any of the sets behind this name has a table."""
        return any(name in self.tables for name in self.sets_used(sets))

    def lacks_table(self, method: Method, noise: Noise) -> str | None:
        """A sentence that says so, if the method should switch biases here and has no table."""
        if method.biases == "off" or not noise.changes_pixels:
            return None
        name = self.plan(method.sets, noise.kind).at(noise.level)
        if noise.kind in self.tables_of(name).kinds:
            return None
        does = (
            "goes by what it measures in its place"
            if noise.kind not in self.ranges
            else "keeps its own biases in it"
        )
        return f"{method.name} has no table for {noise.kind} noise, and {does}."

    def in_effect(self, method: Method) -> Method:
        """The method without edits to sets that it never uses."""
        used = self.sets_used(method.sets)
        return replace(
            method, edits=tuple(edit for edit in method.edits if edit.parameter_set in used)
        )

    def check(self, method: Method) -> None:
        """Raises UserError if the model lacks a part that the method needs."""
        if missing := self._missing(method):
            raise UserError(
                f"The model '{self.name}' has no {missing}. "
                f"Its methods are: {', '.join(self.method_names)}."
            )

    def check_noise(self, stack: Sequence[Noise], on_frame: bool = False) -> None:
        """Raises UserError if this noise cannot be injected into the model's inputs."""
        check_noise(stack, on_frame, self.kinds)
        for kind, _ in stack:
            if self.kinds[kind].needs_foreground and kind not in self.ranges:
                raise UserError(f"{kind} noise needs a known foreground, which this model lacks.")

    def _missing(self, method: Method) -> str | None:
        if method.sets not in self.sets and method.sets not in self.plans:
            return f"parameter set '{method.sets}'"
        if method.biases != "off" and not self.has_tables(method.sets):
            return f"bias tables for '{method.sets}'"
        if method.denoiser and method.denoiser not in DENOISERS | self.denoisers:
            return f"denoiser '{method.denoiser}'"
        if method.reversal == "on" and not self.abilities.reversible:
            return "rule reversal"
        if method.calibrate and not self.can_calibrate(method.sets):
            return "self-calibration"
        for edit in method.edits:
            biases = self.sets[edit.parameter_set].biases if edit.parameter_set in self.sets else {}
            if edit.layer not in biases or len(biases[edit.layer]) != len(edit.offsets):
                return f"layer {edit.layer} of {len(edit.offsets)} biases in '{edit.parameter_set}'"
        return None
