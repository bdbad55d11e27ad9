"""A fixed sample in a fixed noise, under one setting whose thresholds can be edited."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch

from engine.common.arrays import Floats, Images, Ints
from engine.common.recent import Recent
from engine.measuring.readings import Readings
from engine.networks.network import with_offsets
from engine.noise.injector import Injector, seeded
from engine.pipeline import Pipeline
from engine.scenes.scene import Scene
from engine.scoring.rescoring import Rescorer
from engine.scoring.score import Score, is_right
from engine.sources.mnist import Dataset
from engine.switching.methods import method_named, offsets_of
from engine.switching.model import Model
from engine.switching.settings import choose, restore
from engine.switching.tables import BiasTable
from engine.thresholds.edits import Edits, with_set
from engine.training.light_descent import descend_lightly
from engine.training.tuning import bias_loss

TUNING_STEPS = 120


class NoisySample:
    def __init__(self, model: Model, scene: Scene, data: Dataset, practice: Dataset) -> None:
        """Accuracy is scored on `data`, and `tune` learns from `practice`."""
        self.model, self.data, self._practice, self._scene = model, data, practice, scene
        self.method = replace(scene.chosen(model), edits=())
        self.baseline = scene.baseline_name(model)
        pipeline = Pipeline(model, scene.seed, scene.sensor)
        methods = [self.method, method_named(self.baseline)]
        outcome = pipeline.run(methods, data.images, scene.noise)
        (ours, rival), measured = outcome.answers, _typical(outcome.measured)
        told = _typical(outcome.told)
        self.measured, self.told = measured.noise(0), told.noise(0)
        # Each image is scored under its own setting. The plots show one, the typical image's.
        self.settings = choose(model, self.method, told)
        self.set_name = model.set_names[self.settings.parameter_set[0]]
        self.network, self.noisy = model.sets[self.set_name], ours.given
        self.scale = float(self.settings.scale.mean())
        self._rescore = Rescorer(model, ours)
        self._responses = Recent[Floats](2)
        self.untouched_accuracy = self.accuracy(())
        self.baseline_accuracy = self._percent_right(rival.probabilities)

    def accuracy(self, edits: Edits) -> float:
        return self._percent_right(self._rescore(edits))

    def _percent_right(self, probabilities: Floats) -> float:
        return 100 * Score.of(is_right(probabilities, self.data.labels)).accuracy

    def table_biases(self, layer: str) -> Floats:
        biases: Floats = self.settings.biases[layer].mean(0, dtype=np.float64)
        return biases

    def offsets(self, edits: Edits, layer: str) -> Floats:
        return offsets_of(edits, self.set_name).get(
            layer, np.zeros_like(self.network.biases[layer])
        )

    def table(self) -> BiasTable | None:
        found = self.model.tables_of(self.set_name).find(
            self.told.kind, self.method.layers, int(np.sign(self.scale))
        )
        return found[0] if found else None

    def edited_biases(self, edits: Edits) -> dict[str, Floats]:
        return with_offsets(self.settings.biases, offsets_of(edits, self.set_name))

    def upstream(self, edits: Edits, layer: str) -> Edits:
        """The edits that can change what reaches `layer`."""
        earlier = list(self.model.layer_widths)[: list(self.model.layer_widths).index(layer)]
        return tuple(edit for edit in edits if edit.layer in earlier)

    def tune(self, edits: Edits) -> Iterator[Edits]:
        """Gradient descent on the biases at this noise. Yields the edits as they move."""
        layers = self.method.layers.of(self.model.layer_widths)
        table = {
            name: self.table_biases(name).astype(np.float32) for name in self.model.layer_widths
        }
        start = with_offsets(table, offsets_of(edits, self.set_name))
        biases = {
            name: torch.tensor(values, device=self.network.device) for name, values in start.items()
        }
        batch, rate = (128, 0.05) if self.model.abilities.quick else (4, 0.003)
        loss, moving = (
            bias_loss(self.network, biases, self.scale),
            [biases[name] for name in layers],
        )
        for _ in descend_lightly(moving, loss, self._batches(batch), TUNING_STEPS, rate):
            yield with_set(
                edits,
                self.set_name,
                {name: biases[name].numpy(force=True) - table[name] for name in layers},
            )

    def _batches(self, size: int) -> Iterator[tuple[Images, Ints]]:
        rng, inject = (
            seeded(self._scene.seed, "tune here"),
            Injector(self._scene.seed + 1, self.model.kinds),
        )
        while True:
            batch = self._practice[rng.integers(len(self._practice), size=size)]
            yield (
                restore(self.model, self.method, inject(batch.images, self._scene.noise)),
                batch.labels,
            )

    def answers(self, edits: Edits) -> Ints:
        answers: Ints = self._rescore(edits).argmax(1)
        return answers

    def responses(self, layer: str, upstream: Edits) -> Floats:
        biases, scale = self.edited_biases(upstream), self.settings.scale
        return self._responses.get(
            (layer, upstream), lambda: self.network.responses(layer, self.noisy, biases, scale)
        )

    def clean_responses(self, layer: str) -> Floats:
        return self._responses.get(
            layer, lambda: self.unswitched_responses(layer, self.data.images)
        )

    def unswitched_responses(self, layer: str, images: Images) -> Floats:
        own = {name: np.tile(bias, (len(images), 1)) for name, bias in self.network.biases.items()}
        return self.network.responses(layer, images, own, np.ones(len(images), np.float32))


def _typical(readings: Readings) -> Readings:
    """The commonest kind and anchor, and the median level: there is one threshold to show."""
    count, kind = len(readings), np.bincount(readings.kind).argmax()
    level = np.full(count, np.median(readings.level[readings.kind == kind]))
    anchor = np.full(count, np.bincount(readings.anchor + 1).argmax() - 1)
    return replace(readings, kind=np.full(count, kind), level=level, steady=level, anchor=anchor)
