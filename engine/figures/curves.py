"""Accuracy against level, the shape that most figures share."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from engine.charts.panels import ACCURACY, Band, Chart, Curve, Lines, Panel, accuracy_range
from engine.common.arrays import Flags, Floats
from engine.common.errors import MissingPart
from engine.common.statistics import lead, positive_ranges, wilson
from engine.noise.injector import Noise
from engine.scoring.scorer import Scorer, Trial
from engine.switching.methods import colour_of, method_named

# By name, which images were right: (level, image).
Results = Mapping[str, Flags]


def sweep(scorer: Scorer, kind: str, levels: Sequence[float] | None = None) -> list[Trial]:
    """A trial for each of a kind's levels."""
    return [
        Trial((Noise(kind, level),), scorer.sensor) for level in levels or scorer.model.levels(kind)
    ]


def presets(scorer: Scorer, kind: str, *names: str) -> dict[str, Flags]:
    """Those of the methods that the model has."""
    present = [name for name in names if name in scorer.model.method_names]
    return dict(zip(present, scorer.curves(list(map(method_named, present)), sweep(scorer, kind))))


def require(scorer: Scorer, *names: str) -> None:
    """Most figures are about LeNet, and about methods that a model may lack."""
    model = scorer.model
    if missing := [
        name for name in names if name not in model.method_names or not model.abilities.trainable
    ]:
        advice = " `biasswitch train --parts '*'` adds it." * model.abilities.trainable
        raise MissingPart(
            f"It needs the LeNet method {missing[0]}, which '{model.name}' lacks.{advice}"
        )


def accuracy_curve(
    name: str, x: Sequence[float], correct: Flags, colour: str | None = None
) -> Curve:
    """Accuracy in percent at each `x`, with its 95% interval."""
    share = correct.mean(1)
    low, high = wilson(share, correct.shape[1])
    return Curve(name, colour or colour_of(name), np.array(x), 100 * share, low, high)


def lead_curve(
    name: str, x: Sequence[float], ours: Flags, baseline: Flags, colour: str | None = None
) -> Curve:
    """Our lead over a baseline in points at each `x`, with its paired 95% interval."""
    gap, margin = lead(ours, baseline)
    return Curve(name, colour or colour_of(name), np.array(x), gap, gap - margin, gap + margin)


def baseline_wins(
    name: str, x: Sequence[float], baseline: Flags, rivals: Sequence[Flags]
) -> list[Band]:
    """Where the baseline beats every rival in a paired test."""
    clear_leads: list[Floats] = [np.subtract(*lead(baseline, rival)) for rival in rivals]
    ranges = positive_ranges(np.array(x), np.min(clear_leads, axis=0))
    return [Band(f"{name} wins", start, end, colour_of(name)) for start, end in ranges]


def accuracy_panel(
    title: str,
    kind: str,
    x: Sequence[float],
    results: Results,
    colours: Mapping[str, str] = {},
    bands: Sequence[Band] = (),
) -> Lines:
    """A plot of each method's accuracy against one kind's level."""
    curves = [accuracy_curve(name, x, rows, colours.get(name)) for name, rows in results.items()]
    return Lines(
        title, f"{kind} level", ACCURACY, curves, list(bands), y_range=accuracy_range(curves)
    )


def against_mixed(
    scorer: Scorer,
    title: str,
    results: Results,
    rivals: Sequence[str],
    colours: Mapping[str, str] = {},
) -> Chart:
    """Gaussian curves, and below them the difference from `mixed`, where the contest shows."""
    x, mixed = scorer.model.levels("gaussian"), results["mixed"]
    bands = baseline_wins("mixed", x, mixed, [results[name] for name in rivals])
    leads = [
        lead_curve(name, x, rows, mixed, colours.get(name))
        for name, rows in results.items()
        if name != "mixed"
    ]
    where = " and ".join(f"{band.start:.2f} to {band.end:.2f}" for band in bands) or "no level"
    finding = f"mixed beats {' and '.join(rivals)} at {where}."
    top = max(3, *(float(curve.y.max()) + 1 for curve in leads))
    panels: list[Panel] = [
        accuracy_panel(title, "gaussian", x, results, colours, bands),
        Lines(
            "",
            "gaussian level",
            "Lead over mixed (points)",
            [replace(curve, in_legend=False) for curve in leads],
            [Band("", band.start, band.end, band.colour) for band in bands],
            y_range=(-3, top),
        ),
    ]
    return Chart(panels, f"{finding} {method_note(scorer)}", findings=[finding])


def method_note(scorer: Scorer, level: str | None = None) -> str:
    """What a figure's scores were measured on, and how."""
    level = level or (f"level from a {scorer.sensor}" if scorer.sensor else "level measured")
    examples, lost = scorer.examples, max(scorer.not_found.values(), default=0)
    return (
        f"{len(examples):,} test images ({examples.name}), {level}, seed {scorer.seed}; "
        "95% intervals."
    ) + f" No digit was found in {lost:,} of them, which count as wrong." * bool(lost)
