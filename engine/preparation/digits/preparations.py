"""The digit model's two ways from a frame to 28x28 inputs."""

import math
from collections.abc import Sequence
from copy import copy
from typing import override

import cv2
import numpy as np

from engine.common.arrays import Images, Picture
from engine.networks.network import Network
from engine.noise.injector import Noise
from engine.preparation.digits.doubts import certainty, limit_reached
from engine.preparation.digits.finder import EVERY_LEVEL, Finder, Findings, Mark, find_digits
from engine.preparation.digits.lines import reading_order
from engine.preparation.digits.picture_noise import picture_noise
from engine.preparation.digits.redraw import cover, redraw
from engine.preparation.digits.views import FILL, LARGEST, SMALLEST
from engine.preparation.digits.whole import whole_digit
from engine.preparation.frames import Prepared
from engine.sources.mnist import BODY, SIDE
from engine.sources.pictures import grey, resized

# Nearly all of a search goes on small writing, so a camera's frames get a full one only this often.
FRAMES_BETWEEN_FULL_SEARCHES = 24


class DigitPreparation:
    """*Real light*: finds the digits, and gives each in the frame's own pixels."""

    def __init__(self, finder: Finder) -> None:
        self._finder = finder
        self._is_stream, self._frames, self._steps = False, 0, EVERY_LEVEL

    def __call__(self, frame: Picture) -> Prepared:
        """The frame's digits as network inputs."""
        if whole := whole_digit(self._finder.gate, frame):
            return Prepared.whole(self._whole(*whole), frame)
        found = self._search(frame)
        boxes, nothing = [digit.box for digit in found.digits], np.zeros((0, SIDE, SIDE), np.uint8)
        inputs, noise = self._inputs(frame, found.digits) if boxes else (nothing, None)
        return Prepared(
            inputs, boxes, reading_order(boxes), noise, certainty(found), limit_reached(found)
        )

    def for_stream(self) -> DigitPreparation:
        """A copy for one camera's frames, each of which is much like the one before."""
        follower = copy(self)
        follower._is_stream = True
        return follower

    def _search(self, frame: Picture) -> Findings:
        if not self._is_stream:
            return find_digits(self._finder, frame)
        is_full = self._frames % FRAMES_BETWEEN_FULL_SEARCHES == 0
        found = find_digits(self._finder, frame, EVERY_LEVEL if is_full else self._steps)
        # The next search takes the levels that show these digits or, with none, all but the finest.
        sizes = [digit.size for digit in found.digits]
        self._steps = (min(sizes) / LARGEST, max(sizes) / SMALLEST) if sizes else (2, math.inf)
        self._frames += 1
        return found

    def _whole(self, image: Picture, is_dark_ink: bool) -> Picture:
        return image

    def _inputs(self, frame: Picture, digits: list[Mark]) -> tuple[Images, Noise | None]:
        return _cropped(grey(frame), digits), None


class Redrawing(DigitPreparation):
    """*Find and redraw*: gives each digit as MNIST would show it, and the noise that it was in."""

    def __init__(self, finder: Finder, judges: Sequence[Network]) -> None:
        super().__init__(finder)
        self._judges = judges

    @override
    def _whole(self, image: Picture, is_dark_ink: bool) -> Picture:
        return 255 - image if is_dark_ink else image

    @override
    def _inputs(self, frame: Picture, digits: list[Mark]) -> tuple[Images, Noise | None]:
        return redraw(digits, self._judges), picture_noise(self._finder.gauge, frame, digits[0].box)


def _cropped(picture: Picture, digits: list[Mark]) -> Images:
    """A square round each digit's centre of mass, in which it has MNIST's size."""
    crops = []
    for digit in digits:
        mass, side = cv2.moments(cover(digit.ink)), round(digit.size * SIDE / BODY)
        within = (np.array([mass["m10"], mass["m01"]]) / mass["m00"] + 0.5) / len(digit.ink) - 0.5
        centre = np.add(digit.box[:2], digit.box[2:]) / 2 + within * digit.size / FILL
        # MNIST has the centre of mass on pixel 14, which is half a pixel beyond the middle.
        square = cv2.getRectSubPix(picture, (side, side), (centre - 0.5 - side / SIDE / 2).tolist())
        crops.append(resized(np.asarray(square, np.uint8), SIDE, SIDE))
    return np.stack(crops)
