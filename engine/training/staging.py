"""Stages synthetic photographs of handwriting, to train and develop the digit detector."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from skimage.morphology import skeletonize

from engine.common.arrays import Floats, Picture
from engine.common.boxes import Box
from engine.noise.kinds import smooth_field
from engine.sources.mnist import Dataset
from engine.sources.pictures import grey, resized


class Staged(NamedTuple):
    picture: Picture
    boxes: list[Box]
    labels: list[int]
    light_ink: bool = False


def stage(data: Dataset, clutter: Sequence[Picture], rng: Generator) -> Staged:
    """A tight crop, a close-up, or a sheet held up in a room; some sheets are blank."""
    shot = rng.choice(["crop", "close", "room"], p=[0.3, 0.42, 0.28])
    if shot == "room":
        width, height = [(640, 480), (960, 540), (480, 640)][rng.integers(3)]
    else:
        width = int(rng.uniform(90, 480))
        height = int(width * rng.uniform(0.7, 1.6))
    area = Box(0, 0, width, height)
    if shot == "room":
        left, top = rng.uniform(0, 0.35, 2) * (width, height)
        area = Box(left, top, *(rng.uniform(0.65, 1.05, 2) * (width, height)))
    ink, boxes, labels = _write(data, (height, width), area, shot, rng)
    if shot == "crop" and boxes:
        margin = rng.uniform(0, 0.25) * rng.integers(2) * boxes[0].height
        side_margin = margin + rng.integers(2) * max(boxes[0].height - boxes[0].width, 0) / 2
        left, top = max(int(boxes[0].left - side_margin), 0), max(int(boxes[0].top - margin), 0)
        ink = ink[top : int(boxes[0].bottom + margin), left : int(boxes[0].right + side_margin)]
        boxes = [Box(*np.subtract(boxes[0], (left, top, left, top)))]

    light_ink = rng.random() < 0.2  # a board, or a screen
    pixels = _sheet(
        ink, light_ink, shot != "crop", max((box.height for box in boxes), default=80), rng
    )
    if shot == "room":
        pixels = _in_room(pixels, area, clutter[int(rng.integers(len(clutter)))], rng)
    picture = _photograph(pixels, shot != "crop", rng)
    if shot != "room" and rng.random() < 0.15:  # drawn in a program, or scanned and cleaned
        picture = (255 * (ink if light_ink else 1 - ink)).astype(np.uint8)
    if shot == "crop" and rng.random() < 0.7:
        factor = rng.uniform(12, 40) / max(picture.shape[:2])
        picture = resized(picture, picture.shape[1] * factor, picture.shape[0] * factor)
        boxes = [Box(*np.multiply(box, factor)) for box in boxes]
    return Staged(grey(picture) if rng.random() < 0.2 else picture, boxes, labels, light_ink)


def _write(
    data: Dataset, shape: tuple[int, int], area: Box, shot: str, rng: Generator
) -> tuple[Floats, list[Box], list[int]]:
    rows, columns = 1, 1
    if shot != "crop" and rng.random() < (0.6 if shot == "room" else 0.2):
        rows, columns = int(rng.integers(1, 4)), int(rng.integers(2, 6))
    room = min(area.height / rows / 1.3, area.width / columns / 1.1)
    size = room * (rng.uniform(0.7, 1) if shot == "crop" else rng.uniform(0.3, 1.15))
    pen = np.exp(rng.uniform(*np.log((0.05, 0.27) if shot == "crop" else (0.018, 0.2))))
    tilt, gap, line_gap = rng.normal(0, 6), rng.uniform(0.08, 0.5), rng.uniform(1.2, 1.7)
    ink = np.zeros(shape, np.float32)
    boxes, labels = [], []
    if size < 16 or (shot != "crop" and rng.random() < 0.08):
        return ink, [], []
    slack = np.maximum([area.width - columns * size, area.height - rows * size * 1.2], 0)
    start = np.array(area[:2]) + rng.uniform(0.1, 0.9, 2) * slack
    for row in range(rows):
        left = start[0]
        for _ in range(columns):
            index = int(rng.integers(len(data)))
            label = int(data.labels[index])
            glyph = _glyph(data.images[index], label, size * rng.uniform(0.8, 1.1), pen, tilt, rng)
            top = start[1] + row * size * line_gap + rng.normal(0, 0.05 * size)
            box = Box(int(left), int(top), int(left) + glyph.shape[1], int(top) + glyph.shape[0])
            left += glyph.shape[1] + gap * size
            if (
                top >= 0
                and box.right <= min(area.right, shape[1])
                and box.bottom <= min(area.bottom, shape[0])
            ):
                spot = ink[int(box.top) : int(box.bottom), int(box.left) : int(box.right)]
                np.maximum(spot, glyph, out=spot)
                boxes.append(box)
                labels.append(label)
    return ink, boxes, labels


def _glyph(
    image: Picture, label: int, size: float, pen: float, tilt: float, rng: Generator
) -> Floats:
    large = np.pad(cv2.GaussianBlur(resized(image, 112, 112), (0, 0), 2), 24)
    path = skeletonize(large > large.max() * 0.45).view(np.uint8)
    if label == 1 and rng.random() < 0.5:  # MNIST has few of the continental 1s and 7s
        path[:] = 0
        tip = np.array([rng.uniform(85, 100), 40])
        flag = np.add(tip, (-rng.uniform(15, 45), rng.uniform(15, 65)))
        cv2.polylines(
            path, [np.array([flag, tip, (rng.uniform(75, 100), 120)], np.int32)], False, (1,)
        )
        if rng.random() < 0.2:
            cv2.line(path, (62, 120), (112, 119), (1,))
    elif label == 7 and rng.random() < 0.5 and path[85].any():
        stem, reach = int(np.flatnonzero(path[85])[-1]), int(rng.uniform(12, 28))
        cv2.line(path, (stem - reach, 87), (stem + reach, 83), (1,))
    elif rng.random() < 0.12:
        path[:] = 0
        cv2.putText(path, str(label), (45, 120), int(rng.choice([0, 2, 3])), 3.6, (255,), 3)
        path = skeletonize(path > 100).view(np.uint8)
    if rng.random() < 0.2:  # the pen skipped, or a stroke stands apart
        points = np.argwhere(path)
        row, column = points[rng.integers(len(points))]
        cv2.circle(path, (int(column), int(row)), int(40 * pen + rng.uniform(2, 5)), (0,), -1)

    if pen > 0.1 and rng.random() < 0.4:  # the writer's own strokes, blots and all
        path, pen = (large > 110).view(np.uint8), pen - 0.1

    distance = cv2.distanceTransform(1 - path, cv2.DIST_L2, 5)
    zoom = size / 80
    warp = np.asarray(cv2.getRotationMatrix2D((80, 80), tilt + rng.normal(0, 4), zoom), float)
    warp[0, :2] *= rng.uniform(0.65, 1.15)
    warp[:, 2] = 80 * zoom - warp[:, :2] @ (80, 80)
    distance = zoom * cv2.warpAffine(distance, warp, (int(160 * zoom),) * 2, borderValue=(99,))
    swell = 1 + rng.uniform(0, 0.8) * (smooth_field((1, *distance.shape), 6, rng)[0, ..., 0] - 0.5)
    glyph = np.clip(max(pen * size / 2, 0.5 * zoom + 0.5) * swell + 0.5 - distance, 0, 1)
    left, top, width, height = cv2.boundingRect((glyph > 0.2).view(np.uint8))
    return glyph[top : top + max(height, 1), left : left + max(width, 1)]


def _sheet(ink: Floats, light_ink: bool, has_margin: bool, size: float, rng: Generator) -> Floats:
    height, width = ink.shape
    if light_ink:
        paper = rng.uniform(0, 0.3) * rng.uniform(0.6, 1, 3)
        colour = np.maximum(rng.uniform(0.3, 1, 3), rng.uniform(0.4, 1))
    else:
        paper = rng.uniform(0.6, 1.05) * rng.uniform(0.93 if rng.random() < 0.85 else 0.5, 1, 3)
        tint = rng.uniform(0, 0.8, 3) if rng.random() < 0.5 else np.full(3, rng.uniform(0, 0.7))
        colour = paper * tint
    pressure = 1 - rng.uniform(0, 0.6) * smooth_field((1, height, width), 14, rng)[0, ..., 0]
    grain = 1 - rng.uniform(0, 0.5) * rng.integers(2) * rng.random(ink.shape, np.float32)
    marks = np.zeros(ink.shape, np.uint8)
    if has_margin:
        _print_marks(marks, size, rng)
    covered = np.minimum(ink * pressure * grain + marks / np.float32(255), 1.1)[..., None]
    return paper.astype(np.float32) + covered * (colour - paper).astype(np.float32)


def _print_marks(marks: Picture, size: float, rng: Generator) -> None:
    """Ruling, the edges of a form's box, specks and creases."""
    height, width = marks.shape

    def line(start: ArrayLike, end: ArrayLike, shade: float, thickness: int) -> None:
        ends = np.array([start, end], np.int32)
        cv2.polylines(marks, [ends], False, (255 * shade,), thickness, cv2.LINE_AA)

    if rng.random() < 0.3:
        spacing, slope = max(size * rng.uniform(0.2, 1.3), 9), rng.normal(0, 0.06)
        shade, thickness, squared = rng.uniform(0.1, 0.55), 1 + int(size > 120), rng.random() < 0.5
        for at in np.arange(rng.uniform(-120, -100), max(height, width) + 100, spacing):
            line((0, at), (width, at + slope * width), shade, thickness)
            if squared:
                line((at, 0), (at - slope * height, height), shade, thickness)
    if rng.random() < 0.35:
        inset = rng.uniform(0, 0.07, (4, 2)) ** 2 * 14 * (width, height)
        corners = np.abs(np.array([(0, 0), (width, 0), (width, height), (0, height)]) - inset)
        shade, thickness = rng.uniform(0.2, 1), int(rng.integers(1, 3 + width // 60))
        for side in np.flatnonzero(rng.random(4) < 0.45):
            line(corners[side], corners[side - 1], shade, thickness)
    for _ in range(rng.integers(4)):
        at = rng.random(2) * (width, height)
        line(at, at + rng.normal(0, 0.03 * size, 2), rng.uniform(0.2, 1), int(rng.integers(1, 3)))
    for _ in range(rng.integers(3)):
        at = rng.random(2) * (width, height)
        line(
            at, at + rng.normal(0, 0.4 * width, 2), rng.uniform(0.02, 0.14), int(rng.integers(1, 7))
        )


def _in_room(sheet: Floats, area: Box, room: Picture, rng: Generator) -> Floats:
    height, width, _ = sheet.shape
    left, top, right, bottom = area
    outward = rng.uniform(0, 25, (4, 2)) * [(-1, -1), (1, -1), (1, 1), (-1, 1)]
    corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)]) + outward
    cover = np.zeros((height, width), np.uint8)
    cv2.fillPoly(cover, [corners.astype(np.int32)], (1,))
    behind = np.atleast_3d(resized(room, width, height)) * np.float32(rng.uniform(0.4, 1) / 255)
    pixels = np.where(cover[..., None], sheet, behind)
    thumb = corners[rng.integers(4)].astype(int).tolist()
    skin = (np.array([0.9, 0.68, 0.56]) * rng.uniform(0.3, 1)).tolist()
    cv2.ellipse(pixels, thumb, (45, 16), rng.uniform(0, 180), 0, 360, skin, -1)
    return pixels


def _photograph(pixels: Floats, shadows: bool, rng: Generator) -> Picture:
    height, width, _ = pixels.shape
    light = np.ones((height, width, 1), np.float32)
    if shadows and rng.random() < 0.65:
        light = 1 - rng.uniform(0, 0.5) * smooth_field((1, height, width), 3, rng)[0]
        if rng.random() < 0.4:
            edge = smooth_field((1, height, width), 3, rng)[0] - 0.5
            light *= 1 - rng.uniform(0.1, 0.5) * np.clip(edge * rng.uniform(5, 80), 0, 1)
    blurred = cv2.GaussianBlur(
        pixels * light * rng.uniform(0.6, 1.15), (0, 0), rng.uniform(0.3, 1.2)
    )
    grain = rng.exponential(0.01) * rng.standard_normal((height, width, 1), np.float32)
    picture = (np.clip(blurred + grain, 0, 1) * 255).astype(np.uint8)
    _, packed = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(40, 96))])
    return np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR), np.uint8)
