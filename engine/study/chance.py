"""How much of a score, or of a gap between two, could be chance with so few test images."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from engine.common.arrays import Floats, Ints
from engine.common.statistics import wilson

_SWAPS = 1000
_SWAPS_AT_ONCE = 100


class Gap(NamedTuple):
    """A difference in mean F1, and how large a one chance makes in 5% of studies."""

    size: float
    chance: float

    @property
    def sign(self) -> int:
        """1 or -1 for a gap that is beyond chance, and otherwise 0."""
        return int(np.sign(self.size)) if abs(self.size) > self.chance + 1e-6 else 0

    def __str__(self) -> str:
        return f"{self.size:+.2f}, where chance reaches {self.chance:.2f}"


def f1_interval(f1: Floats, images: int) -> tuple[Floats, Floats]:
    """The ends of the 95% interval of weighted F1, which varies much as an accuracy does."""
    low, high = wilson(f1, images)
    return np.clip(low / 100, 0, f1), np.clip(high / 100, f1, 1)


def gap_between(truth: Ints, first: Ints, second: Ints) -> Gap:
    """The lead of one group of cells over another, given their answers as (cell, image).

    This is a paired permutation test. If neither group were better, swapping an image's answers
    between them would change nothing. All cells share the images, so each is swapped whole.
    """
    first, second = np.broadcast_arrays(np.atleast_2d(first), np.atleast_2d(second))
    classes = int(max(truth.max(), first.max(), second.max())) + 1
    support = np.bincount(truth, minlength=classes)
    counts = [_counts(truth, answers, classes) for answers in (first, second)]
    totals, moved = [each.sum(0) for each in counts], counts[1] - counts[0]

    def mean_f1(sums: Floats) -> Floats:
        right, given = np.moveaxis(sums.reshape(len(sums), 2, len(first), classes), 1, 0)
        f1: Floats = (2 * right / (given + support).clip(1)).mean(1) @ support / len(truth)
        return f1

    def gaps(swapped: Floats) -> Floats:
        change = swapped @ moved
        return mean_f1(totals[0] + change) - mean_f1(totals[1] - change)

    rng = np.random.default_rng(0)
    by_chance = [
        gaps(rng.integers(2, size=(_SWAPS_AT_ONCE, len(truth))).astype(np.float32))
        for _ in range(_SWAPS // _SWAPS_AT_ONCE)
    ]
    reach = np.quantile(np.abs(by_chance), 0.95, method="higher")
    return Gap(float(gaps(np.zeros((1, len(truth))))[0]), float(reach))


def _counts(truth: Ints, answers: Ints, classes: int) -> csr_array:
    """For each image, what it adds to each cell's right answers and answers given, by class."""
    cells, images = answers.shape
    columns = answers + classes * np.arange(cells)[:, None]
    values = np.concatenate([answers == truth, np.ones(answers.shape)]).ravel()
    places = (
        np.tile(np.arange(images), 2 * cells),
        np.r_[columns, columns + cells * classes].ravel(),
    )
    return csr_array((values, places), shape=(images, 2 * cells * classes))
