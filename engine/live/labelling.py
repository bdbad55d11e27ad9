"""The label that a presenter keys in for what a camera shows."""

from engine.sources.folders import NO_LABEL

# A hand that passes, or a few misread frames, are not a new digit.
PATIENCE = 6


class KeyedLabel:
    """A label that clears itself once the source shows something else."""

    def __init__(self) -> None:
        self.set(NO_LABEL)

    def set(self, label: int) -> None:
        """Takes a new label, or NO_LABEL."""
        self.label, self._first, self._last, self._run = label, NO_LABEL, NO_LABEL, 0

    def watch(self, answer: int) -> None:
        """Takes the methods' usual answer on a clean frame. The label clears after a run of one
        answer that is neither the label nor the first; answers that only flicker leave it."""
        if self._first == NO_LABEL:
            self._first = answer
        self._run, self._last = self._run + 1 if answer == self._last else 1, answer
        if self._run >= PATIENCE and answer not in (self.label, self._first):
            self.set(NO_LABEL)
