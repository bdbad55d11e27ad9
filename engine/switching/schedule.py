"""A method's setting in every noise, worked out once, so that a switch is only a lookup.

Between switch points and table rows, every bias is a straight line in the level. A *stretch* is
a range of one noise kind with one set and polarity, and a *piece* is one such line within it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats, Ints
from engine.measuring.readings import KIND_NAMES, Readings
from engine.switching.methods import Method
from engine.switching.model import Model


class _Stretch(NamedTuple):
    kind: str
    set_name: str
    polarity: int


class Pieces(NamedTuple):
    """One row for each piece. Its columns are each layer's biases in turn, and last the scale."""

    parameter_set: Ints
    # The levels of the two table rows that it runs between: equal for one row, NaN for none.
    rows: Floats
    intercepts: Floats
    slopes: Floats


@dataclass(frozen=True, eq=False)
class Schedule:
    pieces: Pieces
    columns: dict[str, slice]  # by layer
    switch_points: Floats
    stretch_at: Ints  # by kind, and by how many switch points lie below
    piece_ends: Floats
    piece_at: Ints  # by stretch, and by how many ends lie below

    def locate(self, readings: Readings) -> Ints:
        stretch = self.stretch_at[readings.kind, self.switch_points.searchsorted(readings.steady)]
        return self.piece_at[stretch, self.piece_ends.searchsorted(readings.level)]


def schedule_of(model: Model, method: Method) -> Schedule:
    """Edits and self-calibration come on top of it."""
    key = method.sets, method.biases, method.layers, method.reversal, method.extrapolate
    if key not in model.schedules:
        model.schedules[key] = _schedule(model, method)
    return model.schedules[key]


def _schedule(model: Model, method: Method) -> Schedule:
    layers = 0 if method.biases == "off" else method.layers
    steps = [model.plan(method.sets, kind).points for kind in KIND_NAMES] + [
        model.tables_of(name).polarity(kind, layers).points
        for name in model.sets_used(method.sets)
        for kind in KIND_NAMES
    ]
    points = np.unique(np.concatenate([*steps, [np.inf]]))

    def stretch(kind: str, level: float) -> _Stretch:
        name = model.plan(method.sets, kind).at(level)
        by_level = model.tables_of(name).polarity(kind, layers).at(level)
        return _Stretch(kind, name, {"auto": by_level, "on": -1, "off": 1}[method.reversal])

    numbers: dict[_Stretch, int] = {}
    stretch_at = [
        [numbers.setdefault(stretch(kind, point), len(numbers)) for point in points]
        for kind in KIND_NAMES
    ]
    ends, parts = zip(*(_pieces(model, method, each) for each in numbers))
    all_ends, firsts = np.unique(np.concatenate(ends)), np.cumsum([0, *map(len, ends)])
    edges = np.cumsum([0, *model.layer_widths.values()]).tolist()
    return Schedule(
        Pieces._make(map(np.concatenate, zip(*parts))),
        dict(zip(model.layer_widths, map(slice, edges, edges[1:]))),
        points,
        np.array(stretch_at),
        all_ends,
        np.array([first + own.searchsorted(all_ends) for first, own in zip(firsts, ends)]),
    )


def _pieces(model: Model, method: Method, stretch: _Stretch) -> tuple[Floats, Pieces]:
    """A stretch's pieces, after the level at which each ends."""
    kind, name, polarity = stretch
    first, biases = model.first_layer, dict(model.sets[name].biases)
    levels, gain, tuned_for = np.full(1, np.nan), np.ones(1, np.float32), 1
    ends, between = np.full(1, np.inf), np.zeros((1, 2), int)
    if method.biases != "off" and (
        found := model.tables_of(name).find(kind, method.layers, polarity)
    ):
        table, tuned_for = found
        levels, gain = table.levels, table.gain
        ends, between = table.pieces(method.biases == "nearest", method.extrapolate)
        biases |= table.biases if method.layers > 1 else {first: table.biases[first]}
    # Eq. 9: biases made for the other polarity are negated along with the response.
    biases[first] = polarity * tuned_for * biases[first]
    columns = [np.broadcast_to(rows, (len(levels), rows.shape[-1])) for rows in biases.values()]
    values = np.column_stack([*columns, polarity * gain])

    low, high = between.T
    run = np.where(low == high, 1, levels[high] - levels[low])
    slopes = (values[high] - values[low]) / run[:, None]
    intercepts = values[low] - slopes * np.nan_to_num(levels[low, None])
    parameter_set = np.full(len(ends), model.set_names.index(name))
    lines = intercepts.astype(np.float32), slopes.astype(np.float32)
    return ends, Pieces(parameter_set, levels[between], *lines)
