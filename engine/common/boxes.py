"""Upright rectangles."""

from typing import NamedTuple


class Box(NamedTuple):
    """An upright rectangle, by its edges."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        """From the left edge to the right."""
        return self.right - self.left

    @property
    def height(self) -> float:
        """From the top edge to the bottom."""
        return self.bottom - self.top

    @property
    def area(self) -> float:
        """Width times height."""
        return self.width * self.height

    def shared_area(self, other: Box) -> float:
        """The area that lies in both boxes."""
        width = min(self.right, other.right) - max(self.left, other.left)
        height = min(self.bottom, other.bottom) - max(self.top, other.top)
        return max(width, 0) * max(height, 0)

    def overlap(self, other: Box) -> float:
        """The shared area over the area that either covers, from 0 to 1."""
        shared = self.shared_area(other)
        return shared / (self.area + other.area - shared)

    def moved(self, across: float, down: float) -> Box:
        """The same box, shifted."""
        return Box(self.left + across, self.top + down, self.right + across, self.bottom + down)
