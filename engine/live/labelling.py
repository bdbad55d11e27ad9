"""The label that a presenter keys in for what a camera shows."""

from engine.sources.folders import NO_LABEL

# A hand that passes, or one misread frame, is not a new digit.
PATIENCE = 6


class KeyedLabel:
    def __init__(self) -> None:
        self.set(NO_LABEL)

    def set(self, label: int) -> None:
        self.label, self._seen, self._doubts = label, NO_LABEL, 0

    def still_shown(self, clean_answer: int) -> bool:
        """Whether this frame shows what was labelled. After a few that do not, the label clears."""
        if self._seen == NO_LABEL:
            self._seen = clean_answer
        self._doubts = 0 if clean_answer == self._seen else self._doubts + 1
        if self._doubts >= PATIENCE:
            self.set(NO_LABEL)
            return False
        return self._doubts == 0
