"""Writes lines of digits, and prints what else a sheet carries: ruling, boxes, words, specks."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from engine.common.arrays import Floats, Picture
from engine.common.boxes import Box
from engine.training.finder.glyphs import BODY, STEPS, Glyph, random_font

# Letters that look like a digit are left out, since nothing could tell them from one.
_LETTERS = list("AEFHKMNPRUVWXYacdefhkmnprtuvwxy+=#%?")


class Written(NamedTuple):
    """One digit in a scene."""

    glyph: Glyph
    # The affine map from the glyph's pixels to the scene's.
    warp: Floats
    box: Box

    def distance(self, view: Floats, width: int, height: int) -> Floats:
        """Each pixel's distance from the path, in a `view`: an affine map of the scene."""
        warp = view @ np.vstack([self.warp, (0, 0, 1)])
        far = cv2.warpAffine(self.glyph.distance, warp, (width, height), borderValue=(255,))
        return far * np.float32(np.sqrt(abs(np.linalg.det(warp[:, :2]))) / STEPS)


def spread(low: float, high: float, rng: Generator) -> float:
    """A random number between the two, even on a logarithmic scale."""
    return float(low * (high / low) ** rng.random())


def write(
    glyphs: Sequence[Glyph], shape: tuple[int, int], size: float, alone: bool, rng: Generator
) -> tuple[Floats, list[Written]]:
    """The ink's cover, from 0 to 1, and the digits: lines about `size` tall, or one `alone`."""
    height, width = shape
    rows, columns = (1, 1) if alone else (int(rng.integers(1, 5)), int(rng.integers(2, 9)))
    pen = size * spread(0.012, 0.3 if alone else 0.19, rng)
    gap = rng.uniform(-0.14, 0.06) if rng.random() < 0.22 else spread(0.05, 0.9, rng)
    slope, slant, wide = rng.normal(0, 0.07), rng.normal(-0.05, 0.16), spread(0.7, 1.35, rng)
    leading, uneven = size * rng.uniform(1.15, 2) + pen, rng.uniform(0, 0.14)
    extent = np.array([columns * (size * (0.65 + gap) + pen), size + (rows - 1) * leading])
    start = rng.uniform(0.05, 0.95, 2) * ((width, height) - extent)
    ink, digits = np.zeros(shape, np.float32), []
    for row in range(rows):
        left = start[0]
        for _ in range(columns):
            glyph = glyphs[int(rng.integers(len(glyphs)))]
            turn, lean, tall, fat, drop, extra = rng.normal(
                0, (0.06, 0.06, uneven, 0.1, 0.05, 0.04)
            )
            turn += slope
            linear = np.array([[wide * np.exp(fat), slant + lean - turn], [turn, 1]])
            linear *= size * np.exp(tall) / BODY
            points = glyph.hull @ linear.T
            low, high = points.min(0) - pen / 2, points.max(0) + pen / 2
            middle = start[1] + row * leading + size * (0.5 + drop) + slope * (left - start[0])
            shift = np.array([left - low[0], middle - (low[1] + high[1]) / 2])
            box = Box(*map(float, (*(low + shift + 0.5), *(high + shift + 0.5))))
            left += box.width + size * (gap + extra)
            if box.shared_area(Box(0, 0, width, height)):
                digits.append(Written(glyph, np.column_stack([linear, shift]), box))
                _ink_in(ink, digits[-1], pen, rng)
    return ink, digits


