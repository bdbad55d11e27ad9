"""One measurement beside its baseline, and how both are timed."""

import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine.common.errors import UserError


class Row(NamedTuple):
    """One measurement, beside its baseline's."""

    name: str
    unit: str
    ours: float
    baseline: float
    baseline_name: str

    @property
    def ratio(self) -> float:
        """Above 1 when ours is better."""
        is_rate = self.unit.endswith("/s")
        better, worse = (self.ours, self.baseline) if is_rate else (self.baseline, self.ours)
        return better / max(worse, 1e-9)

    def record(self) -> dict[str, object]:
        """The row as JSON keys and values."""
        return self._asdict() | {"ratio": self.ratio}


def race(*sides: Callable[[], object], rounds: int) -> list[float]:
    """Each side's median time in seconds. They take turns, so a busy moment hits them alike."""
    seconds = np.empty((rounds, len(sides)))
    for turn, side in np.ndindex(seconds.shape):
        start = time.perf_counter()
        sides[side]()
        seconds[turn, side] = time.perf_counter() - start
    return list(map(float, np.median(seconds, axis=0)))


def require_same(name: str, ours: ArrayLike, theirs: ArrayLike, tolerance: float = 1e-3) -> None:
    """Raises UserError if the two sides' answers differ."""
    if not np.allclose(ours, theirs, rtol=0, atol=tolerance):
        raise UserError(
            f"The two sides of the row '{name}' give different answers, so it was not timed."
        )
