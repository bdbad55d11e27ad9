"""A method's setting in every noise, worked out once, so that a switch is only a lookup.

Between switch points and table rows, every bias is a straight line in the level. A *stretch* is
a range of one noise kind with one set and polarity, and a *piece* is one such line within it.
"""

from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from engine.common.arrays import Floats, Ints
from engine.measuring.readings import Readings
from engine.noise.kinds import UNKNOWN
from engine.switching.methods import Method
from engine.switching.model import ANY_KIND, Model
from engine.switching.tables import Depth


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
    """A method's pieces, and the indexes that find a reading's piece."""

    pieces: Pieces
    columns: dict[str, slice]  # by layer
    # Each kind's row of `stretch_at`. A kind that the method knows nothing of takes row 0.
    kind_rows: dict[str, int]
    switch_points: Floats
    stretch_at: Ints  # by kind, and by how many switch points lie below
    piece_ends: Floats
    piece_at: Ints  # by stretch, and by how many ends lie below

    def locate(self, readings: Readings) -> Ints:
        """The piece that each reading falls in."""
        kinds = np.array([self.kind_rows.get(name, 0) for name in readings.kind_names])
        stretch = self.stretch_at[
            kinds[readings.kind], self.switch_points.searchsorted(readings.steady)
        ]
        return self.piece_at[stretch, self.piece_ends.searchsorted(readings.level)]


_SCHEDULES: WeakKeyDictionary[Model, dict[object, Schedule]] = WeakKeyDictionary()


def schedule_of(model: Model, method: Method) -> Schedule:
    """The method's schedule, without its edits and anchors. It is made only once."""
    key = (
        method.sets,
        method.biases,
        method.layers,
        method.reversal,
        method.extrapolate,
        method.calibrate,
    )
    known = _SCHEDULES.setdefault(model, {})
    if key not in known:
        known[key] = _schedule(model, method)
    return known[key]


def _schedule(model: Model, method: Method) -> Schedule:
    layers = Depth.NO_LAYERS if method.biases == "off" else method.layers
    sets = model.sets_used(method.sets)
    named = set(model.plans.get(method.sets, ())).union(
        *(model.tables_of(name).kinds for name in sets)
    )
    if not method.calibrate and model.can_calibrate(method.sets):
        named.discard(UNKNOWN)  # its rows are self-calibration's
    kinds = [ANY_KIND, *sorted(named - {ANY_KIND})]
    steps = [model.plan(method.sets, kind).points for kind in kinds] + [
        model.tables_of(name).polarity(kind, layers).points for name in sets for kind in kinds
    ]
    points = np.unique(np.concatenate([*steps, [np.inf]]))

    def stretch(kind: str, level: float) -> _Stretch:
        name = model.plan(method.sets, kind).at(level)
        by_level = model.tables_of(name).polarity(kind, layers).at(level)
        return _Stretch(kind, name, {"auto": by_level, "on": -1, "off": 1}[method.reversal])

    numbers: dict[_Stretch, int] = {}
    stretch_at = [
        [numbers.setdefault(stretch(kind, point), len(numbers)) for point in points]
        for kind in kinds
    ]
    ends, parts = zip(*(_pieces(model, method, each) for each in numbers))
    all_ends, firsts = np.unique(np.concatenate(ends)), np.cumsum([0, *map(len, ends)])
    biases = model.sets[sets[0]].biases
    edges = np.cumsum([0, *map(len, biases.values())]).tolist()
    return Schedule(
        Pieces._make(map(np.concatenate, zip(*parts))),
        dict(zip(biases, map(slice, edges, edges[1:]))),
        {kind: row for row, kind in enumerate(kinds)},
        points,
        np.array(stretch_at),
        all_ends,
        np.array([first + own.searchsorted(all_ends) for first, own in zip(firsts, ends)]),
    )


def _pieces(model: Model, method: Method, stretch: _Stretch) -> tuple[Floats, Pieces]:
    """The level at which each of a stretch's pieces ends, and the pieces."""
    kind, name, polarity = stretch
    first, biases = model.first_layer, dict(model.sets[name].biases)
    gain: Floats = np.ones(1, np.float32)
    levels, tuned_for = np.full(1, np.nan), 1
    ends, between = np.full(1, np.inf), np.zeros((1, 2), int)
    if method.biases != "off" and (
        found := model.tables_of(name).find(kind, method.layers, polarity)
    ):
        table, tuned_for = found
        levels, gain = table.levels, table.gain
        ends, between = table.pieces(method.biases == "nearest", method.extrapolate)
        biases |= {layer: table.biases[layer] for layer in method.layers.of(biases)}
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
