"""The Live tab's plots, as data."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.charts.panels import GREY, Band, Curve, Lines, Mark, accuracy_range
from engine.common.arrays import Flags
from engine.common.statistics import lead
from engine.figures.curves import accuracy_curve, baseline_wins, lead_curve
from engine.live.references import Curves, reference_levels
from engine.live.standings import Standings
from engine.live.tally import BASELINE, Tally
from engine.scenes.scene import Scene
from engine.switching.methods import colour_of
from engine.switching.model import Model

SECONDS_SHOWN = 30
_LIVE = ", live"


class Plots(NamedTuple):
    """The four plots, and what the marks of the last two mean."""

    over_time: Lines
    levels_over_time: Lines
    by_level: Lines
    leads_by_level: Lines
    # Pairs of a text and a colour, which may be empty.
    key: list[tuple[str, str]]


def live_plots(
    model: Model,
    scene: Scene,
    tally: Tally,
    standings: dict[float, Standings],
    references: Curves,
) -> Plots:
    """Every plot of the Live tab, as the counts stand now."""
    kind, names = scene.noise[0].kind, tally.names
    x, top = reference_levels(model, kind), max(model.top(kind), scene.level)
    measure = "Accuracy" if tally.labelled else "Agreement"
    sensor = f" ({scene.sensor})" if scene.sensor else ""
    # Test images' accuracy is another measure than agreement, and cannot share its axis.
    correct = references.correct if tally.labelled else []
    bands = _wins(names, x, correct)

    scores = reference_curves(names, x, correct) + live_curves(names, standings)
    by_level = Lines(
        f"{measure} against level{sensor}",
        f"{kind} level",
        f"{measure} (%)",
        scores[::-1],  # ours on top
        marks=[Mark("", scene.level)],
        x_range=(-0.02 * top, 1.02 * top),
        y_range=accuracy_range(scores),
    )
    leads = _lead_curves(names, x, correct, standings)
    leads_by_level = replace(
        by_level,
        title=f"Lead over {names[BASELINE]}{sensor}",
        y_label="Points",
        curves=leads[::-1],
        bands=bands,
        y_range=_lead_range(leads, names[0]),
    )
    lines = f"; lines: {references.extent}" if correct and references.extent else ""
    key = [(band.name, band.colour) for band in bands]
    key.append((f"dots: live, with 95% intervals{lines}", ""))
    over_time = _over_time(scene, tally, measure, sensor, top)
    return Plots(*over_time, by_level, leads_by_level, list(dict.fromkeys(key)))


def reference_curves(names: list[str], x: list[float], correct: list[Flags]) -> list[Curve]:
    """Each method's accuracy on the test images, as far as it is known."""
    pairs = zip(names, correct)
    return [accuracy_curve(name, x[: len(rows)], rows) for name, rows in pairs if len(rows)]


def live_curves(names: list[str], standings: dict[float, Standings]) -> list[Curve]:
    """Each method's live score at each level, as dots with intervals."""
    values = [np.column_stack([each.scores, each.intervals]) for each in standings.values()]
    levels = np.array(list(standings))
    by_method = np.reshape(values, (-1, len(names), 3)).transpose(1, 2, 0)
    return [
        Curve(name + _LIVE, colour_of(name), levels, y, low, high, "points", False)
        for name, (y, low, high) in zip(names, by_method, strict=True)
    ]


def _over_time(
    scene: Scene, tally: Tally, measure: str, sensor: str, top: float
) -> tuple[Lines, Lines]:
    ticks, names = tally.over_time(400), tally.names
    end = max(float(ticks.time.max(initial=0)), 10)
    span, shown = (max(end - SECONDS_SHOWN, 0), end), ticks.time >= end - SECONDS_SHOWN
    heights = 100 * (ticks.right - scene.difference * ticks.right[BASELINE])
    scored = shown & (ticks.count > 0)
    scores = [
        Curve(name, colour_of(name), ticks.time[scored], height[scored])
        for name, height in zip(names, heights, strict=True)
    ]
    time = ticks.time[shown]
    levels = [
        Curve("injected", GREY, time, ticks.level[shown]),
        Curve("measured", colour_of(names[0]), time, ticks.measured[shown], style="dashed"),
    ]
    subject = "Accuracy over time" if tally.labelled else "Agreement with its own clean answer"
    return (
        Lines(
            f"{subject}{sensor}",
            "Seconds",
            f"Lead over {names[BASELINE]} (points)" if scene.difference else f"{measure} (%)",
            scores[::-1],
            x_range=span,
            y_range=_lead_range(scores, names[0]) if scene.difference else accuracy_range(scores),
        ),
        Lines("", "Seconds", "Level", levels, x_range=span, y_range=(-0.05 * top, 1.05 * top)),
    )


def _lead_curves(
    names: list[str], x: list[float], correct: list[Flags], standings: dict[float, Standings]
) -> list[Curve]:
    curves = []
    for name, rows in zip(names, correct):
        if done := min(len(rows), len(correct[BASELINE])):
            curves.append(lead_curve(name, x[:done], rows[:done], correct[BASELINE][:done]))
    # The others' dots would bury the one contest that this plot is for.
    y, margin = np.reshape([each.lead(0, BASELINE) for each in standings.values()], (-1, 2)).T
    levels, colour = np.array(list(standings)), colour_of(names[0])
    dots = Curve(names[0] + _LIVE, colour, levels, y, y - margin, y + margin, "points", False)
    return [dots, *curves]


def _lead_range(curves: list[Curve], ours: str) -> tuple[float, float]:
    """Scaled to our own lead, or an undefended network's collapse would flatten it."""
    leads = [curve.y for curve in curves if curve.name.removesuffix(_LIVE) == ours]
    furthest = np.abs(np.concatenate([[0], *leads])).max()
    reach = next((limit for limit in (4, 10, 25, 50) if limit >= furthest), 100)
    return -reach, reach


def _wins(names: list[str], x: list[float], correct: list[Flags]) -> list[Band]:
    """The levels at which ours or the baseline wins a paired test, named with its best lead."""
    if not correct or not len(correct[0]) == len(correct[BASELINE]) == len(x):
        return []
    bands = []
    for winner, loser in ((0, BASELINE), (BASELINE, 0)):
        gaps, margins = lead(correct[winner], correct[loser])
        text = f"{names[winner]} wins by up to {gaps[gaps > margins].max(initial=0):.1f} points"
        found = baseline_wins(names[winner], x, correct[winner], [correct[loser]])
        bands += [replace(band, name=text) for band in found]
    return bands
