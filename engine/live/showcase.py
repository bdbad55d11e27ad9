"""The one example on show: each stage of its picture, and what each side made of it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Picture
from engine.common.boxes import Box
from engine.pipeline import Outcome
from engine.preparation.frames import Prepared
from engine.scoring.prediction import text_of
from engine.sources.folders import NO_LABEL
from engine.switching.model import Model

STRIP_LENGTH = 32


class Verdict(NamedTuple):
    text: str
    # Every class in order or, of more than ten, the top five.
    bars: list[tuple[str, float]]
    right: bool | None


class Tile(NamedTuple):
    image: Picture
    answers: tuple[str, ...]  # ours, then the baseline's
    right: tuple[bool, ...]


@dataclass(frozen=True, eq=False)
class Showcase:
    frame: Picture
    name: str = ""
    taken: float = 0.0
    boxes: tuple[tuple[Box, str], ...] = ()
    clean: Picture | None = None
    noisy: Picture | None = None
    verdicts: tuple[Verdict, ...] = ()
    # The label, or the answer on the clean frame.
    target: str = ""


def showcase(
    model: Model,
    frame: Picture,
    prepared: Prepared,
    clean: Picture | None,
    outcome: Outcome,
    target: int,
) -> Showcase:
    """The last rows of `outcome` are the frame's own inputs, in `prepared`'s order."""
    rows, labels = slice(-len(prepared.inputs), None), model.labels
    verdicts = []
    for answers in outcome.answers[:2]:
        chances = answers.probabilities[rows]
        classes = np.arange(len(labels)) if len(labels) <= 10 else np.argsort(-chances[0])[:5]
        bars = [(labels[index], float(chances[0, index])) for index in classes]
        right = None if target == NO_LABEL else bool(chances[0].argmax() == target)
        verdicts.append(Verdict(text_of(labels, prepared.lines, chances), bars, right))
    ours = outcome.answers[0]
    found = zip(prepared.boxes, ours.probabilities[rows].argmax(1)) if model.reads_digits else ()
    return Showcase(
        frame,
        boxes=tuple((box, labels[answer]) for box, answer in found),
        clean=clean,
        noisy=ours.given[rows][0],
        verdicts=tuple(verdicts),
        target="" if target == NO_LABEL else labels[target],
    )


def tile(model: Model, outcome: Outcome, row: int, target: int) -> Tile:
    answers = [int(each.probabilities[row].argmax()) for each in outcome.answers[:2]]
    names = tuple(model.labels[answer] for answer in answers)
    return Tile(outcome.noisy[row].copy(), names, tuple(answer == target for answer in answers))
