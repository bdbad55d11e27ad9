"""Untrained filters in front of a network: the noise study's two, and a normaliser."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from engine.common.arrays import Images, Picture

# Below this side, the paper's windows would span most of the object.
SMALL_SIDE = 64


@dataclass(frozen=True)
class Filters:
    """The median's window, and non-local means' patch, search window and strength."""

    median_size: int = 11
    patch: int = 7
    search: int = 21
    strength: int = 25

    @classmethod
    def for_side(cls, side: float) -> Filters:
        """The study's filters for pictures of this shorter side."""
        return cls() if side >= SMALL_SIDE else cls(3, 3, 9, 50)

    def median(self, picture: Picture) -> Picture:
        """The picture under the median filter."""
        return np.asarray(cv2.medianBlur(picture, self.median_size), np.uint8)

    def nlm(self, picture: Picture) -> Picture:
        """The picture under non-local means, which compares its colour channels together."""
        restored = cv2.fastNlMeansDenoising(picture, None, self.strength, self.patch, self.search)
        return np.asarray(restored, np.uint8)


def _for_input(image: Picture) -> Filters:
    """The filters at their best in front of a classifier. The study's are too strong for photos."""
    if min(image.shape[:2]) < SMALL_SIDE:
        return Filters.for_side(min(image.shape[:2]))
    # Immerkær's estimate of the grain's deviation, from the mean of a mixed second derivative.
    ripple = cv2.sepFilter2D(image, cv2.CV_32F, np.array([1, -2, 1]), np.array([1, -2, 1]))
    deviation = np.sqrt(np.pi / 2) * np.abs(ripple).mean() / 6
    return Filters(3 if deviation < 35 else 5, 5, 11, max(1, round(0.9 * float(deviation))))


def _on_each(restore: Callable[[Filters, Picture], Picture]) -> Callable[[Images], Images]:
    return lambda images: np.stack([restore(_for_input(image), image) for image in images])


def normalised(images: Images) -> Images:
    """Each image less its median, turned so that its longer tail is bright, and stretched until its
    brightest pixels are white. A digit in any light then looks much like MNIST's."""
    flat = images.reshape(len(images), -1)
    ranks = [round(share * (flat.shape[1] - 1)) for share in (0.01, 0.5, 0.99)]
    dark, median, bright = np.sort(flat, kind="stable")[:, ranks].T[..., None].astype(np.float32)
    pixels = flat - median
    upright = (pixels * pixels * pixels).sum(1, keepdims=True) >= 0
    reach = np.where(upright, np.maximum(bright - median, 1), np.minimum(dark - median, -1))
    stretched: Images = np.rint((pixels * (255 / reach)).clip(0, 255)).astype(np.uint8)
    return stretched.reshape(images.shape)


DENOISERS = {"median": _on_each(Filters.median), "nlm": _on_each(Filters.nlm), "norm": normalised}
