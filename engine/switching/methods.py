"""The methods. Each is a preset: which parameter set, how its biases switch, and the polarity."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from engine.common.arrays import Floats
from engine.common.errors import UserError
from engine.switching.tables import Depth

Biases = Literal["off", "nearest", "interpolated"]
Reversal = Literal["auto", "on", "off"]


@dataclass(frozen=True)
class Edit:
    """Amounts added to one layer's biases, at every level, whenever that set is in use."""

    parameter_set: str
    layer: str
    offsets: tuple[float, ...]


def offsets_of(edits: Iterable[Edit], parameter_set: str) -> dict[str, Floats]:
    """By layer, what the edits add to one set's biases."""
    offsets: dict[str, Floats] = {}
    for edit in edits:
        if edit.parameter_set == parameter_set:
            offsets[edit.layer] = offsets.get(edit.layer, 0) + np.array(edit.offsets, np.float32)
    return offsets


@dataclass(frozen=True)
class Method:
    # A parameter set, or a plan that picks one by noise.
    sets: str
    biases: Biases = "off"
    layers: Depth = Depth.ALL_LAYERS
    reversal: Reversal = "off"
    extrapolate: bool = False
    calibrate: bool = False
    denoiser: str | None = None
    edits: tuple[Edit, ...] = ()

    @property
    def name(self) -> str:
        plain = replace(self, edits=())
        name = next((name for name, preset in PRESETS.items() if preset.method == plain), "custom")
        return f"{name} (edited)" if self.edits else name

    def without_biases(self) -> "Method":
        return replace(self, biases="off", calibrate=False, extrapolate=False, edits=())


@dataclass(frozen=True)
class Preset:
    method: Method
    colour: str
    summary: str


def switched(sets: str) -> Method:
    return Method(sets, "interpolated", reversal="auto")


# The methods that are seen together most take Okabe and Ito's colours; the rest take Tol's.
CUSTOM_COLOUR = "#B07AA1"
PRESETS = {
    "adaptive": Preset(
        replace(switched("adaptive"), calibrate=True),
        "#009E73",
        "Three sets trained together with their bias tables, for every noise kind",
    ),
    "switch": Preset(
        switched("switch"), "#1E88D2", "The paper's method: the level picks a set, then its biases"
    ),
    "mixed": Preset(Method("mixed"), "#E69F00", "One set, trained on Gaussian levels 0 to 1"),
    "mixed-all": Preset(Method("mixed-all"), "#D55E00", "One set, trained on every kind and level"),
    "specialist": Preset(Method("specialist"), "#CC79A7", "One set for each Gaussian level"),
}
for _name, _noise, _plain, _tuned in [
    ("zero", "clean images", "#8C8C8C", "#56B4E9"),
    ("max", "Gaussian 1", "#A0522D", "#7B61D1"),
    ("mixed", "Gaussian 0 to 1", "", "#999933"),
    ("dark", "background 0", "#6F7F99", "#44AA99"),
    ("bright", "background 1", "#BFA64A", "#EE6677"),
    ("camouflage", "background 0.5", "#5F8F3C", "#AA4499"),
]:
    PRESETS.setdefault(_name, Preset(Method(_name), _plain, f"One set, trained on {_noise}"))
    PRESETS[f"{_name}+bias"] = Preset(switched(_name), _tuned, f"{_name}, with its bias table")
for _name, _noise, _plain in [
    ("dae-zero", "clean images", "#A89078"),
    ("dae-max", "Gaussian 1", "#CC6677"),
    ("dae-mixed", "Gaussian 0 to 1", "#33A6B8"),
]:
    PRESETS[_name] = Preset(
        Method("zero", denoiser=_name), _plain, f"An autoencoder trained on {_noise}, then zero"
    )
PRESETS["median"] = Preset(
    Method("zero", denoiser="median"), "#6699CC", "A median filter, then zero"
)
PRESETS["nlm"] = Preset(Method("zero", denoiser="nlm"), "#997700", "Non-local means, then zero")


def method_named(name: str) -> Method:
    if name not in PRESETS:
        raise UserError(f"There is no method '{name}'. Choose from: {', '.join(PRESETS)}.")
    return PRESETS[name].method


def colour_of(name: str) -> str:
    preset = PRESETS.get(name.removesuffix(" (edited)"))
    return preset.colour if preset else CUSTOM_COLOUR
