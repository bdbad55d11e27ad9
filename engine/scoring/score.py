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

    @classmethod
    def of(cls, right: Flags, not_found: int = 0) -> "Score":
        """The score of one row of right and wrong answers."""
        return cls(int(right.sum()), right.size, not_found)

    @property
    def accuracy(self) -> float:
        """The share that was right, from 0 to 1."""
        return self.right / self.images

    @property
    def interval(self) -> tuple[float, float]:
        """The ends of the accuracy's 95% interval, from 0 to 1."""
        low, high = wilson(self.accuracy, self.images)
        return min(max(float(low) / 100, 0), self.accuracy), max(
            min(float(high) / 100, 1), self.accuracy
        )
