"""The accuracy of methods on labelled images."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Ints
from engine.common.progress import SILENT, Progress
from engine.measuring.readings import Sensor
from engine.noise.injector import Noise
from engine.pipeline import Framing
from engine.scoring.examples import Examples, LabelledFiles
from engine.scoring.score import Score
from engine.scoring.scorer import Scorer, Trial
from engine.sources.mnist import Dataset
from engine.switching.methods import Method
from engine.switching.model import Model

# Few, so that the progress bar moves.
_PIXELS_AT_ONCE = 1_500_000


class Result(NamedTuple):
    """One method's score in one noise."""

    method: str
    noise: tuple[Noise, ...]
    score: Score


def evaluate(
    model: Model,
    data: Dataset | LabelledFiles,
    methods: Sequence[Method],
    stacks: Sequence[tuple[Noise, ...]],
    seed: int = 0,
    sensor: Sensor | None = None,
    framing: Framing = Framing(),  # noqa: B008
    progress: Progress = SILENT,
) -> list[Result]:
    """Each method's score in each of `stacks`. Every noise is a stream of its own."""
    check_methods_and_noise(model, methods, stacks, framing)
    trials = [Trial(stack, sensor) for stack in stacks]
    examples = Examples(model, data, framing, progress)
    (scores,) = scores_so_far(model, examples, methods, trials, [seed], len(trials), progress)
    return [
        Result(method.name, trial.noise, score)
        for method, row in zip(methods, scores, strict=True)
        for trial, score in zip(trials, row, strict=True)
    ]


def check_methods_and_noise(
    model: Model, methods: Sequence[Method], stacks: Sequence[tuple[Noise, ...]], framing: Framing
) -> None:
    """Raises UserError if the model cannot be scored in this way."""
    for method in methods:
        model.check(method)
    for stack in stacks:
        model.check_noise(stack, framing.on_frame)


def missing_tables(model: Model, methods: Sequence[Method], trials: Sequence[Trial]) -> list[str]:
    """A sentence for each table that a method should switch by in these trials, and lacks."""
    noises = [noise for trial in trials for noise in trial.noise]
    lacking = (model.lacks_table(method, noise) for method in methods for noise in noises)
    return list(dict.fromkeys(filter(None, lacking)))


def scores_so_far(
    model: Model,
    examples: Examples,
    methods: Sequence[Method],
    trials: Sequence[Trial],
    seeds: Sequence[int],
    trials_at_once: int,
    progress: Progress = SILENT,
) -> Iterator[list[list[Score]]]:
    """Scores by method and trial, as they grow: in the first seed by `trials_at_once` trials at
    a time, and from then on by a whole seed. The last is the mean over all seeds."""
    for message in missing_tables(model, methods, trials):
        progress.warn(message)
    progress.begin("Evaluating", len(examples) * len(trials) * len(seeds))
    times_right: dict[tuple[int, int], Ints] = {}
    not_found = np.zeros(len(trials))
    for draws, seed in enumerate(seeds, 1):
        scorer = Scorer(model, examples, seed, pulse=partial(progress.advance, 0))
        step = trials_at_once if draws == 1 else len(trials)
        for start in range(0, len(trials), step):
            some = trials[start : start + step]
            for images in scorer.steps(methods, some, pixels=_PIXELS_AT_ONCE):
                progress.advance(images * len(some))
            not_found[start : start + step] += [scorer.not_found[trial] for trial in some]
            for row, curve in enumerate(scorer.curves(methods, some).astype(np.int16)):
                for at, right in enumerate(curve, start):
                    times_right[row, at] = times_right.get((row, at), 0) + right
            yield [
                [
                    Score.over_draws(times_right[row, at], draws, round(not_found[at] / draws))
                    for at in range(start + len(some))
                ]
                for row in range(len(methods))
            ]
    if examples.unreadable:
        progress.warn(f"{len(examples.unreadable)} file(s) could not be read, and are left out.")
