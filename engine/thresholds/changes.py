"""Which answers the edits changed, and why one of them did."""

from typing import NamedTuple

import numpy as np
from torch import Tensor

from engine.common.arrays import Floats, Ints, Picture
from engine.networks.network import with_offsets
from engine.switching.methods import offsets_of
from engine.thresholds.board import Board, Neuron
from engine.thresholds.edits import Edits
from engine.thresholds.influence import mean_slopes
from engine.thresholds.maps import ErrorMap, error_maps
from engine.thresholds.noisy_sample import NoisySample

BARS = 4


class Changes(NamedTuple):
    """Each picture's right class, and its answers before the edits and with them."""

    truth: Ints
    before: Ints
    after: Ints

    def rows(self, was_right: bool, is_right: bool) -> Ints:
        """The pictures that went this way: the mended ones were not right, and now are."""
        before, after = self.before == self.truth, self.after == self.truth
        return np.flatnonzero((before == was_right) & (after == is_right))

    @property
    def by_interest(self) -> Ints:
        """Every picture: the mended and the broken, the larger group first, and then the rest."""
        changed = sorted((self.rows(False, True), self.rows(True, False)), key=len, reverse=True)
        return np.concatenate([*changed, self.rows(False, False), self.rows(True, True)])


class ClassBar(NamedTuple):
    """One class's probability before the edits and with them."""

    name: str
    right: bool
    before: float
    after: float


class Case(NamedTuple):
    """One picture's answer, taken apart."""

    row: int
    clean: Picture
    noisy: Picture
    # The neuron whose edit did most to this answer or, with no edits, the chosen one.
    neuron: Neuron
    # On the clean picture, and on the noisy one before the edits and with them.
    maps: list[ErrorMap]
    bars: list[ClassBar]
    sentence: str


def case_of(sample: NoisySample, board: Board, chosen: Neuron, edits: Edits, row: int) -> Case:
    """What the edits did to the picture in this row of the sample."""
    labels, truth, settings = sample.model.labels, sample.data.labels[row], sample.unedited.settings
    before, after = sample.unedited.probabilities[row], sample.probabilities(edits)[row]
    used = sample.model.set_names[settings.parameter_set[row]]
    start, scale = sample.biases, sample.scale
    if used == sample.set_name:
        start = {name: rows[row] for name, rows in settings.biases.items()}
        scale = float(settings.scale[row])
    offsets = offsets_of(edits, sample.set_name)
    end, moves = with_offsets(start, offsets), board.flat(offsets)
    moved = board.in_order[moves[board.in_order] != 0]

    neuron = board.neuron_at(moved[0]) if len(moved) else chosen
    if len(moved) > 1:
        winner = int(after.argmax())
        loser = next(int(each) for each in np.argsort(-before) if each != winner)

        def lead(logits: Tensor) -> Tensor:
            return logits[0, winner] - logits[0, loser]

        slopes = mean_slopes(sample.network, sample.noisy[row, None], scale, start, end, lead)
        neuron = board.neuron_at(moved[(board.flat(slopes) * moves)[moved].argmax()])

    maps = error_maps(sample, neuron, row, (start, scale), (end, scale))
    opening = (
        f"The right answer is {labels[truth]}."
        if sample.samples.labelled
        else f"Without noise, the answer is {labels[truth]}."
    )
    was, now = _answer(labels, before), _answer(labels, after)
    if used != sample.set_name:
        story = f"It is read as {now} by another set, {used}, whose thresholds are not shown."
    elif len(moved):
        lowered = moves[neuron.slot] * board.sides[neuron.slot] > 0
        cause = f"{'Lowering' if lowered else 'Raising'} the threshold of {neuron}"
        if len(moved) > 1:
            cause = f"Of {len(moved):,} moves, {cause.lower()} did most: it"
        went = "stayed at" if before.argmax() == after.argmax() else f"went from {was} to"
        story = f"{cause} {_errors_moved(*maps[1:])}, and the answer {went} {now}."
    else:
        story = (
            f"It is read as {now}, with {maps[2].false_alarms:,} false alarms and "
            f"{maps[2].misses:,} misses from {neuron}."
        )
    likely = np.argsort(-np.maximum(before, after))[:BARS]
    shown = list(dict.fromkeys([truth, before.argmax(), after.argmax(), *likely]))[:BARS]
    bars = [
        ClassBar(labels[each], bool(each == truth), float(before[each]), float(after[each]))
        for each in sorted(shown)
    ]
    return Case(row, sample.clean[row], sample.noisy[row], neuron, maps, bars, f"{opening} {story}")


def _answer(labels: tuple[str, ...], probabilities: Floats) -> str:
    # ImageNet lists every synonym in a class's name.
    name = labels[probabilities.argmax()].partition(",")[0]
    return f"{name} ({probabilities.max():.0%} sure)"


def _errors_moved(before: ErrorMap, after: ErrorMap) -> str:
    counts = {
        "false alarms": (before.false_alarms, after.false_alarms),
        "misses": (before.misses, after.misses),
    }
    moved = [f"{name} from {was:,} to {now:,}" for name, (was, now) in counts.items() if was != now]
    return f"took its {' and its '.join(moved)}" if moved else "changed how strongly it fires"
