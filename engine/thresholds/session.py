"""Keeps the Thresholds tab up to date, redoing only what a change touches."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.charts.panels import confusion
from engine.common.progress import Wait
from engine.live.session import Session
from engine.live.status import describe_setting
from engine.live.sweep import Sweep
from engine.scenes.scene import Scene
from engine.thresholds import panels
from engine.thresholds.edits import Edits, with_set
from engine.thresholds.maps import feature_maps
from engine.thresholds.noisy_sample import NoisySample
from engine.thresholds.samples import samples_for
from engine.thresholds.snapshot import Focus, ThresholdsSnapshot

PICTURE_SECONDS = 1.2
MAX_CELL_IMAGES = 40


class ThresholdsSession:
    def __init__(self, session: Session) -> None:
        self._session, self._model = session, session.model
        self._sample: tuple[object, NoisySample] | None = None
        self._hypotheses: tuple[object, panels.Hypotheses] | None = None
        self._curve: tuple[object, dict[float, float]] = (None, {})
        self._example = self._steps = 0

    def stream(
        self, scene: Scene, focus: Focus, moving: bool, steps: int = 0
    ) -> Iterator[ThresholdsSnapshot | Wait]:
        """The view at once, then with its accuracy curve, then, if `moving`, digit after digit.
        `steps` counts the user's presses of Step."""
        scene = replace(scene, neuron=scene.neuron or 0)
        sweep = Sweep(self._model, scene)
        self._example, self._steps = self._example + (steps > self._steps), steps
        while True:
            sample = self._sample_for(scene)
            yield self._view(sample, scene, focus)
            if not (moving and scene.sweep):
                yield from self._fill_curve(sample, scene, focus)
            if not moving or (focus.frozen is not None and not scene.sweep):
                return
            yield Wait(PICTURE_SECONDS / (3 if scene.sweep else 1))
            if scene.sweep:
                scene = scene.at_level(sweep.advance())
            self._example += not scene.sweep or sweep.steps % 3 == 0

    def tune(self, scene: Scene, focus: Focus) -> Iterator[ThresholdsSnapshot]:
        scene = replace(scene, neuron=scene.neuron or 0)
        sample = self._sample_for(scene)
        edits = scene.chosen(self._model).edits
        for step, edits in enumerate(sample.tune(edits)):  # noqa: B020
            if step % 4 == 0:
                yield self._view(sample, scene.with_edits(self._model, edits), focus)
        yield self._view(sample, scene.with_edits(self._model, edits), focus)

    def _sample_for(self, scene: Scene) -> NoisySample:
        model = self._model
        source = (
            None if model.samples else (scene.source, scene.framing, scene.strokes, scene.pasted)
        )
        key = (
            source,
            scene.noise,
            scene.seed,
            scene.sensor,
            scene.baseline,
            replace(scene.chosen(model), edits=()),
        )
        if self._sample is None or self._sample[0] != key:
            self._sample = self._hypotheses = (
                None  # frees the old sample before the new one is made
            )
            self._sample = key, NoisySample(model, scene, *samples_for(self._session, scene))
        return self._sample[1]

    def _neuron(
        self, sample: NoisySample, scene: Scene
    ) -> tuple[str, Edits, panels.Hypotheses, dict[float, float]]:
        layer, edits = list(self._model.layer_widths)[scene.layer], scene.chosen(self._model).edits
        key = self._sample and self._sample[0], layer, scene.neuron, sample.upstream(edits, layer)
        if self._hypotheses is None or self._hypotheses[0] != key:
            self._hypotheses = key, panels.hypotheses(sample, layer, scene.neuron, edits)
        # The curve holds while only this neuron's threshold moves.
        others = key, self._moved(sample, edits, layer, scene.neuron, 0)
        if self._curve[0] != others:
            self._curve = others, {}
        return layer, edits, self._hypotheses[1], self._curve[1]

    @staticmethod
    def _moved(sample: NoisySample, edits: Edits, layer: str, neuron: int, offset: float) -> Edits:
        offsets = sample.offsets(edits, layer)
        offsets[neuron] = offset
        return with_set(edits, sample.set_name, {layer: offsets})

    def _fill_curve(
        self, sample: NoisySample, scene: Scene, focus: Focus
    ) -> Iterator[ThresholdsSnapshot | Wait]:
        layer, edits, found, tried = self._neuron(sample, scene)
        wanted = [
            at
            for at in found.edges[:: 3 if self._model.abilities.quick else 10].tolist()
            if at not in tried
        ]
        for threshold in wanted:
            offset = -threshold - sample.table_biases(layer)[scene.neuron]
            tried[threshold] = sample.accuracy(
                self._moved(sample, edits, layer, scene.neuron, offset)
            )
            yield Wait(0)
        if wanted:
            yield self._view(sample, scene, focus)

    def _view(self, sample: NoisySample, scene: Scene, focus: Focus) -> ThresholdsSnapshot:
        layer, edits, found, tried = self._neuron(sample, scene)
        labels, truth, answers = self._model.labels, sample.data.labels, sample.answers(edits)
        table_biases, offsets = sample.table_biases(layer), sample.offsets(edits, layer)
        threshold, accuracy = (
            -float(table_biases[scene.neuron] + offsets[scene.neuron]),
            sample.accuracy(edits),
        )
        example = (self._example if focus.frozen is None else focus.frozen) % len(truth)
        classes = panels.shown_classes(sample, answers)
        in_cell, cell_title = (
            answers != truth,
            "mistakes; click a confusion cell for its own",
        )
        if cell := focus.cell if focus.cell and max(focus.cell) < len(classes) else None:
            true, given = classes[list(cell)]
            in_cell, cell_title = (
                (truth == true) & (answers == given),
                f"of {labels[true]} read as {labels[given]}",
            )
        rows = np.flatnonzero(in_cell)[:MAX_CELL_IMAGES]
        described = (
            "validation images"
            if self._model.samples
            else "views of the source, against the clean answers"
        )
        return ThresholdsSnapshot(
            level=scene.level,
            edits=edits,
            set_name=sample.set_name,
            layer=layer,
            neuron=scene.neuron,
            table_biases=table_biases,
            accuracy=accuracy,
            untouched_accuracy=sample.untouched_accuracy,
            baseline=sample.baseline,
            baseline_accuracy=sample.baseline_accuracy,
            sample_name=f"{len(truth):,} {described}",
            status=describe_setting(self._model, scene, sample.measured, sample.settings, 0),
            histogram=panels.histogram(found, threshold, scene.neuron),
            roc=panels.roc(found, threshold),
            curve=panels.accuracy_plot(sample, found, tried, threshold, accuracy),
            table=panels.table_picture(sample, layer),
            confusion=confusion([labels[index] for index in classes], classes, truth, answers),
            maps=feature_maps(sample, layer, edits, example),
            example=example,
            example_images=np.stack([sample.data.images[example], sample.noisy[example]]),
            example_caption=f"{labels[truth[example]]} read as {labels[answers[example]]}",
            cell=cell,
            cell_title=f"{in_cell.sum():,} {cell_title}",
            cell_rows=rows.tolist(),
            cell_images=sample.noisy[rows],
        )
