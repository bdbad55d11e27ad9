"""How the window's controls bear on each other."""

from dataclasses import replace

from engine.noise.injector import Noise
from engine.scenes.scene import PAD, PHOTOS, TEST_SET, Compared, Scene
from engine.switching.methods import Biases, Method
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
    """The scene on another source. Only the bundled images keep a sweep going."""
    sweep = scene.sweep and source in (TEST_SET, PHOTOS)
    return _possible(replace(scene, source=source, region=None, sweep=sweep))


def _possible(scene: Scene) -> Scene:
    """A background cannot go on the frame."""
    return replace(scene, on_frame=False) if scene.noise[0].needs_foreground else scene


def with_sets(method: Method, model: Model, sets: str) -> Method:
    """The method on other sets, less whatever those cannot do."""
    changed = replace(method, sets=sets, calibrate=method.calibrate and model.can_calibrate(sets))
    return (
        changed if model.has_tables(sets) else replace(changed.without_biases(), edits=method.edits)
    )


def with_biases(method: Method, biases: Biases) -> Method:
    """The method with another way to take its biases, less what does not go with that way."""
    if biases == "off":
        return method.without_biases()
    return replace(method, biases=biases, extrapolate=method.extrapolate and biases != "nearest")


def missing_tables(model: Model, scene: Scene, compared: Compared) -> str:
    """Sentences that name each table which these methods should switch by, and lack."""
    # A sweep passes through level 0, where the sentence would come and go.
    swept = scene.at_level(model.top(scene.noise[0].kind)) if scene.sweep else scene
    found = (model.lacks_table(method, noise) for _, method in compared for noise in swept.noise)
    return " ".join(dict.fromkeys(filter(None, found)))


def unavailable(model: Model, scene: Scene, prepared: bool = False) -> dict[str, str]:
    """By control, why it does not apply now. `prepared` is for a source of network inputs."""
    method, prepared = scene.chosen(model), prepared or scene.source == TEST_SET
    no_tables = not model.has_tables(method.sets) and f"'{method.sets}' has no bias tables."
    switched_off = no_tables or (method.biases == "off" and "The biases are off.")
    needs_foreground = scene.noise[0].needs_foreground
    ready = prepared and "These images are network input already."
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
        "calibrate": not model.can_calibrate(method.sets)
        and f"'{method.sets}' cannot calibrate itself.",
    }
    return {name: reason for name, reason in reasons.items() if reason}