def print_marks(
    shape: tuple[int, int], size: float, digits: Sequence[Written], window: Box, rng: Generator
) -> Floats:
    """Everything on the sheet that is no digit, as cover from 0 to 1."""
    height, width = shape
    marks = np.zeros((2 * height, 2 * width), np.uint8)  # twice the size, for lines under a pixel
    thickness = max(1, round(2 * size * spread(0.015, 0.08, rng)))

    def line(start: ArrayLike, end: ArrayLike, shade: float, thickness: int = thickness) -> None:
        ends = (2 * np.array([start, end])).astype(np.int32)
        cv2.polylines(marks, [ends], False, (255 * shade,), thickness, cv2.LINE_AA)

    if rng.random() < 0.22:  # ruled or squared paper
        spacing, slope = max(size * spread(0.35, 2, rng), 5), rng.normal(0, 0.06)
        shade, squared = spread(0.1, 0.9, rng), rng.random() < 0.4
        for at in np.arange(-0.2 * width - spacing * rng.random(), 1.2 * max(shape), spacing):
            line((0, at), (width, at + slope * width), shade, 1 + thickness // 3)
            if squared:
                line((at, 0), (at - slope * height, height), shade, 1 + thickness // 3)
    if digits and rng.random() < 0.2:  # a line to write on
        box, slope = digits[int(rng.integers(len(digits)))].box, rng.normal(0, 0.04)
        foot = np.array([box.left, box.bottom + size * rng.uniform(-0.15, 0.2)])
        before, after = np.outer(size * rng.uniform((0.3, 1), 7), (1, slope))
        line(foot - before, foot + after, rng.uniform(0.6, 1))
    if digits and rng.random() < 0.08:  # a form's boxes
        for digit in digits:
            left, top, right, bottom = digit.box + size * np.array([-0.25, -0.25, 0.25, 0.25])
            if not any(
                Box(left, top, right, bottom).shared_area(d.box) for d in digits if d is not digit
            ):
                corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
                for side in range(4):
                    line(corners[side], corners[side - 1], 0.8)
    if window.area < height * width and rng.random() < 0.4:  # a box's edges, cut out with the digit
        left, top, right, bottom = window + rng.exponential(0.04 * size, 4) * (1, 1, -1, -1) - 0.5
        corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
        for side in np.flatnonzero(rng.random(4) < 0.45).tolist():
            line(corners[side], corners[side - 1], rng.uniform(0.4, 1))
    for _ in range(rng.integers(4)):  # specks and dashes
        at = rng.random(2) * (width, height)
        line(at, at + size * rng.normal(0, (0.12, 0.04)), rng.uniform(0.2, 1))
    for _ in range(rng.integers(3)):  # creases, and now and then a long stroke
        at, reach = rng.random(2) * (width, height), rng.normal(0, 2 * width, 2)
        line(at - reach, at + reach, spread(0.02, 0.15 if rng.random() < 0.85 else 1, rng))
    if rng.random() < 0.14 and size < height / 2:
        np.maximum(marks, _words((2 * height, 2 * width), 2 * size, digits, rng), out=marks)
    shrunk = cv2.resize(marks, (width, height), interpolation=cv2.INTER_AREA)
    return np.asarray(shrunk, np.float32) / 255


def _ink_in(ink: Floats, digit: Written, pen: float, rng: Generator) -> None:
    left, top = max(int(digit.box.left - pen) - 2, 0), max(int(digit.box.top - pen) - 2, 0)
    spot = ink[top : int(digit.box.bottom + pen) + 3, left : int(digit.box.right + pen) + 3]
    size = spot.shape[::-1]
    distance = digit.distance(np.array([[1, 0, -left], [0, 1, -top]], float), *size)
    swell, pressure = (cv2.resize(each, size) for each in rng.random((2, 5, 5), np.float32))
    pens = pen * (1 + rng.uniform(0, 0.9) * (swell - 0.5))
    # A pen finer than a pixel is drawn one pixel wide, and as much paler.
    cover = np.clip(np.maximum(pens, 1.2) / 2 + 0.5 - distance, 0, 1) * np.minimum(pens / 1.2, 1)
    fading = np.clip(1.3 - 1.5 * rng.random() ** 2 * pressure, 0.1, 1)
    np.maximum(spot, cover * fading, out=spot)


def _words(
    shape: tuple[int, int], size: float, digits: Sequence[Written], rng: Generator
) -> Picture:
    """Printed letters, clear of the digits."""
    image, font = Image.new("L", shape[::-1]), random_font(size * spread(0.6, 1.8, rng), rng)
    draw = ImageDraw.Draw(image)
    for _ in range(4):
        word = "".join(rng.choice(_LETTERS, rng.integers(1, 7)))
        at = tuple(rng.uniform(-0.1, 0.8, 2) * shape[::-1])
        box = Box(*np.divide(draw.textbbox(at, word, font), 2))
        if not any(box.shared_area(digit.box) for digit in digits):
            draw.text(at, word, 255, font)
    return np.asarray(image)
