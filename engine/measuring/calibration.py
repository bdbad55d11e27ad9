"""Self-calibration, for noise that no table covers.

An *anchor* is a noise that the tables do cover, with the mean and contrast that images have in
it. A frame is scaled and shifted, and perhaps inverted, until it has an anchor's mean and
contrast, and then gets that anchor's setting. The first layer is linear, so this is the same as
changing its gain, polarity and thresholds. Each frame is matched by its own two statistics and
nothing is learned from the stream, so there is nothing to drift when one object stays in view.
"""

from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

import numpy as np
from torch import Tensor

from engine.common.arrays import Floats, Ints
from engine.measuring.readings import NO_ANCHOR, Readings
from engine.networks.perceptron import Perceptron

# A frame flatter than two 8-bit steps is blank, and more gain would only invent a picture.
MIN_CONTRAST = 2 / 255


class Anchor(NamedTuple):
    """A covered noise and polarity, with the mean and contrast that images have in it."""

    kind: str
    level: float
    polarity: float
    mean: float
    contrast: float


@dataclass(frozen=True, eq=False)
class Calibrator:
    """Picks the anchor for a frame. Its network gives the log-odds that no table covers the frame,
    then those of a wrong answer with the tables as they are, and with each anchor."""

    network: Perceptron
    anchors: tuple[Anchor, ...]
    MAX_ODDS: ClassVar[float] = 8

    def __call__(self, features: Tensor) -> Floats:
        """The network's log-odds for each image, capped so that no one frame outvotes a stream."""
        return self.network(features).clamp(-self.MAX_ODDS, self.MAX_ODDS).numpy()

    @staticmethod
    def pick(odds: Floats) -> Ints:
        """For each image, the anchor that should serve, or NO_ANCHOR."""
        return np.where(odds[:, 0] > 0, odds[:, 1:].argmin(1) - 1, NO_ANCHOR)


def match_anchors(
    readings: Readings, anchors: tuple[Anchor, ...]
) -> tuple[Readings, Floats, Floats]:
    """Readings with each anchor's noise put in, and the scale and shift that take frames there."""
    names = tuple(dict.fromkeys([*readings.kind_names, *(anchor.kind for anchor in anchors)]))
    kinds = np.array([names.index(anchor.kind) for anchor in anchors])
    level, polarity, mean, contrast = np.array([anchor[1:] for anchor in anchors])[
        readings.anchor
    ].T
    moved = readings.anchor != NO_ANCHOR
    scale = np.where(moved, polarity * contrast / np.maximum(readings.contrast, MIN_CONTRAST), 1)
    shift = np.where(moved, mean - scale * readings.mean, 0)
    anchored = replace(
        readings,
        kind_names=names,
        kind=np.where(moved, kinds[readings.anchor], readings.kind),
        level=np.where(moved, level, readings.level),
        steady=np.where(moved, level, readings.steady),
    )
    return anchored, scale, shift
