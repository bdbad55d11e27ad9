"""An experiment's figure: accuracy against level, as means over the seeds."""

import re
from collections.abc import Sequence

import numpy as np

from engine.charts.panels import ACCURACY, Chart, Curve, Lines
from engine.charts.recipe import Recipe, options
from engine.experiments.commands import evaluate_words
from engine.experiments.running import Outcome
from engine.scoring.score import Score
from engine.switching.methods import PRESETS, Method, colour_of, plain_name

# For a method whose own colour is taken, as by its unedited twin. They are from Tol's muted set.
_SPARE_COLOURS = ("#332288", "#882255", "#117733", "#DDCC77", "#88CCEE", "#000000")
_MOST_SEEDS_LISTED = 8


def experiment_chart(outcome: Outcome, file_name: str, levels: Sequence[float] = ()) -> Chart:
    """The figure, whose recipe writes to `file_name`. Its axis has room for `levels` to come."""
    experiment = outcome.experiment
    order, seeds = np.argsort(experiment.levels), len(experiment.seeds)
    x = np.array(experiment.levels)[order]
    curves: list[Curve] = []
    for method, name, scores in zip(experiment.methods, experiment.names, outcome.scores):
        y, low, high = 100 * np.array([(each.accuracy, *each.interval) for each in scores])[order].T
        free = (colour_of(method.name), *_SPARE_COLOURS)
        colour = next((one for one in free if all(one != each.colour for each in curves)), free[0])
        curves.append(Curve(name, colour, x, y, low, high, "line" if len(x) > 1 else "points"))
    first, last = min([*x, *levels]), max([*x, *levels])
    margin = 0.03 * (last - first) or 0.05
    lowest = 100 * min(score.interval[0] for scores in outcome.scores for score in scores)
    floor = 10 * (lowest // 10) if lowest < 90 else lowest // 1
    panel = Lines(
        experiment.title,
        f"{experiment.kind.capitalize()} level",
        ACCURACY,
        curves,
        x_range=(first - margin, last + margin),
        y_range=(floor, 100 + 0.025 * (100 - floor)),
    )
    words = (*evaluate_words(experiment), *options(figure=file_name))
    return Chart(
        [panel],
        " ".join([summary(outcome), *outcome.caveats]),
        findings=[_finding(outcome)],
        labels={
            name: method_label(method, name, outcome.frozen)
            for method, name in zip(experiment.methods, experiment.names)
        },
        interval=f"95% interval of the mean over {seeds} seeds" if seeds > 1 else "95% interval",
        recipe=Recipe(words, outcome.fingerprint, outcome.version),
    )


def method_label(method: Method, name: str, frozen: bool) -> str:
    """A method's plain name, with its code name `name` beside it."""
    preset = method.name.removesuffix(" (edited)")
    if preset not in PRESETS:
        return name.capitalize()
    return f"{plain_name(preset, frozen)} ({name.replace(' (edited)', ', edited')})"


def summary(outcome: Outcome) -> str:
    """What the scores were measured on, and how, in a sentence or two."""
    experiment, scores = outcome.experiment, outcome.scores[0]
    seeds = experiment.seeds
    drawn = f"seed{'s' * (len(seeds) > 1)} {', '.join(map(str, seeds))}"
    if len(seeds) > _MOST_SEEDS_LISTED:
        drawn = f"{len(seeds)} seeds"
    return (
        f"{scores[0].images:,} images ({outcome.data_name}), against their labels; "
        f"{experiment.sensor or 'level measured'}; {drawn}.{_not_found(scores)}"
    )


def file_name_for(title: str) -> str:
    """A file's name that recalls the title."""
    return "-".join(re.findall(r"\w+", title.lower()))[:40].strip("-") or "experiment"


def _not_found(scores: Sequence[Score]) -> str:
    least, most = min(each.not_found for each in scores), max(each.not_found for each in scores)
    count = f"{most:,}" if least == most else f"{least:,} to {most:,}"
    return f" No digit was found in {count} of them, which count as wrong." * bool(most)


def _finding(outcome: Outcome) -> str:
    levels = outcome.experiment.levels
    at = levels.index(max(levels))
    scores = (
        f"{name} {row[at].accuracy:.1%} ({row[at].interval[0]:.1%} to {row[at].interval[1]:.1%})"
        for name, row in zip(outcome.experiment.names, outcome.scores)
    )
    return f"Accuracy at level {levels[at]:g}: {', '.join(scores)}."
