"""The accuracy of methods on labelled images."""

from collections.abc import Sequence
from typing import NamedTuple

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
    for method in methods:
        model.check(method)
    for stack in stacks:
        model.check_noise(stack, framing.on_frame)
    lacking = (
        model.lacks_table(each, noise) for each in methods for stack in stacks for noise in stack
    )
    for message in dict.fromkeys(filter(None, lacking)):
        progress.warn(message)
    examples = Examples(model, data, framing, progress)
    scorer, trials = Scorer(model, examples, seed), [Trial(stack, sensor) for stack in stacks]
    progress.begin("Evaluating", len(examples))
    for images in scorer.steps(methods, trials, pixels=_PIXELS_AT_ONCE):
        progress.advance(images)
    if examples.unreadable:
        progress.warn(f"{len(examples.unreadable)} file(s) could not be read, and are left out.")
    return [
        Result(method.name, trial.noise, scorer.score(method, trial))
        for method in methods
        for trial in trials
    ]
