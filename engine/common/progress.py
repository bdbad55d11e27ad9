"""How long work reports to whoever started it."""

from typing import NamedTuple


class Wait(NamedTuple):
    """Yielded by a stream that has nothing new to show: a place to stop it, or to let it rest."""

    seconds: float


class Progress:
    """Ignores all reports. The commands and the window each have their own, and the window's
    raises from `advance` to cancel the work."""

    def begin(self, task: str, total: int) -> None:
        """Starts a task of `total` steps."""

    def advance(self, amount: int = 1) -> None:
        """Counts finished steps."""

    def warn(self, message: str) -> None:
        """Tells the user of something that does not stop the work."""


SILENT = Progress()
