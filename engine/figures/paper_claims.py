"""What the paper argues and does not measure."""

from dataclasses import replace
from functools import partial

import numpy as np

from engine.charts.panels import Band, Chart, Curve, Heatmap, Lines, Panel
from engine.common.statistics import lead
from engine.figures.curves import ACCURACY, accuracy_panel, lead_curve, method_note, require
from engine.measuring.readings import Sensor
from engine.networks.lenet import LeNet
from engine.noise.injector import Injector, Noise
from engine.scoring.scorer import Scorer, Trial
from engine.storage.model_files import read_experiment
from engine.storage.part_coding import decode_tables
from engine.switching.methods import switched
from engine.switching.model import Model
from engine.switching.tables import Depth, SetTables, TableKey
from engine.switching.theory import predicted_shift
from engine.training.jobs import STEEPNESSES

_COLOURS = ["#332288", "#56B4E9", "#009E73", "#E69F00", "#D55E00"]
_BOTH_LAYERS = TableKey("gaussian")


def _told(levels: list[float]) -> list[Trial]:
    return [Trial((Noise("gaussian", level),), Sensor()) for level in levels]


def _with_rows(model: Model, rows: slice) -> Model:
    table = model.tables["zero"].tables[_BOTH_LAYERS].cut(rows)
    return replace(model, tables={"zero": SetTables({_BOTH_LAYERS: table})})


def interpolation(scorer: Scorer) -> Chart:
    """What interpolating between table rows gains, and what happens past the last row."""
    require(scorer, "zero+bias")
    model, method = scorer.model, switched("zero")
    nearest = replace(method, biases="nearest")
    # Just short of half-way, where the nearest row is as far off as it can be.
    between = [round(level + 0.045, 3) for level in model.levels("gaussian")[:-1]]
    leads, findings = [], []
    for colour, (name, rows) in zip(
        _COLOURS, {"11 rows": slice(None), "3 rows": slice(None, None, 5)}.items()
    ):
        thinned = _with_rows(model, rows)
        results = [scorer.curve(each, _told(between), thinned) for each in (method, nearest)]
        leads.append(lead_curve(name, between, results[0], results[1], colour))
        findings.append(
            f"With {name}, interpolation leads the nearest row by {leads[-1].y.min():.1f} to "
            f"{leads[-1].y.max():.1f} points."
        )

    levels, short = model.levels("gaussian"), _with_rows(model, slice(6))
    beyond = {
        "whole table": scorer.curve(method, _told(levels)),
        "last row held": scorer.curve(method, _told(levels), short),
        "extrapolated": scorer.curve(replace(method, extrapolate=True), _told(levels), short),
    }
    findings.append(
        "At 1.0: "
        + ", ".join(f"{name} {rows[-1].mean():.1%}" for name, rows in beyond.items())
        + "."
    )
    colours, past = dict(zip(beyond, _COLOURS[1:])), [Band("past the last row", 0.5, 1)]
    panels: list[Panel] = [
        Lines(
            "zero+bias between table rows",
            "gaussian level",
            "Interpolated minus nearest (points)",
            leads,
        ),
        accuracy_panel(
            "zero+bias with a table that ends at 0.5", "gaussian", levels, beyond, colours, past
        ),
    ]
    return Chart(panels, method_note(scorer, "level from a sensor"), findings=findings)


def mismatch(scorer: Scorer) -> Chart:
    """Accuracy for each pair of a true level and the level that a sensor says."""
    require(scorer, "zero+bias")
    levels = scorer.model.levels("gaussian", 6)
    names = [f"{level:g}" for level in levels]

    def sweep_saying(said: float) -> list[Trial]:
        return [Trial((Noise("gaussian", true),), Sensor(said)) for true in levels]

    panels: list[Panel] = []
    for name in ("zero+bias", "switch", "adaptive"):
        if name in scorer.model.method_names:
            method = switched(name.removesuffix("+bias"))
            values = [scorer.curve(method, sweep_saying(said)).mean(1) for said in levels]
            axes = "Level that the sensor says", "True gaussian level"
            panels.append(
                Heatmap(
                    name,
                    *axes,
                    names,
                    names,
                    100 * np.transpose(values),
                    ACCURACY,
                    (0, 100),
                    annotated=True,
                )
            )
    return Chart(panels, f"{len(scorer.examples):,} test images, seed {scorer.seed}.", columns=3)


