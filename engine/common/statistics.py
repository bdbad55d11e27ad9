"""Intervals and paired tests. Results are in percent."""

import numpy as np
from numpy.typing import ArrayLike

from engine.common.arrays import Flags, Floats

Z = 1.96  # 95%, two-sided


def wilson(share: ArrayLike, count: ArrayLike) -> tuple[Floats, Floats]:
    """The ends of Wilson's 95% interval, for a share of `count` trials."""
    share, count = np.asarray(share, float), np.asarray(count, float)
    centre = share + Z**2 / (2 * count)
    spread = Z * np.sqrt(share * (1 - share) / count + Z**2 / (4 * count**2))
    scale = 100 / (1 + Z**2 / count)
    return (centre - spread) * scale, (centre + spread) * scale


def paired(won: ArrayLike, lost: ArrayLike, count: ArrayLike) -> tuple[Floats, Floats]:
    """A's lead over B and its margin of error, from the shares of images that only A and only B
    got right. The lead exceeds the margin just when McNemar's test, with its continuity
    correction, rejects a tie at 5%."""
    won, lost, count = (np.asarray(values, float) for values in (won, lost, count))
    return 100 * (won - lost), 100 * (Z * np.sqrt((won + lost) / count) + 1 / count)


def lead(first: Flags, second: Flags) -> tuple[Floats, Floats]:
    """`paired`, for rows of right and wrong answers on the same noisy images."""
    return paired((first & ~second).mean(-1), (second & ~first).mean(-1), first.shape[-1])


def positive_ranges(x: Floats, y: Floats) -> list[tuple[float, float]]:
    """Where the line through the points lies above zero."""

    def crossing(after: int) -> float:
        if after in (0, len(x)):
            return float(x[min(after, len(x) - 1)])
        part = y[after - 1] / (y[after - 1] - y[after])
        return float(x[after - 1] + part * (x[after] - x[after - 1]))

    changes = np.flatnonzero(np.diff(y > 0, prepend=False, append=False))
    return [(crossing(start), crossing(end)) for start, end in changes.reshape(-1, 2).tolist()]
