"""One neuron as a test: its responses where there is a stroke, and where there is none."""

from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.switching.theory import predicted_shift
from engine.thresholds.board import Board, Neuron
from engine.thresholds.edits import Edits
from engine.thresholds.noisy_sample import NoisySample

BINS = 60


class Hypotheses(NamedTuple):
    """A neuron's noisy responses, split by what the clean picture has at each place.

    A stroke is wherever the neuron, on the clean picture, does other than it does on bare paper.
    """

    edges: Floats
    # The share of each hypothesis's responses in each bin.
    absent: Floats
    present: Floats
    # On which side of the threshold the neuron fires, and on which it reports a stroke: 1 or -1.
    fires: int
    reports: int
    # What it looks for: "stroke", or "feature" in a photo.
    sought: str
    # The threshold that the paper's Eq. 5 predicts. NaN if the neuron never changes.
    theory: float

    @property
    def centres(self) -> Floats:
        """The middle of each bin."""
        return (self.edges[1:] + self.edges[:-1]) / 2

    def errors(self, threshold: float | Floats) -> tuple[Floats, Floats]:
        """False alarms and misses, each in percent of the places where it could happen."""

        def beyond(shares: Floats, side: int) -> Floats:
            below = np.interp(threshold, self.edges, np.append(0, shares.cumsum()))
            return 100 * np.abs(below if side < 0 else shares.sum() - below)

        return beyond(self.absent, self.reports), beyond(self.present, -self.reports)


def hypotheses(sample: NoisySample, board: Board, neuron: Neuron, edits: Edits) -> Hypotheses:
    """The neuron's responses on the sample. Its own threshold has no bearing on them."""
    layer, side = neuron.layer.name, int(board.sides[neuron.slot])
    gain = abs(sample.scale) if neuron.layer == board.layers[0] else 1
    own = -float(sample.network.biases[layer][neuron.number])
    clean = sample.clean_responses(layer)[:, neuron.number].ravel()
    noisy = sample.responses(layer, edits)[:, neuron.number].ravel()
    on_blank = bool(sample.fires_on_blank(layer)[neuron.number])
    present, added = (clean > own) != on_blank, noisy - gain * clean
    theory = gain * own + predicted_shift(
        gain * clean, gain * own, float(added.mean()), float(added.var())
    )

    noisy = side * noisy
    marks = board.clean[neuron.slot] + np.array([0, board.span[neuron.slot]])
    ends = [*np.percentile(noisy[::7], [0.05, 99.95]), *marks, board.start[neuron.slot]]
    margin = 0.08 * np.ptp(ends) + 0.01
    edges = np.linspace(min(ends) - margin, max(ends) + margin, BINS + 1)
    bins = ((noisy - edges[0]) / (edges[1] - edges[0])).astype(np.int32).clip(0, BINS - 1)
    counts = np.bincount(bins + BINS * present, minlength=2 * BINS).reshape(2, BINS)
    absent_shares, present_shares = counts / counts.sum(1, keepdims=True).clip(1)
    return Hypotheses(
        edges,
        absent_shares,
        present_shares,
        fires=side,
        reports=-side if on_blank else side,
        sought="stroke" if sample.model.reads_digits else "feature",
        theory=side * theory,
    )
