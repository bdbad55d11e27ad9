"""The methods. Each is a preset: which parameter set, how its biases switch, and the polarity."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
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
    """One way to answer: which parameter set, and what about it follows the noise."""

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
        """The code name of its preset or else "custom", with "(edited)" if it has edits."""
        plain = replace(self, edits=())
        name = next((name for name, preset in PRESETS.items() if preset.method == plain), "custom")
        return f"{name} (edited)" if self.edits else name

    def without_biases(self) -> Method:
        """The same method with every bias left at the set's own value."""
        return replace(self, biases="off", calibrate=False, extrapolate=False, edits=())


class Purpose(StrEnum):
    """What a group of methods is for. The window lists them in this order."""

    SWITCHING = "Switching: follows the noise"
    FIXED = "Fixed: one setting for all noise"
    CLEANING = "Rivals: clean up, or adapt"
    EXPERIMENT = "The paper's experiments"


@dataclass(frozen=True)
class Preset:
    """A method with a name of its own."""

    method: Method
    colour: str
    plain_name: str
    purpose: Purpose
    summary: str


def switched(sets: str) -> Method:
    """The method that takes these sets' biases and polarity from their tables."""
    return Method(sets, "interpolated", reversal="auto")


# The methods that are seen together most take Okabe and Ito's colours; the rest take Tol's.
CUSTOM_COLOUR = "#B07AA1"
PRESETS = {
    "adaptive": Preset(
        replace(switched("adaptive"), calibrate=True),
        "#009E73",
        "Trained to switch",
        Purpose.SWITCHING,
        "Weights that were trained together with their bias tables, for every noise kind",
    ),
    "switch": Preset(
        switched("switch"),
        "#1E88D2",
        "Sets and thresholds switched",
        Purpose.SWITCHING,
        "The paper's method: the level picks a set, then its biases",
    ),
    "mixed": Preset(
        Method("mixed"),
        "#E69F00",
        "Retrained on noise",
        Purpose.FIXED,
        "One setting, trained on a mix of noisy images",
    ),
    "mixed-all": Preset(
        Method("mixed-all"),
        "#D55E00",
        "Retrained on every noise",
        Purpose.FIXED,
        "One set, trained on every kind and level",
    ),
    "mixed-all+norm": Preset(
        Method("mixed-all", denoiser="norm"),
        "#882255",
        "Normalised, then retrained",
        Purpose.CLEANING,
        "mixed-all, after each frame's median is taken away and its contrast is stretched",
    ),
    "specialist": Preset(
        Method("specialist"),
        "#CC79A7",
        "A network for each level",
        Purpose.EXPERIMENT,
        "One set for each Gaussian level",
    ),
    "zero": Preset(
        Method("zero"),
        "#8C8C8C",
        "Thresholds fixed",
        Purpose.FIXED,
        "One set, trained on clean images",
    ),
    "zero+bias": Preset(
        switched("zero"),
        "#56B4E9",
        "Thresholds switched",
        Purpose.SWITCHING,
        "The network that was trained on clean images, with its bias table",
    ),
}
for _name, _noise, _short, _plain, _tuned in [
    ("max", "Gaussian 1", "Heavy-noise", "#A0522D", "#7B61D1"),
    ("mixed", "Gaussian 0 to 1", "Retrained", "", "#999933"),
    ("dark", "background 0", "Dark-ground", "#6F7F99", "#44AA99"),
    ("bright", "background 1", "Bright-ground", "#BFA64A", "#EE6677"),
    ("camouflage", "background 0.5", "Grey-ground", "#5F8F3C", "#AA4499"),
]:
    _summary = f"One set, trained on {_noise}"
    PRESETS.setdefault(
        _name, Preset(Method(_name), _plain, f"{_short} network", Purpose.EXPERIMENT, _summary)
    )
    PRESETS[f"{_name}+bias"] = Preset(
        switched(_name),
        _tuned,
        f"{_short}, switched",
        Purpose.EXPERIMENT,
        f"{_summary}, with its bias table",
    )
for _name, _plain, _short, _summary in [
    ("dae-zero", "#A89078", "Autoencoder, clean", "An autoencoder trained on clean images"),
    ("dae-max", "#CC6677", "Autoencoder, heavy noise", "An autoencoder trained on Gaussian 1"),
    ("dae-mixed", "#33A6B8", "Autoencoder, mixed noise", "An autoencoder for Gaussian 0 to 1"),
    ("median", "#6699CC", "Median filter", "A median filter"),
    ("nlm", "#997700", "Non-local means", "Non-local means"),
]:
    PRESETS[_name] = Preset(
        Method("zero", denoiser=_name), _plain, _short, Purpose.CLEANING, f"{_summary}, then zero"
    )
PRESETS["bn-adapt"] = Preset(
    Method("bn-adapt"),
    "#CC79A7",
    "Batch-norm adaptation",
    Purpose.CLEANING,
    "The untouched model, with its batch-norm statistics taken from recent pictures",
)

# A frozen network is never retrained, so the same code names mean something else there.
_FROZEN_NAMES = {
    "zero": "Untouched model",
    "adaptive": "Switched front and thresholds",
    "mixed": "One front for all noise",
}
_EDITED = " (edited)"


def method_named(name: str) -> Method:
    """The preset with this code name."""
    if name not in PRESETS:
        raise UserError(f"There is no method '{name}'. Choose from: {', '.join(PRESETS)}.")
    return PRESETS[name].method


def colour_of(name: str) -> str:
    """The colour that a method has in every plot."""
    preset = PRESETS.get(name.removesuffix(_EDITED))
    return preset.colour if preset else CUSTOM_COLOUR


def plain_name(name: str, frozen: bool = False) -> str:
    """What a code name stands for. `frozen` is for a model whose weights are not ours to train."""
    code = name.removesuffix(_EDITED)
    if code not in PRESETS:
        return name.capitalize()
    plain = _FROZEN_NAMES.get(code) if frozen else None
    return (plain or PRESETS[code].plain_name) + name.removeprefix(code)
