"""Names for a network's layers that a reader can follow."""

import re
from collections.abc import Sequence

_FRONT = "front."
# Hugging Face and torchvision count stages, blocks and steps under these names.
_PLACES = (
    (r"(?:stages|encoder\.layer)\.(\d+)", "stage {}", 1),
    (r"^layer(\d+)\.", "stage {}", 0),
    (r"(?:layers|blocks|^layer\d+)\.(\d+)", "block {}", 1),
    (r"(?<!encoder)\.layer\.(\d+)", "step {}", 1),
    (r"\.bn(\d+)$", "step {}", 0),
)


def titles_of(layers: Sequence[str]) -> list[str]:
    """Each layer's number, in the order given. A front network's layers are counted apart."""
    parts = ["Front" if name.startswith(_FRONT) else "Layer" for name in layers]
    return [f"{part} {parts[: at + 1].count(part)}" for at, part in enumerate(parts)]


def place_of(layer: str) -> str:
    """Where a layer sits in its network, in words if its name follows a known pattern."""
    if layer.startswith(_FRONT):
        return "before the classifier"
    places = [
        words.format(int(found[1]) + first)
        for pattern, words, first in _PLACES
        if (found := re.search(pattern, layer))
    ]
    if places and re.search("shortcut|downsampl", layer):
        places.append("shortcut")
    if not places and re.search("embed|stem", layer):
        return "the input stage"
    return ", ".join(places) or ".".join(layer.split(".")[-3:])
