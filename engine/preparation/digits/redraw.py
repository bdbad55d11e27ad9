"""Redraws a digit's ink map as MNIST does: 20 pixels tall, white on black, centred by mass."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from engine.common.arrays import Floats, Images, Picture
from engine.networks.network import Network
from engine.preparation.digits.finder import Mark
from engine.preparation.digits.networks import chance
from engine.sources.mnist import BODY, SIDE
from engine.sources.pictures import resized

# The white of MNIST's digits.
WHITE = 253
_ZOOM = 2
_CERTAIN = 0.995


class DrawingStyle(NamedTuple):
    """One way to draw the same strokes."""

    upright: float  # how much of the slant is taken out
    stretch: float  # of the width
    lift: float = 0  # how far the middle rises, as a share of the height
    taper: float = 0  # how much narrower the foot is than the head, which draws in a long hook


# Between them, they bring the continental forms near to MNIST's.
STYLES = [
    DrawingStyle(0.5, 1),
    DrawingStyle(0, 1),
    DrawingStyle(1, 1),
    DrawingStyle(1, 1.3),
    DrawingStyle(0.5, 0.7),
    DrawingStyle(0, 0.75, 0.12),
    DrawingStyle(0.5, 1, -0.1),
    DrawingStyle(0.5, 1, 0.1),
    DrawingStyle(1, 0.4),
    DrawingStyle(0.5, 0.9, 0, 0.6),
    DrawingStyle(0, 0.8, -0.08, 1),
    DrawingStyle(0, 1, 0.2),
]


def redraw(digits: Sequence[Mark], judges: Sequence[Network]) -> Images:
    """One image for each digit. Where the judges are unsure of the first style, or differ from the
    tracer, it is in the style that best shows what they all agree on."""

    def judge(images: Images) -> Floats:
        return np.asarray(np.mean([network.probabilities(images) for network in judges], 0))

    images = np.stack([_draw(digit.ink, STYLES[0]) for digit in digits])
    if not judges:
        return images
    readings = np.stack([digit.reading for digit in digits])
    agreement = judge(images)[np.arange(len(digits)), readings.argmax(1)]
    for row in np.flatnonzero(agreement < _CERTAIN).tolist():
        drawn = np.stack([_draw(digits[row].ink, style) for style in STYLES])
        votes = judge(drawn)
        support = votes[:, ((votes.mean(0) + 0.02) * readings[row]).argmax()]
        # The first style that is nearly as good as the best, so a steady digit does not flicker.
        images[row] = drawn[(support >= support.max() - 0.005).argmax()]
    return images


def cover(ink: Floats) -> Floats:
    """An ink map's log-odds as cover from 0 to 1, without the haze where ink is merely possible."""
    chances = chance(ink)
    return np.asarray((1.3 * chances / chances.max() - 0.2).clip(0, 1), np.float32)


def _draw(ink: Floats, style: DrawingStyle) -> Picture:
    strokes = cover(ink)
    moments, middle = cv2.moments(strokes), len(ink) / 2
    lean = style.upright * np.clip(moments["mu11"] / max(moments["mu02"], 1), -0.7, 0.7)
    down, across = np.indices((_ZOOM * len(ink),) * 2, np.float32) / _ZOOM - middle
    down += style.lift * middle * np.cos(np.pi * (down / (1.2 * middle)).clip(-0.5, 0.5))
    across = (
        across * np.exp(style.taper * down / middle * 1.5) / style.stretch + np.float32(lean) * down
    )
    large = cv2.remap(strokes, across + middle, down + middle, cv2.INTER_LINEAR)
    if style.stretch < 1:  # narrowing the digit must not narrow the pen
        large = cv2.dilate(large, np.ones((1, 1 + round(3 * _ZOOM * (1 - style.stretch)))))

    left, top, width, height = cv2.boundingRect((large > large.max() / 2).view(np.uint8))
    factor = BODY / max(width, height)
    crop = (large[top : top + height, left : left + width] * WHITE).astype(np.uint8)
    body = resized(crop, width * factor, height * factor).clip(0, WHITE)
    mass = cv2.moments(body)
    centre = np.array([mass["m10"], mass["m01"]]) / max(mass["m00"], 1)
    room = SIDE - np.array(body.shape[::-1])
    left, top = np.clip(np.rint(SIDE / 2 - centre), 0, room).astype(int)
    image = np.zeros((SIDE, SIDE), np.uint8)
    image[top : top + body.shape[0], left : left + body.shape[1]] = body
    return image
