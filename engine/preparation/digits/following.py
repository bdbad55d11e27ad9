"""Finds digits in a live stream, where a full search of every frame would be too slow."""

from itertools import cycle, islice

from engine.common.arrays import Picture
from engine.preparation.digits.candidates import SEARCHES, Candidate, Search
from engine.preparation.digits.detector import Detector
from engine.preparation.digits.finder import find_digits

FRAMES_BETWEEN_FULL_SEARCHES = 20


class Follower:
    """Repeats the searches that found the last frame's digits, and takes the others in turn.
    When the number of digits changes, it searches the frame in full."""

    def __init__(self, detector: Detector) -> None:
        self._detector, self._turns = detector, cycle(SEARCHES)
        self._digits: list[Candidate] = []
        self._wait, self._started = 0, False

    def __call__(self, frame: Picture) -> list[Candidate]:
        searches = {Search(digit.source.look, digit.threshold) for digit in self._digits}
        searches.update(islice(self._turns, 1 if searches else 3))
        digits = find_digits(self._detector, frame, searches)
        self._wait -= 1
        if not self._started or (len(digits) != len(self._digits) and self._wait <= 0):
            digits, self._wait = find_digits(self._detector, frame), FRAMES_BETWEEN_FULL_SEARCHES
        self._digits, self._started = digits, True
        return digits
