"""`adaptive`, in every kind of noise and in conditions that nothing was trained on."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from engine.charts.panels import Bars, Chart, Lines, Panel
from engine.common.arrays import Flags, Floats
from engine.common.statistics import Z
from engine.figures.curves import (
    accuracy_panel,
    baseline_wins,
    lead_curve,
    method_note,
    presets,
    require,
    sweep,
)
from engine.noise.conditions import HELD_OUT
from engine.scoring.scorer import Scorer, Trial
from engine.switching.methods import PRESETS, Method, colour_of, method_named
from engine.training.ablation import GAUSSIAN_RIVAL, ablation_rows

DRAWS = 5


def error_bars(title: str, results: Mapping[str, Flags], colours: Mapping[str, str] = {}) -> Bars:
    """Each method's mean error. The same images recur at every level, so the interval treats an
    image as the unit."""
    errors = np.array([100 - 100 * np.atleast_2d(rows).mean(0) for rows in results.values()])
    mean, margin = errors.mean(1), Z * errors.std(1) / np.sqrt(errors.shape[1])
    shades = [colours.get(name) or colour_of(name) for name in results]
    return Bars(title, "Mean error (%)", list(results), shades, mean, mean - margin, mean + margin)


def _summary(bars: Bars) -> str:
    values = ", ".join(f"{name} {value:.2f}%" for name, value in zip(bars.names, bars.values))
    return f"{bars.title}, mean error: {values}."


def kinds(scorer: Scorer) -> Chart:
    """Accuracy against level in each kind of noise, and the mean error over them all."""
    model = scorer.model
    ours, baseline = model.default_method, model.baseline_for(list(model.ranges))
    names = list(dict.fromkeys([ours, baseline, "mixed-all+norm", "mixed", "switch", "zero"]))
    results = {kind: presets(scorer, kind, *names) for kind in model.ranges}
    panels: list[Panel] = []
    for kind, found in results.items():
        bands = baseline_wins(baseline, model.levels(kind), found[baseline], [found[ours]])
        panels.append(accuracy_panel(kind, kind, model.levels(kind), found, bands=bands))
    every = {
        name: np.concatenate([found[name] for found in results.values()])
        for name in next(iter(results.values()))
    }
    bars = error_bars("All kinds and levels", every)
    return Chart([*panels, bars], method_note(scorer), columns=3, findings=[_summary(bars)])


def gaussian(scorer: Scorer) -> Chart:
    """The lead over `mixed` in Gaussian noise. It is so small that it takes several noise draws."""
    require(scorer, "adaptive", "mixed")
    model, levels = scorer.model, scorer.model.levels("gaussian", 21)
    names: list[str] = [
        name
        for name in ("adaptive", "specialist", "mixed-all", "mixed")
        if name in model.method_names
    ]
    trials, methods = sweep(scorer, "gaussian", levels), list(map(method_named, names))
    draws = [scorer.redrawn(draw).curves(methods, trials) for draw in range(DRAWS)]
    results = dict(zip(names, np.concatenate(draws, axis=2)))

    def mean_lead(name: str, over: str) -> Floats:
        return 100 * (results[name].mean(1) - results[over].mean(1))

    curves = []
    for name in names[:-1]:
        # Draws share their images, so the margin comes from each image's mean over the draws.
        gaps = (
            (results[name].astype(np.float32) - results["mixed"])
            .reshape(len(levels), DRAWS, -1)
            .mean(1)
        )
        curve, margin = (
            lead_curve(name, levels, results[name], results["mixed"]),
            100 * Z * gaps.std(1) / np.sqrt(gaps.shape[1]),
        )
        curves.append(replace(curve, low=curve.y - margin, high=curve.y + margin))
    ours = mean_lead("adaptive", "mixed")
    findings = [
        f"adaptive minus mixed: at least {ours.min():+.2f} points (at {levels[ours.argmin()]:g}), "
        f"and {ours[-1]:+.2f} at 1."
    ]
    if "specialist" in names:
        findings.append(
            "adaptive minus specialist: at least "
            f"{mean_lead('adaptive', 'specialist').min():+.2f} points."
        )
    panel = Lines(
        f"Gaussian noise, {DRAWS} draws", "gaussian level", "Lead over mixed (points)", curves
    )
    return Chart([panel], method_note(scorer), findings=findings)


def conditions(scorer: Scorer) -> Chart:
    """The error in each held-out condition, and over them all."""
    require(scorer, "adaptive", "mixed", "mixed-all")
    names = ("adaptive", "mixed-all+norm", "mixed-all", "mixed")
    methods = {name: method_named(name) for name in names}
    methods["no self-calibration"] = replace(methods["adaptive"], calibrate=False)
    results = dict(zip(methods, scorer.curves(list(methods.values()), _held_out())))
    panels: list[Panel] = [
        error_bars(condition, {name: rows[row] for name, rows in results.items()})
        for row, condition in enumerate(HELD_OUT)
    ]
    bars = error_bars("All held-out conditions", results)
    leads = 100 * (results["adaptive"].mean(1) - results["mixed-all+norm"].mean(1))
    findings = [
        _summary(bars),
        f"adaptive minus mixed-all+norm: from {leads.min():+.2f} to {leads.max():+.2f} points.",
    ]
    return Chart(
        [*panels, bars], method_note(scorer, "level measured"), columns=3, findings=findings
    )


def ablation(scorer: Scorer) -> Chart:
    """The mean error after each step from `mixed-all` to `adaptive`, and that of their rivals."""
    require(scorer, "adaptive", "mixed-all")
    rows = ablation_rows(scorer.model)
    groups = {
        "Gaussian noise": sweep(scorer, "gaussian"),
        "All kinds": [trial for kind in scorer.model.ranges for trial in sweep(scorer, kind)],
        "Held-out conditions": _held_out(),
    }

    def colour(method: Method) -> str:
        return colour_of({"gaussian": "mixed"}.get(method.sets, method.sets))

    colours = {name: colour(method) for name, (_, method) in rows.items() if name not in PRESETS}
    panels = [
        error_bars(
            title,
            {
                name: scorer.curve(method, trials, model)
                for name, (model, method) in rows.items()
                if name != GAUSSIAN_RIVAL or title == "Gaussian noise"
            },
            colours,
        )
        for title, trials in groups.items()
    ]
    return Chart(list(panels), method_note(scorer), findings=[_summary(bars) for bars in panels])


def _held_out() -> list[Trial]:
    return [Trial(condition=name) for name in HELD_OUT]
