"""All of a network's thresholds in one row, each with its clean mark and its tuned mark."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats, Ints
from engine.switching.methods import offsets_of
from engine.thresholds.edits import Edits, with_set

# The stops of the blend slider, from clean (0) through tuned (1).
BLENDS = tuple(step / 20 for step in range(41))


class Layer(NamedTuple):
    """One layer of neurons."""

    name: str
    # Its number in a scene.
    number: int
    title: str
    place: str
    width: int


class Neuron(NamedTuple):
    """One neuron, and where its threshold is in the board's row."""

    layer: Layer
    number: int
    slot: int

    def __str__(self) -> str:
        return f"neuron {self.number} of {self.layer.title.lower()}"


@dataclass(frozen=True, eq=False)
class Board:
    """Its arrays have a slot for each number that can switch, neuron or not. A threshold is in
    the units of the response before any reversal, so a reversed neuron fires below it."""

    set_name: str
    slots: dict[str, slice]  # by layer name
    # In the order in which a picture passes them.
    layers: list[Layer]
    # 1 where a neuron fires above its threshold, and -1 where it fires below.
    sides: Floats
    # The method's thresholds without edits.
    start: Floats
    clean: Floats
    # What those are called: not every set was trained on clean pictures.
    clean_name: str
    # None where there is no table for this noise.
    tuned: Floats | None
    # Each threshold's part in what tuning does for the network, from 0 to 1.
    matters: Floats

    @cached_property
    def in_order(self) -> Ints:
        """The slots of all neurons, layer by layer."""
        every = np.arange(len(self.start))
        return np.concatenate([every[self.slots[layer.name]] for layer in self.layers])

    @property
    def crowded(self) -> bool:
        """Whether there are so many thresholds that one alone seldom turns an answer."""
        return len(self.in_order) > 200

    def arranged(self, layer: Layer | None, by_importance: bool) -> Ints:
        """The slots of one layer's neurons or of all, in order or with what matters most first."""
        slots = self.in_order
        if layer:
            slots = np.arange(layer.width) + self.slots[layer.name].start
        return slots[np.argsort(-self.matters[slots], kind="stable")] if by_importance else slots

    def neuron(self, layer: Layer, number: int) -> Neuron:
        """A layer's neuron by its number."""
        return Neuron(layer, number, self.slots[layer.name].start + number)

    def neuron_at(self, slot: int) -> Neuron:
        """The neuron whose threshold is in this slot."""
        for layer in self.layers:
            if 0 <= (number := int(slot) - self.slots[layer.name].start) < layer.width:
                return Neuron(layer, number, int(slot))
        raise IndexError(slot)

    def chosen(self, layer_number: int, number: int | None) -> Neuron:
        """The neuron that a scene names. Where it names none that this set has, the one that
        matters most: of that layer, or of all for the first."""
        layer = next((each for each in self.layers if each.number == layer_number), None)
        if layer and number is not None and number < layer.width:
            return self.neuron(layer, number)
        return self.neuron_at(self.arranged(layer if layer_number else None, True)[0])

    def flat(self, by_layer: Mapping[str, Floats]) -> Floats:
        """Values by layer as one row, with zeros for a layer that has none."""
        row = np.zeros(len(self.start))
        for name, values in by_layer.items():
            row[self.slots[name]] = values
        return row

    def thresholds(self, edits: Edits) -> Floats:
        """Where every threshold stands with these edits."""
        return self.start - self.sides * self.flat(offsets_of(edits, self.set_name))

    def edits_for(self, edits: Edits, thresholds: Floats) -> Edits:
        """The edits that put every threshold there. Those of other sets are kept."""
        offsets = self.sides * (self.start - thresholds)
        return with_set(
            edits, self.set_name, {name: offsets[at] for name, at in self.slots.items()}
        )

    def moved(self, edits: Edits, neuron: Neuron, to: float, whole_layer: bool = False) -> Edits:
        """The edits that put one threshold there, alone or with all its layer in step."""
        thresholds = self.thresholds(edits)
        moving = self.slots[neuron.layer.name] if whole_layer else neuron.slot
        thresholds[moving] += to - thresholds[neuron.slot]
        return self.edits_for(edits, thresholds)

    @cached_property
    def span(self) -> Floats:
        """How far tuning moves each threshold from its clean mark."""
        return np.zeros_like(self.clean) if self.tuned is None else self.tuned - self.clean

    @property
    def can_blend(self) -> bool:
        """Whether there are tuned marks, and they differ from the clean ones."""
        return bool(np.abs(self.span).max() > 1e-3)

    def blended(self, edits: Edits, share: float) -> Edits:
        """The edits that put every threshold this far from clean (0) to tuned (1), or past it."""
        return self.edits_for(edits, self.clean + share * self.span)

    def blend_of(self, edits: Edits) -> tuple[float, bool]:
        """The blend that is closest to these edits, and whether they are just that blend."""
        moved = self.thresholds(edits) - self.clean
        share = float(moved @ self.span) / max(float(self.span @ self.span), 1e-12)
        return share, bool(np.abs(moved - share * self.span).max() < 1e-3)
