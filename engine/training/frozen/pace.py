"""How much a step of tuning takes in, which depends on where it runs."""

from typing import NamedTuple

import torch


class Pace(NamedTuple):
    """The size of a step."""

    batch: int
    # The sides of the crops for the first three quarters of a run and for the rest, if any. Crops
    # are quicker, but their deep maps are mostly border.
    crops: tuple[int, ...]
    # The side of the patches on which a new front learns to give back clean pixels.
    patch: int
    # Its steps on those patches, for each later step. On a CPU they cost a sixth as much.
    patch_steps: float


def pace_on(device: torch.device) -> Pace:
    """An accelerator takes hardly longer over many whole pictures than over a few crops."""
    return Pace(12, (128, 176), 64, 2.5) if device.type == "cpu" else Pace(32, (), 128, 0.5)
