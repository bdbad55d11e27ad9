"""The digit model's two ways from a frame to 28x28 inputs."""

from collections.abc import Callable, Sequence
from functools import partial

import cv2
import numpy as np

from engine.common.arrays import Images, Picture
from engine.networks.network import Network
from engine.preparation.digits.candidates import Candidate
from engine.preparation.digits.detector import Detector
from engine.preparation.digits.finder import find_digits, reading_order
from engine.preparation.digits.following import Follower
from engine.preparation.digits.redraw import BODY, redraw
from engine.preparation.frames import Prepared
from engine.sources.mnist import SIDE
from engine.sources.pictures import grey, resized

Draw = Callable[[Picture, list[Candidate]], Images]


class DigitPreparation:
    def __init__(self, detector: Detector, draw: Draw, following: bool = False) -> None:
        self._detector, self._draw = detector, draw
        self._find: Callable[[Picture], list[Candidate]] = (
            Follower(detector) if following else partial(find_digits, detector)
        )

    def __call__(self, frame: Picture) -> Prepared:
        digits = self._find(frame)
        inputs = self._draw(frame, digits) if digits else np.zeros((0, SIDE, SIDE), np.uint8)
        return Prepared(inputs, [digit.box for digit in digits], reading_order(digits))

    def for_stream(self) -> "DigitPreparation":
        return DigitPreparation(self._detector, self._draw, following=True)


def redrawn(judges: Sequence[Network], frame: Picture, digits: list[Candidate]) -> Images:
    """Each digit, white on black, at MNIST's size and stroke width."""
    return redraw([(digit.ink, digit.strength) for digit in digits], judges)


def cropped(frame: Picture, digits: list[Candidate]) -> Images:
    """Each digit as the camera saw it, so the room's light reaches the network."""
    return np.stack([_crop(grey(frame), digit) for digit in digits])


def _crop(picture: Picture, digit: Candidate) -> Picture:
    box, mass, step = digit.box, cv2.moments(digit.ink), digit.source.step
    side = round(max(box.width, box.height) * SIDE / BODY)
    centre = box.left + step * mass["m10"] / mass["m00"], box.top + step * mass["m01"] / mass["m00"]
    square = cv2.getRectSubPix(picture, (side, side), centre)
    return resized(np.asarray(square, np.uint8), SIDE, SIDE)
