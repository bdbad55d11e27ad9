"""Reads the kind and level of a photo's noise from its pixels."""

from dataclasses import dataclass

import numpy as np
import torch

from engine.common.arrays import Floats, Images, in_pieces
from engine.measuring.readings import NO_ANCHOR, Readings
from engine.networks.noise_reader import NoiseReader
from engine.networks.tensors import as_input
from engine.noise.kinds import UNKNOWN

_PIECE_PIXELS = 1_500_000


@dataclass(frozen=True, eq=False)
class PhotoEstimator:
    """A photo has pixels enough to be measured alone, so this keeps no memory of a stream."""

    network: NoiseReader
    # The network's kinds, each with its highest level. UNKNOWN is the last.
    kinds: tuple[str, ...]
    tops: tuple[float, ...]
    # A picture counts as clean if the chance of that is above this.
    clean_above: float = 0.5

    def clean_chances(self, images: Images) -> Floats:
        """For each image, the chance that it is clean."""
        return self._read(images)[0].softmax(1)[:, -1].numpy()

    def measure(self, images: Images) -> Readings:
        """A reading for each image. A clean one gets the first kind, at level 0."""
        scores, shares = self._read(images)
        noisy = (scores.softmax(1)[:, -1] <= self.clean_above).numpy()
        kind = scores[:, :-1].argmax(1).numpy() * noisy
        share = shares.clamp(0, 1).numpy()[np.arange(len(images)), kind]
        level = share * np.take(self.tops, kind) * noisy
        anchor = np.where(np.take(self.kinds, kind) == UNKNOWN, 0, NO_ANCHOR)
        return Readings(
            self.kinds, kind, level, level, anchor, np.zeros(len(kind)), np.ones(len(kind))
        )

    @torch.inference_mode()
    def _read(self, images: Images) -> tuple[torch.Tensor, ...]:
        pieces = (self.network(as_input(piece)) for piece in in_pieces(images, _PIECE_PIXELS))
        return tuple(map(torch.cat, zip(*pieces)))
