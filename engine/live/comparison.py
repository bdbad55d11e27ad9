"""One unchanged comparison of methods on a stream. Only its noise level may move."""

from collections import deque
from dataclasses import replace

import numpy as np

from engine.common.arrays import Images, Ints
from engine.live.feeds import Frame
from engine.live.labelling import KeyedLabel
from engine.live.showcase import STRIP_LENGTH, Showcase, Tile, showcase, tile
from engine.live.status import describe_setting
from engine.live.tally import Tally
from engine.pipeline import Framing, Outcome, Pipeline
from engine.preparation.frames import Prepared
from engine.scenes.scene import Scene
from engine.scoring.score import is_right
from engine.sources.folders import NO_LABEL
from engine.sources.mnist import Dataset
from engine.switching.model import Model

# A frame's most prominent input gets fresh noise until it has filled this many pixels.
DRAW_PIXELS = 8 * 28 * 28
SCORED_EVERY = 4


def _framing(scene: Scene, frame: Frame) -> Framing:
    return replace(scene.framing, live=frame.taken > 0)


class Comparison:
    def __init__(self, model: Model, scene: Scene, keyed: KeyedLabel) -> None:
        self.model, self._keyed, self.label = model, keyed, keyed.label
        names, methods = zip(*scene.compared(model))
        self.methods, self.tally = list(methods), Tally(list(names))
        self._pipeline = Pipeline(model, scene.seed, scene.sensor)
        self._clean_pipeline = Pipeline(model, stills=True)
        self._prepared: tuple[Frame, Prepared, int] | None = None
        self.strip: deque[Tile] = deque(maxlen=STRIP_LENGTH)
        self.shown: Showcase | None = None
        self.frames, self.status = 0, ""

    def score_batch(self, scene: Scene, batch: Dataset, time: float, show: bool) -> None:
        outcome = self._pipeline.run(self.methods, batch.images, scene.noise)
        self._count(scene, outcome, batch.labels, time)
        self.frames += len(batch)
        if not show:
            return
        # The strip starts full, and then gains the picture on show.
        rows = range(len(batch))[-1 if self.strip else -STRIP_LENGTH :]
        self.strip.extend(tile(self.model, outcome, row, batch.labels[row]) for row in rows)
        image = batch.images[-1]
        shown = showcase(
            self.model, image, Prepared.whole(image, image), image, outcome, batch.labels[-1]
        )
        self.shown = replace(shown, boxes=())

    def score_frame(self, scene: Scene, frame: Frame, time: float, add_tile: bool) -> Showcase:
        self.frames += 1
        clean, clean_answer = self._clean(scene, frame)
        target = frame.label
        if target == NO_LABEL:
            target = clean_answer
            if self._keyed.label != NO_LABEL:
                same = self._keyed.still_shown(clean_answer) and clean_answer != NO_LABEL
                target = self._keyed.label if same else NO_LABEL

        picture, found, noisy, draws = self._exposed(scene, frame, clean)
        if not len(found.inputs):
            if target != NO_LABEL:  # there is a digit, and nobody got to see it
                missed = np.zeros((len(self.methods), draws), bool)
                self.tally.add(time, scene.level, np.full(draws, np.nan), missed)
            self.status = "no digit in view"
            return Showcase(picture, frame.name, frame.taken)
        outcome = self._pipeline.answer(self.methods, noisy, scene.noise)
        counted = target != NO_LABEL and self._is_scored(frame)
        self._count(scene, outcome, np.full(draws * counted, target), time, draws - 1)
        if add_tile and target != NO_LABEL:
            self.strip.append(tile(self.model, outcome, draws - 1, target))
        clean_input = clean.inputs[0] if len(clean.inputs) else None
        shown = showcase(self.model, picture, found, clean_input, outcome, target)
        return replace(shown, name=frame.name, taken=frame.taken)

    def _clean(self, scene: Scene, frame: Frame) -> tuple[Prepared, int]:
        """The frame's clean inputs, and its label or else our answer to them."""
        if self._prepared is None or self._prepared[0] is not frame:
            prepared = self._clean_pipeline.prepare(frame.picture, _framing(scene, frame))
            answer = frame.label
            if self._prepared and not self._is_scored(frame):
                answer = self._prepared[2]
            elif answer == NO_LABEL and len(prepared.inputs):
                ours = self._clean_pipeline.answer(self.methods[:1], prepared.inputs[:1]).answers[0]
                answer = int(ours.probabilities.argmax())
            self._prepared = frame, prepared, answer
        return self._prepared[1:]

    def _is_scored(self, frame: Frame) -> bool:
        """The clean answer is a third pass, which a large network cannot afford on every frame
        of a camera. The frames between are shown, and not counted."""
        return self.model.abilities.quick or not frame.taken or self.frames % SCORED_EVERY == 1

    def _exposed(
        self, scene: Scene, frame: Frame, clean: Prepared
    ) -> tuple[Images, Prepared, Images, int]:
        """The frame to show, what was found in it, and the noisy inputs: first some more draws
        of the most prominent one, then each in turn. Last, how many draws that one has in all."""
        has_noise = any(noise.changes_pixels for noise in scene.noise)
        if scene.on_frame and has_noise:
            picture, found = self._pipeline.expose(
                frame.picture, _framing(scene, frame), scene.noise
            )
            return picture, found, found.inputs, 1
        draws = self.model.batch_size(DRAW_PIXELS)
        inputs = np.concatenate([clean.inputs[:1].repeat(draws - 1, 0), clean.inputs])
        return frame.picture, clean, self._pipeline.inject(inputs, scene.noise), draws

    def _count(
        self, scene: Scene, outcome: Outcome, targets: Ints, time: float, shown: int = -1
    ) -> None:
        rows, measured = slice(len(targets)), outcome.measured
        if len(targets):
            correct = np.array(
                [is_right(each.probabilities[rows], targets) for each in outcome.answers]
            )
            self.tally.add(time, scene.level, measured.level[rows], correct)
        self.status = describe_setting(
            self.model, scene, measured.noise(shown), outcome.answers[0].settings, shown
        )
