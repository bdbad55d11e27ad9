"""A fixed sample in a fixed noise, under one setting whose thresholds can be edited."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from engine.common.arrays import Flags, Floats, Images
from engine.common.recent import Recent
from engine.measuring.readings import Readings
from engine.networks.network import with_offsets
from engine.noise.injector import Injector, Noise
from engine.pipeline import Pipeline
from engine.scenes.scene import Scene
from engine.scoring.rescoring import Rescorer
from engine.scoring.score import Score, is_right
from engine.switching.methods import Method, method_named, offsets_of
from engine.switching.model import Model
from engine.switching.settings import choose
from engine.thresholds.edits import Edits
from engine.thresholds.samples import Samples, with_truth

# A neuron's histogram counts every place of this many pictures, which is smooth enough.
COUNTED = 300


class NoisySample:
    """The scene's method on the scored pictures. Each is answered under its own setting, as in
    `evaluate`; the plots show one setting, the typical picture's."""

    def __init__(self, model: Model, scene: Scene, samples: Samples) -> None:
        self.model, self.scene, self.samples = model, scene, samples
        self.method = replace(scene.chosen(model), edits=())
        self.data = with_truth(model, self.method, samples.scored)
        pipeline = Pipeline(model, scene.seed, scene.sensor)
        outcome = pipeline.run([self.method], self.data.images, scene.noise)
        self.unedited, self.readings = outcome.answers[0], _typical(outcome.told)
        self.measured = _typical(outcome.measured).noise(0)
        self.settings = choose(model, self.method, self.readings)
        self.set_name = model.set_names[self.settings.parameter_set[0]]
        self.network, self.noisy = model.sets[self.set_name], self.unedited.given
        self.scale = float(self.settings.scale.mean())
        self.biases: dict[str, Floats] = {
            name: rows.mean(0, dtype=np.float64) for name, rows in self.settings.biases.items()
        }
        self._rescore = Rescorer(model, self.unedited)
        self._shown, self._responses = Recent[Floats](2), Recent[Floats](3)
        self._prepared: dict[Edits, Floats] = {}
        self._scores, self._blank = Recent[Score](8), Recent[Flags](4)

    def probabilities(self, edits: Edits) -> Floats:
        """Each picture's class probabilities. The newest are kept, whatever is scored meanwhile."""
        if edits in self._prepared:
            return self._prepared[edits]
        return self._shown.get(edits, lambda: self._rescore(edits))

    def prepare(self, edits: Edits) -> bool:
        """Works out the probabilities under these edits ahead of need. False if they are ready."""
        missing = edits not in self._prepared
        if missing:
            self._prepared[edits] = self._rescore(edits)
        return missing

    def score(self, edits: Edits) -> Score:
        """The method's score with these edits."""
        return Score.of(is_right(self._rescore(edits), self.data.labels))

    def score_of(self, method: Method) -> Score:
        """Another method's score on the very same noisy pictures."""

        def run() -> Score:
            data, scene = with_truth(self.model, method, self.samples.scored), self.scene
            pipeline = Pipeline(self.model, scene.seed, scene.sensor)
            answers = pipeline.run([method], data.images, scene.noise).answers[0]
            return Score.of(is_right(answers.probabilities, data.labels))

        return self._scores.get(method, run)

    @property
    def baseline_score(self) -> Score:
        """The score of the scene's baseline."""
        return self.score_of(method_named(self.scene.baseline_name(self.model)))

    @cached_property
    def clean(self) -> Images:
        """The pictures as the set expects them: on its own background, where the noise is one."""
        images, noise = self.data.images, self.scene.noise[0]
        if not noise.needs_foreground:
            return images
        inject = Injector(0, self.model.kinds)
        choices = [images, *(inject(images, [Noise(noise.kind, grey)]) for grey in (0, 0.5, 1))]
        labels = self.data.labels[:100]
        return max(
            choices, key=lambda each: is_right(self.network.probabilities(each[:100]), labels).sum()
        )

    def edited_biases(self, edits: Edits) -> dict[str, Floats]:
        """By layer, the typical picture's biases with these edits."""
        return with_offsets(self.biases, offsets_of(edits, self.set_name))

    def upstream(self, edits: Edits, layer: str) -> Edits:
        """The edits that can change what reaches `layer`."""
        layers = self.network.neuron_layers
        later = layers[layers.index(layer) :]
        return tuple(edit for edit in edits if edit.layer not in later)

    def responses(self, layer: str, edits: Edits) -> Floats:
        """A layer's responses to the first noisy pictures, as (picture, neuron, height, width)."""
        upstream = self.upstream(edits, layer)
        return self._responses.get(
            (layer, upstream),
            lambda: self._respond(
                layer, self.noisy[:COUNTED], self.edited_biases(upstream), self.scale
            ),
        )

    def clean_responses(self, layer: str) -> Floats:
        """The same without noise, under the set's own biases."""
        return self._responses.get(
            layer, lambda: self._respond(layer, self.clean[:COUNTED], self.network.biases, 1)
        )

    def margins(
        self, layer: str, image: Images, biases: Mapping[str, Floats], scale: float
    ) -> Floats:
        """How far past its threshold each neuron is at each place of one picture."""
        return self._respond(layer, image[None], biases, scale)[0] + biases[layer][:, None, None]

    def fires_on_blank(self, layer: str) -> Flags:
        """For each neuron, whether it fires on bare paper, so that a stroke is what silences it."""

        def find() -> Flags:
            blank = np.full_like(self.clean[0], np.median(self.clean[0]))
            fires = self.margins(layer, blank, self.network.biases, 1)[:, 0, 0] > 0
            return fires & self.model.reads_digits

        return self._blank.get(layer, find)

    def _respond(
        self, layer: str, images: Images, biases: Mapping[str, Floats], scale: float
    ) -> Floats:
        rows = {name: np.tile(values, (len(images), 1)) for name, values in biases.items()}
        return self.network.responses(layer, images, rows, np.full(len(images), scale, np.float32))


def _typical(readings: Readings) -> Readings:
    """The commonest kind and anchor, and the median level: there is one threshold to show."""
    count, kind = len(readings), np.bincount(readings.kind).argmax()
    level = np.full(count, np.median(readings.level[readings.kind == kind]))
    anchor = np.full(count, np.bincount(readings.anchor + 1).argmax() - 1)
    return replace(readings, kind=np.full(count, kind), level=level, steady=level, anchor=anchor)
