"""The Thresholds tab's plots, as data."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from engine.charts.panels import GREY, Curve, Heatmap, Lines, Mark
from engine.common.arrays import Floats, Ints
from engine.switching.theory import predicted_shift
from engine.thresholds.edits import Edits
from engine.thresholds.noisy_sample import NoisySample

ABSENT, PRESENT, TABLE, THEORY, CURRENT = "#56B4E9", "#E69F00", "#009E73", "#CC79A7", "#E0315B"
BINS = 60
MAX_CLASSES = 20


class Hypotheses(NamedTuple):
    """One neuron's noisy responses, split by whether it fires on the clean image."""

    edges: Floats
    absent: Floats  # the share of each hypothesis's responses in each bin
    present: Floats
    marks: list[Mark]

    def rates(self, threshold: float | Floats) -> tuple[Floats, Floats]:
        """False alarms and hits, in percent."""
        above = (
            np.append(shares[::-1].cumsum()[::-1], 0) for shares in (self.absent, self.present)
        )
        false_alarms, hits = (100 * np.interp(threshold, self.edges, shares) for shares in above)
        return false_alarms, hits


def hypotheses(sample: NoisySample, layer: str, neuron: int, edits: Edits) -> Hypotheses:
    # Gain and polarity scale the first layer's responses, and its clean threshold with them.
    scale = sample.scale if layer == sample.model.first_layer else 1
    clean = abs(scale) * sample.clean_responses(layer)[:, neuron].ravel()
    noisy = sample.responses(layer, sample.upstream(edits, layer))[:, neuron].ravel()
    own, table = (
        -float(sample.network.biases[layer][neuron]),
        -float(sample.table_biases(layer)[neuron]),
    )
    present, added = clean > abs(scale) * own, noisy - clean
    theory = abs(scale) * own + predicted_shift(clean, abs(scale) * own, added.mean(), added.var())
    marks = [
        Mark("clean", scale * own, GREY),
        Mark("table", table, TABLE),
        Mark("Eq. 5", theory, THEORY),
    ]

    low, high = np.percentile(noisy[::7], [0.05, 99.95])
    low, high = min(low, table, scale * own), max(high, table, scale * own)
    edges = np.linspace(
        low - 0.08 * (high - low) - 0.01, high + 0.08 * (high - low) + 0.01, BINS + 1
    )
    bins = ((noisy - edges[0]) / (edges[1] - edges[0])).astype(np.int32).clip(0, BINS - 1)
    counts = np.bincount(bins + BINS * present, minlength=2 * BINS).reshape(2, BINS)
    absent_shares, present_shares = counts / counts.sum(1, keepdims=True).clip(1)
    return Hypotheses(
        edges, absent_shares, present_shares, [mark for mark in marks if np.isfinite(mark.x)]
    )


def histogram(found: Hypotheses, threshold: float, neuron: int) -> Lines:
    centres = (found.edges[1:] + found.edges[:-1]) / 2
    absent, present = 100 * found.absent, 100 * found.present
    left, right = (
        np.append(centres[centres < threshold], threshold),
        np.append(threshold, centres[centres > threshold]),
    )
    false_alarms, hits = found.rates(threshold)
    misses = max(100 - float(hits), 0) if found.present.any() else 0
    curves = [
        Curve(
            f"false alarms {false_alarms:.0f}%",
            ABSENT,
            right,
            np.interp(right, centres, absent),
            style="area",
        ),
        Curve(
            f"misses {misses:.0f}%", PRESENT, left, np.interp(left, centres, present), style="area"
        ),
        Curve("absent (H0)", ABSENT, centres, absent),
        Curve("present (H1)", PRESENT, centres, present),
    ]
    marks, x_range = (
        [*found.marks, Mark("threshold", threshold, CURRENT)],
        (found.edges[0], found.edges[-1]),
    )
    y_range = 0, 1.1 * max(absent.max(), present.max())
    return Lines(
        f"Responses of neuron {neuron}",
        "Response",
        "Share (%)",
        curves,
        [],
        marks,
        x_range,
        y_range,
    )


def roc(found: Hypotheses, threshold: float) -> Lines:
    marks = [*found.marks, Mark("threshold", threshold, CURRENT)]
    points = [
        Curve(mark.name, mark.colour, *found.rates(np.array([mark.x])), style="points")
        for mark in marks
    ]
    curves = [Curve("every threshold", GREY, *found.rates(found.edges)), *points]
    return Lines(
        "ROC", "False alarms (%)", "Hits (%)", curves, x_range=(-3, 103), y_range=(-3, 103)
    )


def accuracy_plot(
    sample: NoisySample,
    found: Hypotheses,
    tried: Mapping[float, float],
    threshold: float,
    accuracy: float,
) -> Lines:
    x, ends = np.array(sorted(tried)), found.edges[[0, -1]]
    curves = [
        Curve("accuracy", CURRENT, x, np.array([tried[at] for at in x])),
        Curve("untouched", TABLE, ends, np.full(2, sample.untouched_accuracy), style="dashed"),
        Curve("now", CURRENT, np.array([threshold]), np.array([accuracy]), style="points"),
    ]
    low, high = (
        pick([*tried.values(), accuracy, sample.untouched_accuracy]) for pick in (min, max)
    )
    margin = 0.1 * (high - low) + 0.5
    return Lines(
        "Accuracy by threshold",
        "Threshold",
        "Accuracy (%)",
        curves,
        x_range=(ends[0], ends[1]),
        y_range=(max(low - margin, 0), high + margin),
    )


def table_picture(sample: NoisySample, layer: str) -> Heatmap:
    table, own = sample.table(), sample.network.biases[layer]
    levels: Floats = np.zeros(1)
    values: Floats = np.zeros((1, len(own)))
    title = f"No {sample.told.kind} table for this layer"
    if table and layer in table.biases:
        levels, values, title = (
            table.levels,
            table.biases[layer] - own,
            f"Bias table: {sample.told.kind}",
        )
    active = np.flatnonzero(np.isin(levels, sample.settings.rows[0])).tolist()
    limit = max(
        float(np.percentile(np.abs(values), 96)), 0.01
    )  # one silenced neuron would drown the rest
    names = list(map(str, range(len(own)))), [f"{level:g}" for level in levels]
    return Heatmap(
        title,
        "Neuron",
        "Level",
        *names,
        values,
        "Bias minus the set's own",
        (-limit, limit),
        active,
    )


def shown_classes(sample: NoisySample, answers: Ints) -> Ints:
    """Every class or, of a photo model's thousand, those that occur."""
    if len(sample.model.labels) <= MAX_CLASSES:
        return np.arange(len(sample.model.labels))
    return np.array(list(dict.fromkeys([*sample.data.labels, *answers]))[:MAX_CLASSES])
