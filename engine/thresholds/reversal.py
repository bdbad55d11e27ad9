"""Rule reversal, shown both ways on the same pictures."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Picture
from engine.noise.injector import Noise
from engine.scenes.scene import Scene
from engine.scoring.score import Score
from engine.switching.methods import Method
from engine.switching.model import Model
from engine.switching.settings import choose
from engine.thresholds.board import Board, Neuron
from engine.thresholds.maps import ErrorMap, error_maps
from engine.thresholds.noisy_sample import NoisySample
from engine.thresholds.samples import Samples

_BRIGHT_PAPER = Noise("background", 0.9)
_DARK_SET = Method("dark", "interpolated")


class BothWays(NamedTuple):
    """The method without its edits: first as usual, and then reversed."""

    scores: list[Score]
    clean: Picture
    noisy: Picture
    neuron: Neuron
    # The clean picture's map comes before those two.
    maps: list[ErrorMap]

    @property
    def helps(self) -> bool:
        """Whether reversal is better beyond chance."""
        return self.scores[1].interval[0] > self.scores[0].interval[1]

    @property
    def verdict(self) -> str:
        """Whether reversal helps here, where the two scores' intervals are apart."""
        usual, flipped = self.scores
        gap = abs(flipped.right - usual.right)
        if self.helps:
            return f"In this noise, reversal helps: it gets {gap:,} more pictures right."
        if flipped.interval[1] < usual.interval[0]:
            return f"In this noise, reversal harms: it gets {gap:,} fewer pictures right."
        return "In this noise, reversal makes no clear difference."


def both_ways(sample: NoisySample, board: Board, chosen: Neuron, row: int) -> BothWays:
    """The scores with and without reversal, and the maps of a neuron of the first layer."""
    first = board.layers[0]
    neuron = chosen if chosen.layer == first else board.neuron_at(board.arranged(first, True)[0])
    methods = replace(sample.method, reversal="off"), replace(sample.method, reversal="on")
    settings = [choose(sample.model, method, sample.readings[:1]) for method in methods]
    ways = (
        ({name: rows[0] for name, rows in each.biases.items()}, float(each.scale[0]))
        for each in settings
    )
    maps, scores = error_maps(sample, neuron, row, *ways), list(map(sample.score_of, methods))
    return BothWays(scores, sample.clean[row], sample.noisy[row], neuron, maps)


def clearest_when_reversed(model: Model, scene: Scene, samples: Samples) -> int:
    """The first layer's neuron whose reversed maps come closest to its clean ones."""
    sample = NoisySample(model, with_reversal(model, scene, True), samples)
    layer = sample.network.neuron_layers[0]
    clean = sample.clean_responses(layer) > -sample.network.biases[layer][:, None, None]
    noisy = sample.responses(layer, ()) > -sample.biases[layer][:, None, None]
    places = 0, 2, 3
    wrong = [
        (where & (noisy != clean)).sum(places) / where.sum(places).clip(1) + ~where.any(places)
        for where in (clean, ~clean)
    ]
    return int(np.argmin(wrong[0] + wrong[1]))


def on_bright_paper(model: Model, scene: Scene) -> Scene | None:
    """A scene that needs reversal, and does not have it yet: a set that knows dark paper, on
    paper that is brighter than the ink. None if the model has no such set."""
    if _BRIGHT_PAPER.kind not in model.tables_of(_DARK_SET.sets).kinds:
        return None
    bright = replace(
        scene, noise=(_BRIGHT_PAPER,), sweep=False, on_frame=False, layer=0, neuron=None
    )
    return bright.with_method(model, _DARK_SET)


def with_reversal(model: Model, scene: Scene, on: bool) -> Scene:
    """The scene with its first layer's rule reversed, or not."""
    return scene.with_method(model, replace(scene.chosen(model), reversal="on" if on else "off"))
