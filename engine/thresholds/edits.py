"""The user's edits to biases."""

from collections.abc import Mapping, Sequence

import numpy as np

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
        layer: tuple((np.asarray(values, float).round(4) + 0.0).tolist())
        for layer, values in offsets.items()
    }
    kept += (Edit(parameter_set, layer, values) for layer, values in rounded.items() if any(values))
    return tuple(sorted(kept, key=lambda edit: (edit.parameter_set, edit.layer)))
