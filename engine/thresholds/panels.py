"""The Thresholds tab's plots, as data that can be drawn or exported."""

from collections.abc import Mapping

import numpy as np

from engine.charts.panels import GREY, Band, Curve, Heatmap, Lines, Mark
from engine.common.arrays import Floats, Ints
from engine.thresholds.board import Board, Neuron
from engine.thresholds.colours import ABSENT, CLEAN, CURRENT, PRESENT, THEORY, TUNED
from engine.thresholds.hypotheses import Hypotheses
from engine.thresholds.marks import tuned_method
from engine.thresholds.noisy_sample import NoisySample

MAX_CLASSES = 20


def marks_of(board: Board, neuron: Neuron, theory: float = np.nan) -> list[Mark]:
    """A neuron's clean threshold, its tuned one if it has any, and Eq. 5's if that is given."""
    tuned = np.nan if board.tuned is None else board.tuned[neuron.slot]
    marks = [
        Mark(board.clean_name, float(board.clean[neuron.slot]), CLEAN),
        Mark("tuned", float(tuned), TUNED),
        Mark("Eq. 5", theory, THEORY),
    ]
    return [mark for mark in marks if np.isfinite(mark.x)]


def range_with(found: Hypotheses, *thresholds: float) -> tuple[float, float]:
    """The range of the responses, widened until these thresholds are well inside it."""
    low, high = min(found.edges[0], *thresholds), max(found.edges[-1], *thresholds)
    margin = 0.04 * (high - low)
    return float(min(low, min(thresholds) - margin)), float(max(high, max(thresholds) + margin))


def histogram(
    found: Hypotheses, neuron: Neuron, marks: list[Mark], threshold: float, formal: bool
) -> Lines:
    """Two curves of responses, and then the false alarms and the misses as areas under them.
    With `formal`, the curves also have the paper's names."""
    centres, absent, present = found.centres, 100 * found.absent, 100 * found.present
    x_range = range_with(found, threshold, *(mark.x for mark in marks))

    def area(name: str, colour: str, shares: Floats, side: int) -> Curve:
        x = np.sort(np.append(centres[side * centres > side * threshold], threshold))
        return Curve(name, colour, x, np.interp(x, centres, shares, 0, 0), style="area")

    false_alarms, misses = found.errors(threshold)
    curves = [
        Curve(f"no {found.sought} here{' (H0)' * formal}", ABSENT, centres, absent),
        Curve(f"{found.sought} here{' (H1)' * formal}", PRESENT, centres, present),
        area(f"false alarms {false_alarms:.0f}%", ABSENT, absent, found.reports),
        area(f"misses {misses:.0f}%", PRESENT, present, -found.reports),
    ]
    start, end = sorted((threshold, x_range[found.fires > 0]))
    lower, higher = sorted((absent.max(), present.max()))
    # Bare paper can give one tall spike, which would flatten the other curve.
    top = min(higher, 3 * lower) or higher
    return Lines(
        f"Responses of {neuron}",
        "Response",
        "Share of places (%)",
        curves,
        [Band("fires", start, end, CURRENT)],
        [*marks, Mark("threshold", threshold, CURRENT)],
        x_range,
        (0, 1.05 * top),
    )


def score_curve(
    tried: Mapping[float, float], threshold: float, percent: float, x_range: tuple[float, float]
) -> Lines:
    """The score at each threshold that was tried, and then the point where it stands now."""
    points = {**tried, threshold: percent}
    x = np.array(sorted(points))
    y = np.array([points[at] for at in x])
    curves = [
        Curve("score", CURRENT, x, y),
        Curve("now", CURRENT, np.array([threshold]), np.array([percent]), style="points"),
    ]
    low = min(10 * (y.min() // 10), 90)
    y_range = low, max(10 * np.ceil(y.max() / 10), low + 10)
    return Lines("Score by threshold", "Threshold", "Right (%)", curves, [], [], x_range, y_range)


def roc(found: Hypotheses, marks: list[Mark], threshold: float) -> Lines:
    """Hits against false alarms at every threshold, with a dot for each mark."""

    def curve(name: str, colour: str, thresholds: Floats) -> Curve:
        false_alarms, misses = found.errors(thresholds)
        style = "line" if len(thresholds) > 1 else "points"
        return Curve(name, colour, false_alarms, 100 - misses, style=style, in_legend=bool(name))  # type: ignore[arg-type]

    dots = [*marks, Mark("threshold", threshold, CURRENT)]
    curves = [curve("", GREY, found.edges)]
    curves += (curve(mark.name, mark.colour, np.array([mark.x])) for mark in dots)
    ends = -3, 103
    return Lines("ROC curve", "False alarms (%)", "Hits (%)", curves, x_range=ends, y_range=ends)


def table_picture(sample: NoisySample, neuron: Neuron) -> Heatmap | None:
    """A layer's rows of the table for this noise, less the set's own biases. None without one."""
    kind, layer = sample.readings.noise(0).kind, neuron.layer.name
    found = sample.model.tables_of(sample.set_name).find(
        kind, tuned_method(sample).layers, int(np.sign(sample.scale))
    )
    if not found or layer not in found[0].biases:
        return None
    levels, values = found[0].levels, found[0].biases[layer] - sample.network.biases[layer]
    # One silenced neuron would drown the rest.
    limit = max(float(np.percentile(np.abs(values), 96)), 0.01)
    return Heatmap(
        f"Bias table: {neuron.layer.title.lower()}, {kind}",
        "Neuron",
        "Level",
        list(map(str, range(neuron.layer.width))),
        [f"{level:g}" for level in levels],
        values,
        "Bias minus the set's own",
        (-limit, limit),
        np.flatnonzero(np.isin(levels, sample.settings.rows[0])).tolist(),
    )


def equaliser(board: Board, slots: Ints, thresholds: Floats) -> Lines:
    """These slots' thresholds and tuned marks, each as its distance from its clean mark."""
    x = np.arange(len(slots), dtype=float)
    curves = [Curve("now", CURRENT, x, (thresholds - board.clean)[slots], style="points")]
    if board.tuned is not None:
        curves.insert(0, Curve("tuned", TUNED, x, board.span[slots], style="points"))
    return Lines("All thresholds", "Position", f"Threshold minus {board.clean_name}", curves)


def shown_classes(sample: NoisySample, answers: Ints) -> Ints:
    """Every class or, of a photo model's thousand, those that occur."""
    if len(sample.model.labels) <= MAX_CLASSES:
        return np.arange(len(sample.model.labels))
    return np.array(list(dict.fromkeys([*sample.data.labels, *answers]))[:MAX_CLASSES])
