"""Stages grey photographs of handwriting, and of things that are not handwriting."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from engine.common.arrays import Floats, Picture
from engine.common.boxes import Box
from engine.training.finder.glyphs import Glyph
from engine.training.finder.writing import Written, print_marks, spread, write

Shape = tuple[int, int]


class Staged(NamedTuple):
    """A scene before any noise."""

    pixels: Floats
    # How much of each pixel the digits' ink covers.
    ink: Floats
    digits: list[Written]
    # The part of `pixels` that the photo shows. It is all of them, unless a digit was cut out.
    window: Box


def stage(
    glyphs: Sequence[Glyph], clutter: Sequence[Picture], shape: Shape, size: float, rng: Generator
) -> Staged:
    """A sheet, or a board, with digits about `size` pixels tall. `clutter` shows behind it."""
    height, width = shape
    alone = rng.random() < 0.4
    ink, digits = write(glyphs, shape, size, alone, rng)
    window = Box(0, 0, width, height)
    if digits and rng.random() < (0.65 if alone else 0.15):
        window = _cut_out(_extent(digits), size, window, rng)
    cover = np.maximum(ink, print_marks(shape, size, digits, window, rng) * _peak(ink, rng))
    if rng.random() < 0.3:  # pencil or chalk
        cover *= 1 - rng.uniform(0, 0.6) * rng.random(shape, np.float32)
    if rng.random() < 0.25:
        paper = rng.uniform(0, 0.35) * rng.integers(2)
        tone = min(rng.uniform(paper + 0.3, 1.2), 1)
    else:
        paper = min(rng.uniform(0.45, 1.15), 1)
        tone = paper * 0.75 * rng.random() ** 1.5
    pixels = paper + cover * np.float32(tone - paper)
    if rng.random() < 0.25:  # the paper's grain, or what shows through it
        depth = rng.uniform(0, 0.12) * abs(tone - paper) * _peak(ink, rng)
        pixels += depth * (
            texture(shape, rng) if rng.random() < 0.6 else _standard(_photo(clutter, shape, rng))
        )
    if digits and rng.random() < 0.4:
        pixels = _held_up(pixels, digits, size, backdrop(clutter, shape, rng), rng)
    if rng.random() < 0.8:  # the rest are drawn in a program, or scanned and cleaned
        pixels = _lit(pixels, rng)
    return Staged(pixels.clip(0, 1).astype(np.float16), ink.astype(np.float16), digits, window)


def stage_clutter(clutter: Sequence[Picture], shape: Shape, rng: Generator) -> Staged:
    """A scene with no digit: a room, an object on a plain ground, or a blank sheet."""
    height, width = shape
    pixels, sort, window = backdrop(clutter, shape, rng), rng.random(), Box(0, 0, width, height)
    if sort < 0.2:
        outline = cv2.GaussianBlur(_standard(pixels), (0, 0), spread(0.5, 4, rng))
        outline = outline + rng.uniform(0, 2) * field(shape, rng.uniform(15, 40), rng)
        pixels = np.where(outline < rng.uniform(-1.5, 0), pixels, np.float32(rng.uniform(0.8, 1.3)))
    elif sort < 0.3:
        marks = print_marks(shape, spread(10, 40, rng), [], window, rng)
        pixels = _lit(rng.uniform(0.5, 1) * (1 - marks * rng.uniform(0.3, 1)), rng)
    if rng.random() < 0.35:  # a whole photo, as the top of its pyramid shows it
        size = (spread(0.18, 0.7, rng) * rng.uniform(0.7, 1.25, 2) * (width, height)).astype(int)
        edge = min(shape) // 10
        right, bottom = (edge + size).tolist()
        window = Box(edge, edge, right, bottom)
        small = cv2.resize(pixels, size.tolist(), interpolation=cv2.INTER_AREA)
        pixels[edge:bottom, edge:right] = small
    return Staged(pixels.clip(0, 1).astype(np.float16), np.zeros(shape, np.float16), [], window)


def backdrop(clutter: Sequence[Picture], shape: Shape, rng: Generator) -> Floats:
    """Part of a photo, or a surface such as wood, plaster or planks."""
    if rng.random() < 0.85:
        return _photo(clutter, shape, rng)
    surface = texture(shape, rng)
    if rng.random() < 0.5:  # growth rings and knots
        surface = np.abs(np.sin(surface * rng.uniform(1, 5))) ** spread(0.2, 2, rng) * 3 - 2
    return rng.uniform(0.2, 0.8) + spread(0.02, 0.2, rng) * (surface + 0.5 * texture(shape, rng))


def field(shape: Shape, cell: float, rng: Generator, stretch: float = 1) -> Floats:
    """Smooth random values of unit spread, in blobs `cell` wide and `stretch` times as tall."""
    knots = int(shape[0] / max(cell * stretch, 1)) + 2, int(shape[1] / max(cell, 1)) + 2
    grid = rng.standard_normal(knots, np.float32)
    return np.asarray(cv2.resize(grid, shape[::-1], interpolation=cv2.INTER_CUBIC), np.float32)


def texture(shape: Shape, rng: Generator) -> Floats:
    """A random field that is often drawn out into streaks, upright or level."""
    stretch = spread(1, 25, rng) if rng.random() < 0.6 else 1
    if rng.random() < 0.6:
        return field(shape, spread(1, 12, rng), rng, stretch)
    return field(shape[::-1], spread(1, 12, rng), rng, stretch).T.copy()


def _standard(pixels: Floats) -> Floats:
    return (pixels - pixels.mean()) / (pixels.std() + 0.01)


def _peak(ink: Floats, rng: Generator) -> float:
    """About as dark as the writing gets, which for a fine pen is far from black."""
    return min(float(ink.max() or 1) * rng.uniform(0.8, 1.6), 1)


def _extent(digits: Sequence[Written]) -> Box:
    boxes = np.array([digit.box for digit in digits])
    return Box(*boxes[:, :2].min(0), *boxes[:, 2:].max(0))


def _cut_out(writing: Box, size: float, whole: Box, rng: Generator) -> Box:
    margins = size * rng.uniform(-0.03, rng.choice([0.05, 0.4, 1]), 4)
    margins[::2] += rng.integers(2) * max(size - writing.width, 0) / 2
    edges = np.rint(writing + margins * (-1, -1, 1, 1)).clip(0, whole[2:] * 2)
    window = Box(*map(int, edges))
    return window if min(window.width, window.height) >= 4 else whole


def _photo(clutter: Sequence[Picture], shape: Shape, rng: Generator) -> Floats:
    photo = clutter[int(rng.integers(len(clutter)))]
    photo = (photo.T if rng.random() < 0.3 else photo)[
        :: rng.choice([1, -1]), :: rng.choice([1, -1])
    ]
    rows, columns = np.ceil(
        np.array(shape) * min(np.divide(photo.shape, shape)) * min(spread(0.2, 1.4, rng), 1)
    )
    top, left = (rng.random(2) * np.maximum(photo.shape - np.array([rows, columns]), 0)).astype(int)
    part = np.ascontiguousarray(photo[top : top + int(rows), left : left + int(columns)])
    blend = cv2.INTER_AREA if rows > shape[0] else cv2.INTER_CUBIC
    return (cv2.resize(part, shape[::-1], interpolation=blend) / np.float32(255)) ** spread(
        0.6, 1.6, rng
    )


def _held_up(
    sheet: Floats, digits: Sequence[Written], size: float, room: Floats, rng: Generator
) -> Floats:
    """The sheet ends a little way beyond its digits, and the room shows round it."""
    left, top, right, bottom = _extent(digits)
    outward = size * (rng.uniform(0.15, 1.5, 2) + rng.uniform(0, 0.5, (4, 2)))
    corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
    corners += outward * [(-1, -1), (1, -1), (1, 1), (-1, 1)]
    cover = np.zeros(sheet.shape, np.uint8)
    cv2.fillPoly(cover, [np.array(corners, np.int32)], (255,), cv2.LINE_AA)
    return room + cover / np.float32(255) * (sheet - room)


def _lit(pixels: Floats, rng: Generator) -> Floats:
    """Uneven light, perhaps a shadow's edge, and the lens's blur."""
    shape = len(pixels), pixels.shape[1]
    light = 1 + rng.uniform(0, 0.12) * field(shape, max(shape), rng)
    if rng.random() < 0.25:
        edge = field(shape, max(shape) * rng.uniform(0.3, 1), rng) * spread(1, 30, rng)
        light *= 1 - rng.uniform(0.1, 0.55) * edge.clip(0, 1)
    return np.asarray(
        cv2.GaussianBlur(pixels * light / light.max(), (0, 0), rng.uniform(0.2, 0.7)), np.float32
    )
