"""What counts as a right answer, and how many there were."""

from typing import NamedTuple

from engine.common.arrays import Flags, Floats, Ints
from engine.common.statistics import wilson


def is_right(probabilities: Floats, labels: Ints) -> Flags:
    """For each image, whether its likeliest class is its label."""
    right: Flags = probabilities.argmax(-1) == labels
    return right


class Score(NamedTuple):
    """How many of some images were answered rightly. Those with no digit found are wrong."""

    right: int
    images: int
    not_found: int = 0
    # How often each image was answered, each time in other noise. `right` counts all answers.
    draws: int = 1
    # How many independent answers each image is worth: from 1, if its draws always agree.
    worth: float = 1

    @classmethod
    def of(cls, right: Flags, not_found: int = 0) -> Score:
        """The score of one row of right and wrong answers."""
        return cls(int(right.sum()), right.size, not_found)

    @classmethod
    def over_draws(cls, times_right: Ints, draws: int, not_found: int = 0) -> Score:
        """The mean score of images that were each right so many times in `draws`.

        An image's answers go together, so the interval rests on the spread between images.
        """
        shares = times_right / draws
        mean, spread = float(shares.mean()), float(shares.var())
        worth = min(max(mean * (1 - mean) / spread, 1), draws) if spread else 1
        return cls(int(times_right.sum()), len(shares), not_found, draws, worth)

    @property
    def accuracy(self) -> float:
        """The share that was right, from 0 to 1."""
        return self.right / (self.images * self.draws)

    @property
    def interval(self) -> tuple[float, float]:
        """The ends of the accuracy's 95% interval, from 0 to 1."""
        low, high = (float(end) / 100 for end in wilson(self.accuracy, self.images * self.worth))
        return min(max(low, 0), self.accuracy), max(min(high, 1), self.accuracy)
