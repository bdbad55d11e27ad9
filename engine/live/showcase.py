"""The one example on show: each stage of its picture, and what each method made of it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Ints, Picture
from engine.common.boxes import Box
from engine.live.threshold_shifts import LayerSetting, layer_setting
from engine.noise.injector import Noise
from engine.pipeline import Outcome
from engine.preparation.frames import Prepared
from engine.scoring.prediction import text_of
from engine.sources.folders import NO_LABEL
from engine.switching.model import Model

STRIP_LENGTH = 56
_VERDICTS = 3


class Verdict(NamedTuple):
    """One method's answer on the example."""

    text: str
    # Every class in order or, of more than ten, the top five.
    bars: list[tuple[str, float]]
    # None where there is nothing to measure it against.
    right: bool | None


class Tile(NamedTuple):
    """A recent noisy input, with our answer and then the baseline's."""

    image: Picture
    answers: tuple[str, ...]
    wrong: tuple[bool, ...]


@dataclass(frozen=True, eq=False)
class Showcase:
    """A frame and, if an input was found in it, all that followed."""

    frame: Picture
    name: str = ""
    taken: float = 0.0
    boxes: tuple[tuple[Box, str], ...] = ()
    clean: Picture | None = None
    noisy: Picture | None = None
    verdicts: tuple[Verdict, ...] = ()
    label: str = ""
    # The noise that the methods went by, and the thresholds that ours chose for it.
    reading: Noise | None = None
    setting: LayerSetting | None = None


def showcase(
    model: Model,
    frame: Picture,
    prepared: Prepared,
    clean: Picture | None,
    outcome: Outcome,
    targets: Ints,
) -> Showcase:
    """The example for a frame whose inputs are the last rows of `outcome`, in `prepared`'s order.
    `targets` has each method's right answer."""
    first, labels = -len(prepared.inputs), model.labels
    verdicts = []
    for answers, target in zip(outcome.answers[:_VERDICTS], targets):
        chances = answers.probabilities[first:]
        classes = np.arange(len(labels)) if len(labels) <= 10 else np.argsort(-chances[0])[:5]
        bars = [(labels[index], float(chances[0, index])) for index in classes]
        right = None if target == NO_LABEL else bool(chances[0].argmax() == target)
        verdicts.append(Verdict(text_of(labels, prepared.lines, chances), bars, right))
    ours = outcome.answers[0]
    found = zip(prepared.boxes, ours.probabilities[first:].argmax(1)) if model.reads_digits else ()
    return Showcase(
        frame,
        boxes=tuple((box, labels[answer]) for box, answer in found),
        clean=clean,
        noisy=outcome.noisy[first],
        verdicts=tuple(verdicts),
        reading=outcome.told.noise(first),
        setting=layer_setting(model, ours.settings, first),
    )


def tile(model: Model, outcome: Outcome, row: int, targets: Ints) -> Tile:
    """The tile for one row of `outcome`. `targets` has each method's right answer."""
    answers = [int(each.probabilities[row].argmax()) for each in outcome.answers[:2]]
    return Tile(
        outcome.noisy[row].copy(),
        tuple(model.labels[answer] for answer in answers),
        tuple(target not in (answer, NO_LABEL) for answer, target in zip(answers, targets)),
    )
