"""Counts of right answers over time and by level, for one unchanged comparison."""

from collections.abc import Iterator

import numpy as np

from engine.common.arrays import Flags, Floats

TICK = 0.25
# A slow source gets longer ticks, so that each holds enough answers to plot.
MIN_ANSWERS, MAX_TICK = 40, 2.0
KEPT_TICKS = 4 * 3600
BASELINE = 1
COLUMNS = ("seconds", "level", "measured", "n", "method", "accuracy")
TIME, LEVEL, MEASURED, COUNT = range(4)


class Counts:
    """Rows of: time, level, summed measured level, answers; then for each method its right
    answers, those that only it got right, and those that only the baseline got right."""

    def __init__(self, rows: Floats) -> None:
        self.time, self.level, self.count = rows[:, TIME], rows[:, LEVEL], rows[:, COUNT]
        self.measured = rows[:, MEASURED] / self.count
        self.right, self.won, self.lost = np.split(rows[:, COUNT + 1 :].T / self.count, 3)


class Tally:
    def __init__(self, names: list[str]) -> None:
        self.names, self.total = names, 0
        self._ticks = np.zeros((KEPT_TICKS, COUNT + 1 + 3 * len(names)))
        self._ticks.fill(0)  # claims the pages now, so that memory stays level in a long run
        self._filled = 0
        self._by_level: dict[float, Floats] = {}

    def add(self, time: float, level: float, measured: Floats, correct: Flags) -> None:
        """`correct` is (method, image), with the baseline second."""
        won, lost = correct & ~correct[BASELINE], ~correct & correct[BASELINE]
        sums = np.concatenate(
            [[0, 0, measured.sum(), len(measured)], *(each.sum(1) for each in (correct, won, lost))]
        )
        fresh = np.zeros_like(sums)
        fresh[[TIME, LEVEL]] = time, level
        last = self._ticks[(self._filled - 1) % KEPT_TICKS]
        age = time - last[TIME]
        if (
            not self._filled
            or last[LEVEL] != level
            or age >= (TICK if last[COUNT] >= MIN_ANSWERS else MAX_TICK)
        ):
            self._ticks[self._filled % KEPT_TICKS] = fresh
            self._filled += 1
        self._ticks[(self._filled - 1) % KEPT_TICKS] += sums
        self._by_level[level] = self._by_level.get(level, fresh) + sums
        self.total += len(measured)

    def over_time(self, ticks: int = KEPT_TICKS) -> Counts:
        return Counts(
            self._ticks[np.arange(max(self._filled - ticks, 0), self._filled) % KEPT_TICKS]
        )

    def by_level(self) -> Counts:
        rows = [self._by_level[level] for level in sorted(self._by_level)]
        return Counts(np.array(rows).reshape(-1, self._ticks.shape[1]))

    def table(self) -> Iterator[list[object]]:
        """Rows of COLUMNS, as the counts stand now."""
        counts = self.over_time()
        return (
            [
                counts.time[tick],
                counts.level[tick],
                counts.measured[tick],
                int(counts.count[tick]),
                name,
                counts.right[row, tick],
            ]
            for tick in np.flatnonzero(counts.count)
            for row, name in enumerate(self.names)
        )
