"""A frozen network's table rows while they are being learned."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from engine.common.arrays import Floats, Ints
from engine.switching.tables import BiasTable, SetTables, TableKey

# Where a kind's rows stand, as shares of its highest level. Row 0 is the untouched network.
SHARES = np.array([0, 0.15, 0.4, 0.7, 1])


def row_blend(share: Floats) -> Floats:
    """For each level, as a share of the range, how much of each row it takes."""
    return np.transpose([np.interp(share, SHARES, corner) for corner in np.eye(len(SHARES))])


class Rows:
    """What is added to each layer's biases, as a function of the noise's kind and level.

    An offset is the sum of three learned parts: the row's own, its kind's and that of all kinds.
    The last two grow with the level. So every picture teaches every row something.
    """

    def __init__(
        self, tops: Mapping[str, float], units: Mapping[str, Tensor], switching: bool
    ) -> None:
        """`units` has, by layer, how far each bias moves for a learned 1. Without `switching`,
        there is one row for all noise."""
        self.tops, self._units, self.switching = tops, units, switching
        parts = len(tops) * len(SHARES) + 1 if switching else 1
        self.learned = {name: unit.new_zeros(parts, len(unit)) for name, unit in units.items()}
        # For each kind, whether its rows may change.
        self.learning = np.ones(len(tops), bool)
        # By layer, offsets that are not learned, as (kind, row, bias).
        self.given = {
            name: unit.new_zeros(len(tops), len(SHARES), len(unit)) for name, unit in units.items()
        }

    def offsets(self, kind: Ints, share: Floats) -> dict[str, Tensor]:
        """By layer, a row of offsets for each picture."""
        blend = np.zeros((len(kind), len(self.tops), len(SHARES)), np.float32)
        blend[np.arange(len(kind)), kind] = row_blend(share)
        parts = blend.copy()
        # Row 0 learns nothing, so its place is the kind's.
        parts[np.arange(len(kind)), kind, 0] = share
        parts = np.column_stack([parts.reshape(len(kind), -1), share]).astype(np.float32)
        parts *= self.learning[kind, None]
        device = next(iter(self.learned.values())).device
        weights = torch.from_numpy(parts if self.switching else np.full_like(parts[:, :1], 2)).to(
            device
        )
        blended = torch.from_numpy(blend).flatten(1).to(device)
        return {
            name: blended @ self.given[name].flatten(0, 1) + unit * (weights @ self.learned[name])
            for name, unit in self._units.items()
        }

    def tables(self, own: Mapping[str, Floats]) -> SetTables:
        """The finished tables of a network with these biases of its `own`."""
        tables = {}
        for index, (kind, top) in enumerate(self.tops.items()):
            offsets = self.offsets(np.full(len(SHARES), index), SHARES)
            # Rounded as they are stored, so that a saved model gives the same answers.
            rows = {
                name: bias + offsets[name].half().float().numpy(force=True)
                if name in offsets
                else np.tile(bias, (len(SHARES), 1))
                for name, bias in own.items()
            }
            gain = np.ones(len(SHARES), np.float32)
            tables[TableKey(kind)] = BiasTable((top * SHARES).round(6), rows, gain)
        return SetTables(tables)
