"""Hand edits to biases, and their undo history."""

from collections.abc import Mapping, Sequence

from engine.common.arrays import Floats
from engine.switching.methods import Edit

Edits = tuple[Edit, ...]


def with_set(
    edits: Edits, parameter_set: str, offsets: Mapping[str, Floats | Sequence[float]]
) -> Edits:
    """`edits`, with these layers' offsets in place of what they had."""
    kept = [
        edit for edit in edits if edit.parameter_set != parameter_set or edit.layer not in offsets
    ]
    rounded = {
        layer: tuple(round(float(value), 4) + 0.0 for value in values)
        for layer, values in offsets.items()
    }
    kept += (Edit(parameter_set, layer, values) for layer, values in rounded.items() if any(values))
    return tuple(sorted(kept, key=lambda edit: (edit.parameter_set, edit.layer)))


class History:
    def __init__(self) -> None:
        self._past: list[Edits] = []
        self._future: list[Edits] = []

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def remember(self, before: Edits) -> None:
        self._past = [*self._past[-199:], before]
        self._future.clear()

    def undo(self, current: Edits) -> Edits:
        self._future.append(current)
        return self._past.pop()

    def redo(self, current: Edits) -> Edits:
        self._past.append(current)
        return self._future.pop()
