"""The arrays that pass between modules."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# 8-bit pixels: (count, height, width) or, in colour, (count, height, width, 3).
Images = NDArray[np.uint8]
# The same without the leading count.
Picture = NDArray[np.uint8]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]


def in_pieces(images: Images, values: int) -> list[Images]:
    """The images in runs that each hold about this many values, and at least one image."""
    return np.array_split(images, min(len(images), 1 + images.size // values))
