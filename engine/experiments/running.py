"""Runs an experiment, and says beforehand how long that will take."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from time import perf_counter
from typing import NamedTuple

import torch

from engine.common.progress import SILENT, Progress
from engine.common.version import program_version
from engine.experiments.experiment import Experiment
from engine.scoring.evaluation import missing_tables, scores_so_far
from engine.scoring.examples import Examples, LabelledFiles
from engine.scoring.labelled_data import open_examples
from engine.scoring.score import Score
from engine.scoring.scorer import PIXELS_AT_ONCE, Scorer
from engine.storage.loading import model_fingerprint
from engine.switching.model import Model

# The window asks before it starts anything longer.
LONG_SECONDS = 600
# A trial run grows until it takes this long, so that fixed costs count for little.
_TRIAL_SECONDS = 0.15


@dataclass(frozen=True)
class Outcome:
    """An experiment's scores. Of one that was cut short, it holds the part that is whole."""

    experiment: Experiment
    # By method, and then by level.
    scores: tuple[tuple[Score, ...], ...]
    data_name: str
    # The model's weights were not ours to train, which changes the methods' plain names.
    frozen: bool = False
    # What a reader must know, such as a table that a method lacks.
    caveats: tuple[str, ...] = ()
    fingerprint: str = ""
    version: str = ""


class Forecast(NamedTuple):
    """What an experiment will take, and what its data turned out to be."""

    seconds: float
    images: int
    # Sentences on the data that was found, and on anything that is missing or left out.
    remarks: list[str]


def open_data(model: Model, experiment: Experiment, progress: Progress = SILENT) -> Examples:
    """Checks the experiment, and finds its images."""
    experiment.check(model)
    return open_examples(model, experiment.data, experiment.limit, experiment.framing, progress)


def outcomes(
    model: Model,
    experiment: Experiment,
    examples: Examples,
    progress: Progress = SILENT,
    gradually: bool = False,
) -> Iterator[Outcome]:
    """The outcome after each seed and, `gradually`, after each few levels of the first."""
    methods, trials, seeds = experiment.methods, experiment.trials, experiment.seeds
    at_once = _levels_at_once(model) if gradually else len(trials)
    caveats = tuple(missing_tables(model, methods, trials))
    frozen, fingerprint = not model.abilities.trainable, model_fingerprint(model.location)
    for scores in scores_so_far(model, examples, methods, trials, seeds, at_once, progress):
        levels, draws = experiment.levels[: len(scores[0])], scores[0][0].draws
        unread = len(examples.unreadable)
        yield Outcome(
            replace(experiment, levels=levels, seeds=seeds[:draws]),
            tuple(map(tuple, scores)),
            examples.name,
            frozen,
            caveats + (f"{unread:,} unreadable file(s) are left out.",) * bool(unread),
            fingerprint,
            program_version(),
        )


def forecast(
    model: Model, experiment: Experiment, examples: Examples, progress: Progress = SILENT
) -> Forecast:
    """Times a few images at the highest level, and scales that to a gradual run of the whole."""
    count, trials = 1, experiment.trials
    heaviest = max(trials, key=lambda trial: trial.noise[0].level)
    # An unreadable file or two must not be all that is tried.
    least = min(len(examples), 3 if isinstance(examples.data, LabelledFiles) else 1)
    while True:
        few, started = examples.first(max(count, least)), perf_counter()
        for _ in few.batches(PIXELS_AT_ONCE):
            progress.advance(0)
        read = perf_counter()
        scorer = Scorer(model, few, pulse=partial(progress.advance, 0))
        scorer.curves(experiment.methods, [heaviest])
        reading, scoring = read - started, perf_counter() - read
        # The first round pays for warming up, so it never counts.
        if count > 1 and (reading + scoring > _TRIAL_SECONDS or count >= len(examples)):
            break
        count *= 4
    seeds = len(experiment.seeds)
    passes = math.ceil(len(trials) / _levels_at_once(model)) + seeds - 1
    each_image = reading * (1 if examples.stays_in_memory else passes)
    each_image += scoring * len(trials) * seeds
    remarks = [
        examples.description,
        *examples.left_out,
        *missing_tables(model, experiment.methods, trials),
    ]
    seconds = each_image / len(few) * len(examples)
    return Forecast(seconds, len(examples), list(filter(None, remarks)))


def roughly(seconds: float) -> str:
    """A duration in words, no more exact than a forecast is."""
    if seconds < 8:
        return "a few seconds"
    if seconds < 90:
        return f"about {10 * round(seconds / 10)} seconds"
    if seconds < 5400:
        return f"about {round(seconds / 60)} minutes"
    return f"about {round(seconds / 3600):,} hours"


def _levels_at_once(model: Model) -> int:
    """Enough to give every thread a stream."""
    return torch.get_num_threads() if model.abilities.quick else 1
