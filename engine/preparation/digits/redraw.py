"""Redraws found ink as MNIST does: 20 pixels tall, centred by mass, with its stroke width."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from engine.common.arrays import Floats, Images, Picture
from engine.networks.network import Network
from engine.sources.mnist import SIDE
from engine.sources.pictures import resized

BODY = 20
_ZOOM = 4
_MARGIN = 30
_CERTAIN = 0.995
# As in MNIST. Strokes at full white look clipped, which the estimator takes for Poisson noise.
_INK = 253


class DrawingStyle(NamedTuple):
    stroke: float  # in pixels of the result
    upright: float  # how much of the slant is taken out
    stretch: float  # of the width
    lift: float = 0  # how far the middle rises, as a share of the height


# Chosen on validation digits redrawn with a thin pen, and on generated continental forms.
STYLES = [
    DrawingStyle(2.2, 0.5, 1),
    DrawingStyle(2.1, 0, 1),
    DrawingStyle(2.6, 1, 1),
    DrawingStyle(2.1, 1, 1.3),
    DrawingStyle(2.3, 0.5, 0.75),
    DrawingStyle(2.3, 0, 0.75, 0.12),
    DrawingStyle(2.3, 0.5, 1, -0.1),
    DrawingStyle(2.2, 0.5, 1, 0.08),
]


def redraw(inks: Sequence[tuple[Picture, float]], judges: Sequence[Network]) -> Images:
    """One image for each (ink, strength). Where the judges are unsure of the first view, it is the
    one of several that best shows what they agree on."""

    def judge(images: Images) -> Floats:
        return np.asarray(np.mean([network.probabilities(images) for network in judges], 0))

    shapes = [_enlarged(ink, strength) for ink, strength in inks]
    images = np.stack([_draw(shape, STYLES[0]) for shape in shapes])
    if not judges or not len(unsure := np.flatnonzero(judge(images).max(1) < _CERTAIN)):
        return images
    drawn = np.array(
        [[images[row], *(_draw(shapes[row], view) for view in STYLES[1:])] for row in unsure]
    )
    votes = judge(drawn.reshape(-1, SIDE, SIDE)).reshape(len(unsure), len(STYLES), -1)
    rows, agreed = np.arange(len(unsure)), votes.mean(1).argmax(1)
    support = votes[rows, :, agreed]
    # The first view that is nearly as good as the best, so that a steady digit does not flicker.
    images[unsure] = drawn[rows, (support >= support.max(1, keepdims=True) - 0.005).argmax(1)]
    return images


def _enlarged(ink: Picture, strength: float) -> Picture:
    """The strokes as a mask, a few times the final size, with room to grow and lean."""
    factor = BODY * _ZOOM / max(ink.shape)
    # A thin pen fades where it moves fast; with a fat one, a low level would close the loops.
    is_thin = np.count_nonzero(ink > strength / 2) < 0.2 * max(ink.shape) ** 2
    level = (0.28 if is_thin else 0.45) * strength
    if factor < 1:  # threshold first, or a hairline would fade away
        ink, level = (ink > level).view(np.uint8) * np.uint8(255), 60
    padded = np.pad(ink, 1)
    large = resized(padded, padded.shape[1] * factor, padded.shape[0] * factor)
    return np.pad((large > min(level, large.max() / 2)).view(np.uint8) * np.uint8(255), _MARGIN)


def _draw(shape: Picture, view: DrawingStyle) -> Picture:
    if view.lift:
        rows, tall = np.arange(len(shape)), len(shape) - 2 * _MARGIN
        bulge = np.sin(np.pi * np.clip((rows - _MARGIN) / tall, 0, 1))
        shape = shape[np.rint(rows + view.lift * tall * bulge).astype(int)]
    moments = cv2.moments(shape, binaryImage=True)
    lean = view.upright * np.clip(moments["mu11"] / max(moments["mu02"], 1), -0.7, 0.7)
    height, width = shape.shape
    shift = width * (1 - view.stretch) / 2 + view.stretch * lean * height / 2
    warp = np.array([[view.stretch, -view.stretch * lean, shift], [0, 1, 0]], np.float32)
    shape = (cv2.warpAffine(shape, warp, (width, height)) > 100).view(np.uint8)

    outlines, _ = cv2.findContours(shape, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    if not outlines:
        return np.zeros((SIDE, SIDE), np.uint8)
    stroke = (
        2 * np.count_nonzero(shape) / max(sum(cv2.arcLength(line, True) for line in outlines), 1)
    )
    # Growing the stroke also grows the digit, which is then shrunk more.
    size, share = max(cv2.boundingRect(shape)[2:]), view.stroke / BODY
    growth = (share * size - stroke) / (1 - share)
    # Thinning stops early: where strokes have run together, it would break the thinner ones.
    radius = round(growth / 2 if growth > 0 else max(growth / 3, -stroke / 6))
    if radius:
        pen = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * abs(radius) + 1,) * 2)
        shape = np.asarray((cv2.dilate if radius > 0 else cv2.erode)(shape, pen), np.uint8)

    left, top, width, height = cv2.boundingRect(shape)
    factor = BODY / max(width, height, 1)
    crop = shape[top : top + max(height, 1), left : left + max(width, 1)] * np.uint8(_INK)
    body = resized(crop, width * factor, height * factor)
    mass = cv2.moments(body)
    centre = np.array([mass["m10"], mass["m01"]]) / max(mass["m00"], 1)
    left, top = np.clip(np.rint(SIDE / 2 - centre), 0, SIDE - np.array(body.shape[::-1])).astype(
        int
    )
    image = np.zeros((SIDE, SIDE), np.uint8)
    image[top : top + body.shape[0], left : left + body.shape[1]] = body
    return image
