"""The digit model's two ways from a frame to 28x28 inputs."""

from collections.abc import Callable

import cv2
import numpy as np

from engine.arrays import Floats, Images, Picture
from engine.digits.candidates import Candidate
from engine.digits.detector import Detector
from engine.digits.finder import find_digits, reading_order
from engine.digits.redraw import BODY, redraw
from engine.mnist import SIDE
from engine.preparation import Prepared
from engine.sources.pictures import grey, resized


def redrawn(
    detector: Detector, judge: Callable[[Images], Floats] | None, frame: Picture
) -> Prepared:
    """Each digit, white on black, at MNIST's size and stroke width."""
    digits = find_digits(frame, detector)
    inks = [(digit.ink, digit.strength) for digit in digits]
    return _prepared(redraw(inks, judge) if digits else [], digits)


def cropped(detector: Detector, frame: Picture) -> Prepared:
    """Each digit as the camera saw it, so the room's light reaches the network."""
    digits = find_digits(frame, detector)
    return _prepared([_crop(grey(frame), digit) for digit in digits], digits)


def _prepared(images: Images | list[Picture], digits: list[Candidate]) -> Prepared:
    inputs = np.array(images, np.uint8).reshape(-1, SIDE, SIDE)
    return Prepared(inputs, [digit.box for digit in digits], reading_order(digits))


def _crop(picture: Picture, digit: Candidate) -> Picture:
    box, mass, step = digit.box, cv2.moments(digit.ink), digit.source.step
    side = round(max(box.width, box.height) * SIDE / BODY)
    centre = box.left + step * mass["m10"] / mass["m00"], box.top + step * mass["m01"] / mass["m00"]
    square = cv2.getRectSubPix(picture, (side, side), centre)
    return resized(np.asarray(square, np.uint8), SIDE, SIDE)
