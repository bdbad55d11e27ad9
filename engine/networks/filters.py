"""The noise study's two restoring filters. They also serve as methods, in front of `zero`."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from engine.common.arrays import Images, Picture

# Below this side, the paper's windows would span most of the object.
SMALL_SIDE = 64


@dataclass(frozen=True)
class Filters:
    median_size: int = 11
    patch: int = 7
    search: int = 21
    strength: int = 25

    @classmethod
    def for_side(cls, side: float) -> "Filters":
        return cls() if side >= SMALL_SIDE else cls(3, 3, 9, 50)

    def median(self, picture: Picture) -> Picture:
        return np.asarray(cv2.medianBlur(picture, self.median_size), np.uint8)

    def nlm(self, picture: Picture) -> Picture:
        """Colour channels are compared together, as one patch."""
        restored = cv2.fastNlMeansDenoising(picture, None, self.strength, self.patch, self.search)
        return np.asarray(restored, np.uint8)


def _on_each(restore: Callable[[Filters, Picture], Picture]) -> Callable[[Images], Images]:
    def restore_all(images: Images) -> Images:
        filters = Filters.for_side(min(images.shape[1:3]))
        return np.stack([restore(filters, image) for image in images])

    return restore_all


DENOISERS = {"median": _on_each(Filters.median), "nlm": _on_each(Filters.nlm)}
