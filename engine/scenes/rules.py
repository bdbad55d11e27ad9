"""How the window's controls bear on each other."""

from dataclasses import replace

from engine.noise.injector import Noise
from engine.scenes.scene import PAD, TEST_SET, Scene
from engine.switching.methods import Method
from engine.switching.model import Model


def kinds_for(model: Model, second: bool = False) -> list[str]:
    """The model's own kinds, and any other that can be injected into its images."""
    usable = (
        kind
        for kind in model.kinds.values()
        if not kind.needs_foreground or (kind.name in model.ranges and not second)
    )
    return [kind.name for kind in usable]


def with_kind(scene: Scene, model: Model, position: int, kind: str | None) -> Scene:
    """A new kind starts as far into its range as the old one was. None drops the second noise."""
    noise = list(scene.noise)
    old = noise[position] if position < len(noise) else None
    share = min(old.level / model.top(old.kind), 1) if old else 0.2
    noise[position : position + 1] = (
        [Noise(kind, round(share * model.top(kind), 2))] if kind else []
    )
    return _possible(replace(scene, noise=tuple(noise)))


def with_source(scene: Scene, source: str) -> Scene:
    sweep = scene.sweep and source == TEST_SET
    return _possible(replace(scene, source=source, region=None, sweep=sweep))


def _possible(scene: Scene) -> Scene:
    """A background cannot go on the frame."""
    return replace(scene, on_frame=False) if scene.noise[0].needs_foreground else scene


def with_sets(method: Method, model: Model, sets: str) -> Method:
    changed = replace(method, sets=sets)
    return (
        changed if model.has_tables(sets) else replace(changed.without_biases(), edits=method.edits)
    )


def unavailable(model: Model, scene: Scene) -> dict[str, str]:
    """By control, why it does not apply now."""
    method, prepared = scene.chosen(model), scene.source == TEST_SET
    no_tables = not model.has_tables(method.sets) and f"'{method.sets}' has no bias tables."
    switched_off = no_tables or (method.biases == "off" and "The biases are off.")
    needs_foreground = scene.noise[0].needs_foreground
    ready = prepared and "The test images are network input already."
    reasons = {
        "preparation": ready or (not model.reads_digits and "This model has one preparation."),
        "on_frame": ready or (needs_foreground and "A background needs the prepared digit."),
        "mirror": ready or (scene.source == PAD and "The pad is never mirrored."),
        "second level": len(scene.noise) < 2 and "There is no second noise.",
        "reading": (not scene.sensor or scene.sensor.reading is None)
        and "Choose the wrong sensor first.",
        "biases": no_tables,
        "layers": switched_off,
        "extrapolate": switched_off
        or (method.biases == "nearest" and "It needs interpolated biases."),
        "reversal": not model.abilities.reversible
        and "This network's first layer cannot be reversed.",
        "calibrate": (not model.calibrator and "This model has no calibrator.")
        or (method.sets != "adaptive" and "It belongs to adaptive's sets."),
    }
    return {name: reason for name, reason in reasons.items() if reason}
