"""Which methods the audience view sets side by side, and what each had to change."""

from typing import NamedTuple

from engine.networks.filters import DENOISERS
from engine.scenes.scene import Compared, Scene
from engine.switching.methods import Method, method_named, plain_name
from engine.switching.model import Model

# The rows of `contenders`.
OURS, FIXED, RIVAL = range(3)


class Entrant(NamedTuple):
    """One method, as an audience is told of it."""

    row: int
    name: str
    title: str
    cost: str


def contenders(model: Model, scene: Scene) -> Compared:
    """Ours, the network with nothing switched, and the rival. Two of them may be the same.

    A scene that names no method tells the paper's story, which needs no training at all.
    """
    names, ours = model.method_names, model.in_effect(scene.chosen(model))
    trainable = model.abilities.trainable
    if scene.method is None and trainable and "zero+bias" in names:
        ours = method_named("zero+bias")
    same_network = trainable and ours != Method(ours.sets) and ours.sets in model.sets
    fixed = next(
        name for name in (ours.sets if same_network else "zero", "zero", *names) if name in names
    )
    rival = scene.baseline or (
        scene.baseline_name(model) if trainable else model.best_simple_rival(scene.noise[0].kind)
    )
    return [(ours.name, ours), *((name, method_named(name)) for name in (fixed, rival))]


def entrants(model: Model, compared: Compared) -> list[Entrant]:
    """Each different method of `contenders` once, from left to right."""
    fixed, frozen = compared[FIXED][1], not model.abilities.trainable
    found: dict[Method, Entrant] = {}
    for row in (FIXED, OURS, RIVAL):
        name, method = compared[row]
        title = plain_name(name, frozen)
        if not frozen and _only_thresholds_move(compared):
            title = {FIXED: "Thresholds fixed", OURS: "Thresholds switched"}.get(row, title)
        found.setdefault(method, Entrant(row, name, title, _cost(model, method, fixed.sets)))
    return list(found.values())


def usual_caption(model: Model, compared: Compared) -> str:
    """What to say of a scene that has no caption of its own."""
    if _added_weights(model, compared[OURS][1]):
        return "A frozen network in the same noise. We add a small front, and switch thresholds."
    if _only_thresholds_move(compared):
        return "The same network in the same noise. Only its thresholds move."
    return "The same noisy pictures, read in different ways."


def _only_thresholds_move(compared: Compared) -> bool:
    ours, fixed = compared[OURS][1], compared[FIXED][1]
    return ours != fixed and ours.sets == fixed.sets and not ours.denoiser


def _added_weights(model: Model, method: Method) -> int:
    return max(model.sets[name].added_weights for name in model.sets_used(method.sets))


def _cost(model: Model, method: Method, plain_set: str) -> str:
    """What a method changed or added, against the network `plain_set`."""
    sets = model.sets_used(method.sets)
    biases, parts = model.sets[sets[0]].biases, []
    switched = [] if method.biases == "off" else method.layers.of(biases)
    moved = sum(
        len(values)
        if layer in switched
        else sum(sum(map(bool, edit.offsets)) for edit in method.edits if edit.layer == layer)
        for layer, values in biases.items()
    )
    if model.abilities.trainable:
        retrained = (model.sets[name].tensors for name in sets if name != plain_set)
        changed = sum(tensor.numel() for tensors in retrained for tensor in tensors.values())
        moved = changed + moved * (plain_set in sets)
    elif added := _added_weights(model, method):
        parts.append(f"{added:,} weights added")
        moved = moved or sum(map(len, biases.values()))  # its one setting was tuned as well
    elif method.sets == "bn-adapt":
        parts.append("its statistics changed")
    if method.denoiser:
        parts.append("a filter added" if method.denoiser in DENOISERS else "a network added")
    if moved:
        parts.append(f"{moved:,} number{'s' * (moved > 1)} changed")
    return "\n".join(parts) or (
        "its rule reversed" if method.reversal == "on" else "nothing changed"
    )
