"""One unchanged comparison of methods on a stream. Only its noise level may move."""

from collections import deque
from dataclasses import replace
from statistics import mode

import numpy as np

from engine.common.arrays import Images, Ints
from engine.live.feeds import Frame
from engine.live.labelling import KeyedLabel
from engine.live.showcase import STRIP_LENGTH, Showcase, Tile, showcase, tile
from engine.live.status import describe_setting
from engine.live.tally import Tally
from engine.pipeline import Framing, Outcome, Pipeline
from engine.preparation.frames import Prepared
from engine.scenes.scene import Compared, Scene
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
    """Runs the methods on the same noisy images, counts their right answers, and keeps an example.

    The right answer is the label. With none, it is each method's own answer before injection.
    """

    def __init__(
        self, model: Model, scene: Scene, compared: Compared, keyed: KeyedLabel, labelled: bool
    ) -> None:
        """`labelled` is whether the source brings its own labels."""
        self.model, self._keyed, self.label = model, keyed, keyed.label
        names, methods = zip(*compared)
        self.compared, self.methods = compared, list(methods)
        self.tally = Tally(list(names), labelled or self.label != NO_LABEL)
        self._pipeline = Pipeline(model, scene.seed, scene.sensor)
        self._clean_pipeline = Pipeline(model, stills=True)
        self._frame: Frame | None = None
        self._clean_answers: Ints | None = None
        self.strip: deque[Tile] = deque(maxlen=STRIP_LENGTH)
        self.shown: Showcase | None = None
        self.frames, self.status = 0, ""

    def score_batch(self, scene: Scene, batch: Dataset, time: float, show: bool) -> None:
        """Scores labelled network inputs. With `show`, the last one becomes the example."""
        outcome = self._pipeline.run(self.methods, batch.images, scene.noise)
        targets = np.broadcast_to(batch.labels, (len(self.methods), len(batch)))
        self._count(scene, outcome, targets, time, len(batch))
        self.frames += len(batch)
        if not show:
            return
        # The strip starts full, and then gains the picture on show.
        rows = range(len(batch))[-1 if self.strip else -STRIP_LENGTH :]
        self.strip.extend(tile(self.model, outcome, row, targets[:, row]) for row in rows)
        image = batch.images[-1]
        whole = Prepared.whole(image, image)
        shown = showcase(self.model, image, whole, image, outcome, targets[:, -1])
        self.shown = replace(shown, boxes=(), label=self.model.labels[batch.labels[-1]])

    def score_frame(self, scene: Scene, frame: Frame, time: float, add_tile: bool) -> Showcase:
        """Scores the most prominent input of a frame, and gives the frame as an example."""
        self.frames += 1
        if frame is not self._frame:
            self._frame, self._clean_answers = frame, None
            self._clean = self._clean_pipeline.prepare(frame.picture, _framing(scene, frame))
        label = self._keyed.label if frame.label == NO_LABEL else frame.label
        targets = self._targets(scene, frame, label)
        picture, found, noisy, draws = self._exposed(scene, frame, self._clean)
        counted = targets[:, None].repeat(draws * (targets[0] != NO_LABEL), 1)
        if not len(found.inputs):
            self.tally.add(time, scene.level, np.zeros(0), np.zeros(counted.shape, bool), 1)
            self.status = "no digit in view"
            return Showcase(picture, frame.name, frame.taken)
        outcome = self._pipeline.answer(self.methods, noisy, scene.noise)
        self._count(scene, outcome, counted, time, 1, draws - 1)
        if add_tile:
            self.strip.append(tile(self.model, outcome, draws - 1, targets))
        clean_input = self._clean.inputs[0] if len(self._clean.inputs) else None
        shown = showcase(self.model, picture, found, clean_input, outcome, targets)
        name = "" if label == NO_LABEL else self.model.labels[label]
        return replace(shown, name=frame.name, taken=frame.taken, label=name)

    def _targets(self, scene: Scene, frame: Frame, label: int) -> Ints:
        """For each method, the answer that counts as right. NO_LABEL where nothing is scored."""
        targets, keyed = np.full(len(self.methods), label), label != frame.label
        wanted = keyed or (label == NO_LABEL and scene.adds_noise)
        # The clean answers double the work, which a large network cannot afford on every frame
        # of a camera.
        affordable = (
            self.model.abilities.quick or not frame.taken or self.frames % SCORED_EVERY == 1
        )
        if not (wanted and affordable):
            return targets
        if self._clean_answers is None:
            self._clean_answers = np.full(len(self.methods), NO_LABEL)
            if len(self._clean.inputs):
                answers = self._clean_pipeline.answer(self.methods, self._clean.inputs[:1]).answers
                self._clean_answers = np.array([each.probabilities.argmax() for each in answers])
        if not keyed:
            return self._clean_answers
        self._keyed.watch(mode(self._clean_answers.tolist()))
        return targets

    def _exposed(
        self, scene: Scene, frame: Frame, clean: Prepared
    ) -> tuple[Images, Prepared, Images, int]:
        """The frame to show, what was found in it, and the noisy inputs: first some more draws
        of the most prominent one, then each in turn. Last, how many draws that one has in all."""
        if scene.on_frame and scene.adds_noise:
            picture, found = self._pipeline.expose(
                frame.picture, _framing(scene, frame), scene.noise
            )
            return picture, found, found.inputs, 1
        draws = self.model.batch_size(DRAW_PIXELS) if scene.adds_noise else 1
        inputs = np.concatenate([clean.inputs[:1].repeat(draws - 1, 0), clean.inputs])
        return frame.picture, clean, self._pipeline.inject(inputs, scene.noise), draws

    def _count(
        self,
        scene: Scene,
        outcome: Outcome,
        targets: Ints,
        time: float,
        pictures: int,
        shown: int = -1,
    ) -> None:
        """Scores the first rows of `outcome` against `targets`, which is (method, row)."""
        scored, measured = targets.shape[1], outcome.measured
        correct = [
            is_right(each.probabilities[:scored], own)
            for each, own in zip(outcome.answers, targets, strict=True)
        ]
        levels = measured.level[: max(scored, 1)]
        self.tally.add(time, scene.level, levels, np.array(correct), pictures)
        self.status = describe_setting(
            self.model, scene, measured.noise(shown), outcome.answers[0].settings, shown
        )
