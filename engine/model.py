"""A model: parameter sets, their tables, and all that is needed to choose among them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from engine.arrays import Images
from engine.calibration import Calibrator
from engine.errors import UserError
from engine.estimator import Estimator
from engine.lenet import LeNet
from engine.methods import PRESETS, Method
from engine.tables import SetTables, Steps

# By noise kind, the parameter set for each level. ANY_KIND stands for the kinds not listed.
Plan = dict[str, Steps[str]]
ANY_KIND = "*"
_NO_TABLES = SetTables()


@dataclass(frozen=True, eq=False)
class Model:
    labels: tuple[str, ...]
    sets: dict[str, LeNet]
    tables: dict[str, SetTables] = field(default_factory=dict)
    plans: dict[str, Plan] = field(default_factory=dict)
    denoisers: dict[str, Callable[[Images], Images]] = field(default_factory=dict)
    estimator: Estimator | None = None
    calibrator: Calibrator | None = None
    name: str = "digits"

    @cached_property
    def set_names(self) -> list[str]:
        return list(self.sets)

    @cached_property
    def layer_widths(self) -> dict[str, int]:
        return {name: len(bias) for name, bias in self.sets[self.set_names[0]].biases.items()}

    @cached_property
    def first_layer(self) -> str:
        return next(iter(self.layer_widths))

    @cached_property
    def method_names(self) -> list[str]:
        """The presets that this model has the parts for."""
        return [name for name, preset in PRESETS.items() if not self._missing(preset.method)]

    @property
    def default_method(self) -> str:
        return self.method_names[0]

    def baseline_for(self, kinds: list[str]) -> str:
        """The strongest fixed network for these noise kinds."""
        order = ["mixed", "zero"] if set(kinds) <= {"gaussian"} else ["mixed-all", "mixed", "zero"]
        return next((name for name in order if name in self.method_names), self.default_method)

    def plan(self, sets: str, kind: str) -> Steps[str]:
        if sets in self.sets:
            return Steps((), (sets,))
        plan = self.plans[sets]
        return plan.get(kind) or plan[ANY_KIND]

    def sets_used(self, sets: str) -> list[str]:
        if sets in self.sets:
            return [sets]
        names = (name for steps in self.plans[sets].values() for name in steps.values)
        return list(dict.fromkeys(names))

    def tables_of(self, name: str) -> SetTables:
        return self.tables.get(name, _NO_TABLES)

    def has_tables(self, sets: str) -> bool:
        return any(name in self.tables for name in self.sets_used(sets))

    def check(self, method: Method) -> None:
        if missing := self._missing(method):
            raise UserError(
                f"The model '{self.name}' has no {missing}. "
                f"Its methods are: {', '.join(self.method_names)}."
            )

    def _missing(self, method: Method) -> str | None:
        if method.sets not in self.sets and method.sets not in self.plans:
            return f"parameter set '{method.sets}'"
        if method.biases != "off" and not self.has_tables(method.sets):
            return f"bias tables for '{method.sets}'"
        if method.denoiser and method.denoiser not in self.denoisers:
            return f"denoiser '{method.denoiser}'"
        if method.calibrate and not self.calibrator:
            return "self-calibration"
        for edit in method.edits:
            width = self.layer_widths.get(edit.layer)
            if edit.parameter_set not in self.sets or width != len(edit.offsets):
                return f"layer {edit.layer} of {len(edit.offsets)} biases in '{edit.parameter_set}'"
        return None
