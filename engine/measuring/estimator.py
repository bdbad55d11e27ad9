"""Reads the kind and level of noise from one image's statistics."""

from dataclasses import dataclass

import numpy as np
from torch import Tensor

from engine.common.arrays import Floats
from engine.networks.perceptron import Perceptron
from engine.noise.kinds import KINDS


@dataclass(frozen=True, eq=False)
class Estimator:
    """Reads noise from an image's statistics. Its network gives a score for each kind, and then
    the level that each kind would have."""

    network: Perceptron
    kinds: tuple[str, ...]
    tops: tuple[float, ...]
    # For each kind, how far a stream's smoothed level wanders while the true one stands still.
    slack: tuple[float, ...]
    # For each kind, the level below which a reading counts as none. Digits need no such floor.
    floors: tuple[float, ...] = ()

    @property
    def recorded(self) -> list[bool]:
        """For each kind, whether it is the model's own. The calibrator would take such a noise
        for one that no table covers."""
        return [kind not in KINDS for kind in self.kinds]

    def __call__(self, features: Tensor) -> tuple[Floats, Floats]:
        """For each image and kind, the chance of that kind and the level that it would have."""
        scores, shares = self.network(features).chunk(2, dim=1)
        return scores.softmax(1).numpy(), shares.clamp(0, 1).numpy() * np.array(self.tops)
