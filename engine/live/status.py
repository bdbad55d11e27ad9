"""The status line: what was measured, and what the method made of it."""

import numpy as np

from engine.measuring.readings import NO_ANCHOR
from engine.noise.injector import Noise
from engine.scenes.scene import Scene
from engine.switching.model import Model
from engine.switching.settings import Settings


def describe_setting(
    model: Model, scene: Scene, measured: Noise, settings: Settings, row: int
) -> str:
    """The line for one row of `settings`."""
    truth = " + ".join(map(str, scene.noise)) + (" on the frame" if scene.framing.on_frame else "")
    parts = [f"injected: {truth}", f"measured: {measured}"]
    if scene.sensor:
        parts.append(f"SENSOR MODE, told: {scene.sensor.reports(scene.noise, model.kinds)}")
    low, high = settings.rows[row]
    rows = "own" if np.isnan(low) else f"row {low:g}" if low == high else f"rows {low:g}–{high:g}"
    name = model.set_names[settings.parameter_set[row]]
    edited = any(edit.parameter_set == name for edit in scene.chosen(model).edits)
    parts += [f"set: {name}", f"biases: {rows}{', edited' * edited}"]
    parts.append(f"reversed: {'yes' if settings.scale[row] < 0 else 'no'}")
    if settings.anchor[row] != NO_ANCHOR:
        parts.append(f"self-calibrating, gain {abs(settings.scale[row]):.1f}")
    return "  |  ".join(parts)
