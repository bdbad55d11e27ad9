"""The Live tab's plots, as data."""

from typing import NamedTuple

import numpy as np

from engine.charts.panels import GREY, Curve, Lines, Mark, accuracy_range
from engine.common.arrays import Flags, Floats
from engine.common.statistics import paired, wilson
from engine.figures.curves import accuracy_curve, baseline_wins, lead_curve
from engine.live.tally import BASELINE, Counts, Tally
from engine.scenes.scene import Scene
from engine.switching.methods import colour_of
from engine.switching.model import Model

SECONDS_SHOWN = 30


class Plots(NamedTuple):
    over_time: Lines
    levels_over_time: Lines
    by_level: Lines

    @property
    def key(self) -> list[tuple[str, str]]:
        """What the marks of `by_level` mean, each with a colour."""
        has_lines = any(curve.style == "line" for curve in self.by_level.curves)
        text = "dots: live, with 95% intervals" + "; lines: test set" * has_lines
        return [
            (text, ""),
            *dict.fromkeys((band.name, band.colour) for band in self.by_level.bands),
        ]


def live_plots(
    model: Model,
    scene: Scene,
    tally: Tally,
    references: list[Flags],
    measure: str,
    subject: str,
    distinct: int | None,
) -> Plots:
    """`measure` is "Accuracy" or "Agreement". More noise draws of the same `distinct` pictures
    say no more about other pictures, so error bars count at most that many."""
    kind, names = scene.noise[0].kind, tally.names
    y_label = f"Lead over {names[BASELINE]} (points)" if scene.difference else f"{measure} (%)"
    recent, points = tally.over_time(400), tally.by_level()
    end = max(float(recent.time.max(initial=0)), 10)
    span, shown = (max(end - SECONDS_SHOWN, 0), end), recent.time >= end - SECONDS_SHOWN

    def height(counts: Counts, row: int) -> Floats:
        return 100 * (counts.right[row] - scene.difference * counts.right[BASELINE])

    lines = [
        Curve(name, colour_of(name), recent.time[shown], height(recent, row)[shown])
        for row, name in enumerate(names)
    ]
    levels = [
        Curve("true", GREY, recent.time[shown], recent.level[shown]),
        Curve(
            "measured",
            colour_of(names[0]),
            recent.time[shown],
            recent.measured[shown],
            style="dashed",
        ),
    ]

    x, curves, bands = model.levels(kind), [], []
    for name, correct in zip(names, references, strict=True):
        done = min(len(correct), len(references[BASELINE])) if scene.difference else len(correct)
        if done and scene.difference:
            curves.append(lead_curve(name, x[:done], correct[:done], references[BASELINE][:done]))
        elif done:
            curves.append(accuracy_curve(name, x[:done], correct))
    if len(references[0]) == len(references[BASELINE]) == len(x):
        bands = baseline_wins(names[BASELINE], x, references[BASELINE], [references[0]])
    count = np.minimum(points.count, distinct or np.inf)
    for row, name in enumerate(names):
        y, margin = height(points, row), paired(points.won[row], points.lost[row], count)[1]
        low, high = (
            (y - margin, y + margin) if scene.difference else wilson(points.right[row], count)
        )
        curves.append(
            Curve(f"{name}, live", colour_of(name), points.level, y, low, high, "points", False)
        )

    def y_range(all_curves: list[Curve]) -> tuple[float, float]:
        if not scene.difference:
            return accuracy_range(all_curves)
        # Scaled to our own lead, or an undefended network's collapse would flatten it.
        ours = np.abs(
            np.concatenate(
                [
                    [0],
                    *(
                        curve.y
                        for curve in all_curves
                        if curve.name.removesuffix(", live") == names[0]
                    ),
                ]
            )
        )
        reach = next(limit for limit in (4, 10, 25, 50, 100) if limit >= ours.max())
        return -reach, reach

    top, sensor = model.top(kind), f" ({scene.sensor})" if scene.sensor else ""
    title = f"{measure} against level{sensor}"
    return Plots(
        Lines(
            f"{subject}{sensor}",
            "Seconds",
            y_label,
            lines[::-1],
            x_range=span,
            y_range=y_range(lines),
        ),
        Lines(
            "",
            "Seconds",
            "Level",
            levels,
            x_range=span,
            y_range=(-0.05 * top, 1.05 * max(top, scene.level)),
        ),
        Lines(
            title,
            f"{kind} level",
            y_label,
            curves[::-1],  # ours on top
            bands,
            [Mark("", scene.level)],
            (-0.02 * top, 1.02 * max(top, scene.level)),
            y_range(curves),
        ),
    )
