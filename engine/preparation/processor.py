"""A Hugging Face model's own preprocessing, split into its resize and its normalisation."""

from typing import Any

import numpy as np
from PIL import Image

from engine.common.arrays import Floats, Picture
from engine.common.errors import UserError
from engine.preparation.frames import Prepared, in_colour
from engine.sources.pictures import grey, resized

_MAX_ASPECT = 8


class Processor:
    """Gives the resized and cropped picture in 8 bits, since noise goes in before normalisation.

    Processors differ in how they normalise, and in what their options turn off. So the mean and
    the deviation are read from what this one makes of black and of white, and are then undone.
    """

    def __init__(self, processor: Any, colour: bool) -> None:
        """Raises UserError unless the result, normalised again, is the processor's own."""
        self._processor, self._colour = processor, colour
        black, white = (self.own_input(np.full((96, 96), shade, np.uint8)) for shade in (0, 255))
        self.size: tuple[int, int] = black.shape[0], black.shape[1]
        middle = len(black) // 2, black.shape[1] // 2
        self._black, self._range = black[middle], white[middle] - black[middle]
        self.mean, self.std = (-self._black / self._range).tolist(), (1 / self._range).tolist()
        blotches = np.random.default_rng(0).integers(30, 180, (6, 8, 3), np.uint8)
        probe = resized(blotches, 160, 120)
        own, ours = self.own_input(probe), np.atleast_3d(self(probe).inputs[0])
        if own.shape != black.shape:
            raise UserError("The model's processor gives inputs of varying size.")
        if not np.allclose(
            own, self._black + self._range * ours / 255, 0, np.abs(self._range) / 255
        ):
            raise UserError(
                "The model's processor does more to a picture than resize and scale it."
            )

    def own_input(self, frame: Picture) -> Floats:
        """What the processor itself gives the network, as (height, width, channels)."""
        image = Image.fromarray(in_colour(frame) if self._colour else grey(frame))
        if max(image.size) > _MAX_ASPECT * min(
            image.size
        ):  # a sliver would be enlarged without bound
            image = image.resize(np.minimum(image.size, _MAX_ASPECT * min(image.size)).tolist())
        options = {} if self._colour else {"do_convert_rgb": False}
        return np.moveaxis(
            np.asarray(self._processor(image, **options)["pixel_values"][0], np.float32), 0, -1
        )

    def __call__(self, frame: Picture) -> Prepared:
        """The frame as one network input."""
        pixels = np.rint((self.own_input(frame) - self._black) * (255 / self._range)).clip(0, 255)
        image = np.ascontiguousarray(pixels if self._colour else pixels[..., 0], np.uint8)
        return Prepared.whole(image, frame)
