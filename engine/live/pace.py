"""How fast a stream runs."""

import time
from collections import deque


class Pace:
    """Counts a stream's images, and their recent rate."""

    def __init__(self) -> None:
        self.images_seen = 0
        self._recent: deque[tuple[float, int]] = deque(maxlen=40)

    @property
    def rate(self) -> float:
        """Images a second, or 0 before the second step."""
        if not self._recent:
            return 0
        (began, before), (ended, after) = self._recent[0], self._recent[-1]
        return (after - before) / (ended - began) if ended > began else 0

    def add(self, images: int) -> None:
        """Counts one step's images."""
        self.images_seen += images
        self._recent.append((time.monotonic(), self.images_seen))

    def restart(self) -> None:
        """Forgets the rate, as after a pause."""
        self._recent.clear()