def heaviside(scorer: Scorer) -> Chart:
    """What the second layer's biases gain as the activation nears a step."""
    require(scorer, "zero+bias")
    model, levels = scorer.model, scorer.model.levels("gaussian", 6)
    zero = model.sets["zero"]
    assert isinstance(zero, LeNet)
    variants = {1: model}
    for steepness in STEEPNESSES:
        network = zero.sharpened(steepness)
        tables = read_experiment(
            model, f"experiments/steep-{steepness}", partial(decode_tables, network=network)
        )
        variants[steepness] = replace(model, sets={"zero": network}, tables={"zero": tables})

    gains, means, both_layers = [], [], {}
    for colour, (steepness, variant) in zip(_COLOURS, variants.items(), strict=True):
        both, first = (
            scorer.curve(replace(switched("zero"), layers=layers), _told(levels), variant)
            for layers in (Depth.ALL_LAYERS, Depth.FIRST_LAYER)
        )
        both_layers[f"k = {steepness}"] = both
        gains.append(lead_curve(f"k = {steepness}", levels, both, first, colour))
        gap, margin = lead(both.ravel(), first.ravel())
        means.append(f"{gap:.2f} ± {margin:.2f} at k = {steepness}")
    finding = f"Mean gain from the second layer, in points: {'; '.join(means)}."
    panels: list[Panel] = [
        Lines(
            "zero with tanh(kx): gain from the second layer",
            "gaussian level",
            "Two layers minus one (points)",
            gains,
        ),
        accuracy_panel(
            "Both layers switched",
            "gaussian",
            levels,
            both_layers,
            dict(zip(both_layers, _COLOURS)),
        ),
    ]
    note = (
        "The weights stay, and the tables are tuned again for each k. "
        f"{method_note(scorer, 'level from a sensor')}"
    )
    return Chart(panels, note, findings=[finding])


def theory(scorer: Scorer) -> Chart:
    """The threshold shifts that Eq. 5 predicts, against those that tuning found."""
    require(scorer, "zero+bias")
    model, clean = scorer.model, scorer.examples.clean(2000).images
    network, table = (
        model.sets["zero"],
        model.tables["zero"].tables[TableKey("gaussian", Depth.FIRST_LAYER)],
    )
    filters = network.tensors["conv1.weight"].flatten(1).numpy(force=True)
    threshold = -network.biases["conv1"]

    def responses(images: np.ndarray) -> np.ndarray:
        return network.responses("conv1", images, {}, np.ones(len(images), np.float32))

    before = responses(clean)
    points: dict[str, list[Curve]] = {"Eq. 5": [], "Eq. 5, with the mean after pooling": []}
    for colour, row in zip(_COLOURS, range(2, 11, 2), strict=True):
        scorer.pulse()
        noisy = Injector(scorer.seed)(clean, [Noise("gaussian", float(table.levels[row]))])
        added = (noisy.astype(np.float32) - clean) / 255
        variance = added.var() * np.square(filters).sum(1)
        means = added.mean() * filters.sum(1), (responses(noisy) - before).mean((0, 2, 3))
        tuned = -table.biases["conv1"][row] - threshold
        for curves, mean in zip(points.values(), means, strict=True):
            shifts = [
                predicted_shift(before[:, n], threshold[n], mean[n], variance[n])
                for n in range(len(mean))
            ]
            curves.append(
                Curve(
                    f"level {table.levels[row]:g}", colour, np.array(shifts), tuned, style="points"
                )
            )

    panels: list[Panel] = []
    findings = []
    for title, curves in points.items():
        x, y = (
            np.concatenate([curve.x for curve in curves]),
            np.concatenate([curve.y for curve in curves]),
        )
        known = np.isfinite(x)
        fit = (
            f"r = {np.corrcoef(x[known], y[known])[0, 1]:.2f}, mean error "
            f"{np.abs(x - y)[known].mean():.2f}"
        )
        findings.append(f"{title}: {fit}, against a mean tuned shift of {np.abs(y).mean():.2f}.")
        ends = np.array([y.min(), y.max()])
        diagonal = Curve("equal", "#8C8C8C", ends, ends, style="dashed")
        panels.append(
            Lines(
                f"{title} ({fit})",
                "Predicted threshold shift",
                "Tuned threshold shift",
                [*curves, diagonal],
            )
        )
    note = (
        "One point for each first-layer neuron of zero. The noise's mean and variance are taken "
        "after clamping, and the priors from clean images. S is the filter, scaled to the gap "
        "between the mean clean responses above and below the threshold. Max-pooling lifts a "
        "noisy response's mean, which the second panel adds."
    )
    return Chart(panels, note, findings=findings)
