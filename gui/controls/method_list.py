"""A model's methods as a list to choose from: grouped by purpose, each under both its names."""

from engine.switching.methods import PRESETS, Purpose, plain_name
from engine.switching.model import Model
from gui.widgets.basics import Heading

METHOD_TIPS = {name: preset.summary for name, preset in PRESETS.items()}


def both_names(model: Model, name: str) -> str:
    """Such as "zero+bias: Thresholds switched"."""
    plain = plain_name(name.removesuffix(" (edited)"), not model.abilities.trainable)
    return name if name.startswith(plain.lower()) and name not in PRESETS else f"{name}: {plain}"


def method_options(model: Model) -> dict[object, str]:
    """Options for a `Choice`: code names, under a heading for each purpose."""
    options: dict[object, str] = {}
    for purpose in Purpose:
        if names := [name for name in model.method_names if PRESETS[name].purpose == purpose]:
            options[Heading(purpose)] = str(purpose)
            options |= {name: f"    {both_names(model, name)}" for name in names}
    return options
