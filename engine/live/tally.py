"""Counts of right answers over time and by level, for one unchanged comparison."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Flags, Floats

TICK = 0.25
# A slow source gets longer ticks, so that each holds enough answers to plot.
MIN_ANSWERS, MAX_TICK = 40, 2.0
KEPT_TICKS = 4 * 3600
BASELINE = 1
COLUMNS = ("seconds", "level", "measured", "n", "method", "accuracy", "against")
_TIME, _LEVEL, _MEASURED, _READINGS, _COUNT = range(5)


class Ticks:
    """The run in short stretches of time. A mean over nothing is NaN."""

    def __init__(self, rows: Floats) -> None:
        self.time, self.level, self.count = rows[:, _TIME], rows[:, _LEVEL], rows[:, _COUNT]
        with np.errstate(invalid="ignore"):
            self.measured = rows[:, _MEASURED] / rows[:, _READINGS]
            # The share of right answers, as (method, tick).
            self.right = rows[:, _COUNT + 1 :].T / self.count


class LevelCount(NamedTuple):
    """All that was scored at one level."""

    # For each pair of methods, the answers that both got right.
    both_right: Floats
    answers: int = 0
    # Fewer than the answers, where a picture gets several draws of noise.
    pictures: int = 0
    not_found: int = 0


class Tally:
    """Keeps the last hour of ticks, and the totals of every level."""

    def __init__(self, names: list[str], labelled: bool) -> None:
        """Unless it is `labelled`, a right answer is the method's own on the clean picture."""
        self.names, self.labelled, self.total = names, labelled, 0
        self.by_level: dict[float, LevelCount] = {}
        self._ticks = np.zeros((KEPT_TICKS, _COUNT + 1 + len(names)))
        self._ticks.fill(0)  # claims the pages now, so that memory stays level in a long run
        self._filled = 0

    def add(
        self, time: float, level: float, measured: Floats, correct: Flags, pictures: int
    ) -> None:
        """Counts `correct`, as (method, answer). With no measured level, no digit was found."""
        answers, last = correct.shape[1], self._ticks[(self._filled - 1) % KEPT_TICKS]
        is_full = max(last[_COUNT], last[_READINGS]) >= MIN_ANSWERS
        if (
            not self._filled
            or last[_LEVEL] != level
            or time - last[_TIME] >= (TICK if is_full else MAX_TICK)
        ):
            last = self._ticks[self._filled % KEPT_TICKS]
            last[:_MEASURED], last[_MEASURED:] = (time, level), 0
            self._filled += 1
        last[_MEASURED:] += np.r_[measured.sum(), len(measured), answers, correct.sum(1)]
        if answers:
            marks = correct.astype(float)
            known = self.by_level.get(level, LevelCount(np.zeros(1)))
            self.by_level[level] = LevelCount(
                known.both_right + marks @ marks.T,
                known.answers + answers,
                known.pictures + pictures,
                known.not_found + pictures * (not len(measured)),
            )
            self.total += answers

    def over_time(self, ticks: int = KEPT_TICKS) -> Ticks:
        """The latest ticks, oldest first."""
        rows = np.arange(max(self._filled - ticks, 0), self._filled) % KEPT_TICKS
        return Ticks(self._ticks[rows])

    def table(self) -> Iterator[list[object]]:
        """Rows of COLUMNS, as the counts stand now."""
        ticks = self.over_time()
        return (
            [
                ticks.time[tick],
                ticks.level[tick],
                ticks.measured[tick],
                int(ticks.count[tick]),
                name,
                ticks.right[row, tick],
                "labels" if self.labelled else "own clean answer",
            ]
            for tick in np.flatnonzero(ticks.count)
            for row, name in enumerate(self.names)
        )
