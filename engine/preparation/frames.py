"""From a frame to network inputs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import cv2
import numpy as np

from engine.common.arrays import Images, Picture
from engine.common.boxes import Box
from engine.noise.injector import Noise
from engine.sources.pictures import grey, resized

# "auto" is the model's own preparation, "light" only crops and resizes, and "raw" takes the
# frame for a network input.
Mode = Literal["auto", "light", "raw"]


class Prepared(NamedTuple):
    """The network inputs that a frame holds, with the most prominent first."""

    inputs: Images
    boxes: list[Box]
    # Indices into `inputs`, line by line, in reading order.
    lines: list[list[int]]
    # The noise in the frame, if the inputs were redrawn and so no longer show it.
    noise: Noise | None = None
    # The chance, at best, that the inputs are all that the frame holds, and are legible.
    certainty: float = 1.0
    # For the user, if the frame is past a limit and may not have been read in full.
    warning: str = ""

    @classmethod
    def whole(cls, image: Picture, frame: Picture) -> Prepared:
        """One input that stands for the whole frame."""
        return cls(image[None], [Box(0, 0, frame.shape[1], frame.shape[0])], [[0]])


Preparation = Callable[[Picture], Prepared]


@dataclass(frozen=True)
class Resize:
    """The whole frame, squeezed to the network's input."""

    height: int
    width: int
    colour: bool

    def __call__(self, frame: Picture) -> Prepared:
        """The frame as one network input."""
        image = resized(in_colour(frame) if self.colour else grey(frame), self.width, self.height)
        return Prepared.whole(image, frame)


def in_colour(picture: Picture) -> Picture:
    """The picture as RGB."""
    if picture.ndim == 3:
        return picture
    return np.asarray(cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB), np.uint8)


def within(region: Box | None, preparation: Preparation, frame: Picture) -> Prepared:
    """Prepare only `region`, whose edges are shares of the frame's width and height."""
    if region is None:
        return preparation(frame)
    height, width = frame.shape[:2]
    left, top = min(int(region.left * width), width - 1), min(int(region.top * height), height - 1)
    right, bottom = (
        max(round(region.right * width), left + 1),
        max(round(region.bottom * height), top + 1),
    )
    prepared = preparation(np.ascontiguousarray(frame[top:bottom, left:right]))
    return prepared._replace(boxes=[box.moved(left, top) for box in prepared.boxes])
