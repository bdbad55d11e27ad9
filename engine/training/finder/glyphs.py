"""The pen paths that staged scenes are written with: MNIST's, drawn forms, and printed type."""

from pathlib import Path
from typing import NamedTuple

import cv2
import matplotlib
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont
from scipy.interpolate import make_interp_spline
from skimage.morphology import skeletonize

from engine.common.arrays import Floats, Picture
from engine.noise.kinds import smooth_field
from engine.sources.mnist import Dataset
from engine.sources.pictures import resized

# A path is drawn about BODY pixels tall, in the middle of a square of CANVAS pixels.
CANVAS = 112
BODY = 60
# Distances are kept in 8 bits, in this many steps to a pixel.
STEPS = 8

# Ways to write each digit, many of which MNIST lacks. A stroke is a curve through x,y points on a
# grid of 100, and "|" starts the next stroke.
FORMS = {
    0: [
        "50,0 22,25 22,75 50,100 78,72 76,22 50,0",
        "58,2 25,22 20,72 48,100 78,70 76,20 52,2 32,14",
        "42,4 20,45 34,96 70,84 80,36 60,4",
        "50,0 26,24 20,50 26,76 50,100 | 50,100 74,76 80,50 74,24 50,0",
    ],
    1: [
        "52,0 50,50 48,100",
        "32,22 56,0 | 56,0 54,100",
        "16,52 42,28 62,0 | 62,0 60,50 60,100",
        "14,74 42,38 60,0 | 60,0 62,50 66,100",
        "28,26 52,0 | 52,0 50,100 | 24,100 78,99",
        "20,44 44,26 58,0 | 58,0 52,100 | 28,100 78,98",
    ],
    2: [
        "22,24 46,0 74,20 56,60 18,100 | 18,100 50,97 84,98",
        "24,20 50,0 72,28 52,80 24,100 16,82 40,76 84,100",
        "20,6 48,2 74,2 | 74,2 48,50 20,98 | 20,98 52,96 86,96",
        "38,36 24,18 48,0 70,24 48,70 18,100 | 18,100 38,88 62,100 86,88",
    ],
    3: [
        "24,14 52,0 72,22 42,46 | 42,46 76,66 56,98 20,88",
        "22,2 76,0 | 76,0 42,42 | 42,42 76,62 58,98 20,90",
        "28,8 58,0 66,22 36,44 | 36,44 70,54 68,84 26,100",
    ],
    4: [
        "62,0 14,68 | 14,68 88,68 | 62,0 62,100",
        "26,0 18,54 | 18,54 80,52 | 70,2 66,100",
        "48,0 30,38 16,70 | 16,70 86,68 | 60,42 58,100",
        "24,0 20,38 40,54 70,42 | 74,0 70,50 68,100",
        "52,0 18,62 | 18,62 72,62 | 72,28 66,100",
        "40,0 24,50 24,74 50,76 84,70 | 62,52 60,100",
    ],
    5: [
        "78,0 32,2 | 32,2 26,44 | 26,44 58,40 76,68 52,100 20,88",
        "84,0 38,8 | 34,6 30,42 | 30,42 66,54 64,90 22,98",
        "80,0 44,6 30,30 62,52 66,86 22,98",
        "34,0 28,46 | 28,46 62,44 72,78 44,100 22,84 | 34,14 84,4",
    ],
    6: [
        "68,0 34,28 22,74 48,100 76,76 54,52 24,70",
        "56,0 30,46 28,88 56,98 74,70 52,60 38,96",
        "76,14 54,0 26,30 24,78 50,100 76,74 52,46 24,62",
    ],
    7: [
        "18,2 80,0 | 80,0 56,50 38,100",
        "18,4 76,0 | 76,0 56,50 42,100 | 30,54 84,50",
        "18,24 20,2 | 20,2 78,2 | 78,2 60,50 52,100",
        "16,14 30,0 52,8 76,0 | 76,0 58,50 44,100 | 28,56 56,50 84,52",
        "26,6 66,0 | 66,0 64,50 56,100 | 36,52 86,46",
    ],
    8: [
        "72,14 48,0 26,20 50,48 74,78 48,100 24,78 52,46 72,14",
        "50,0 28,20 50,44 72,20 50,0 | 50,44 22,72 50,100 78,72 50,44",
        "66,4 36,4 32,28 62,62 58,96 28,92 40,58 82,8",
    ],
    9: [
        "72,12 46,0 22,24 42,48 72,28 | 74,6 70,52 64,100",
        "72,14 46,0 22,24 44,48 74,28 | 72,10 76,56 58,96 22,88",
        "70,8 42,2 24,28 46,44 72,20 | 72,8 72,60 54,98 26,96 20,78",
        "76,34 50,52 24,30 48,0 76,26 64,68 36,100",
        "68,4 36,6 26,32 52,42 70,30 | 70,18 72,70 52,98 20,98",
    ],
}
_FONTS = ("DejaVuSans", "DejaVuSerif", "DejaVuSansMono", "STIXGeneral", "cmss10", "cmr10")


class Glyph(NamedTuple):
    """One way of writing a digit."""

    label: int
    # Each pixel's distance from the path.
    distance: Picture
    # The path's convex hull, as (x, y) rows.
    hull: Floats


def make_glyphs(data: Dataset, count: int, rng: Generator) -> list[Glyph]:
    """`count` glyphs, of which most trace the digits of `data`."""
    glyphs = []
    for row in rng.integers(len(data), size=count):
        label, source = int(data.labels[row]) % 10, rng.random()
        if source < 0.58:
            path = _traced(data.images[row])
        else:
            path = _drawn(label, rng) if source < 0.94 else _printed(label, rng)
        path[CANVAS // 2, CANVAS // 2] |= not path.any()  # a blank image has no path
        distance = cv2.distanceTransform(1 - path, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
        hull = cv2.convexHull(cv2.findNonZero(path)).reshape(-1, 2).astype(np.float32)
        glyphs.append(Glyph(label, (distance * STEPS).clip(0, 255).astype(np.uint8), hull))
    return glyphs


def random_font(size: float, rng: Generator) -> ImageFont.FreeTypeFont:
    """One of the typefaces that come with Matplotlib."""
    path = Path(matplotlib.get_data_path(), "fonts", "ttf", f"{rng.choice(_FONTS)}.ttf")
    return ImageFont.truetype(path, round(size))


def _traced(image: Picture) -> Picture:
    side = BODY * 28 // 20
    large = np.pad(cv2.GaussianBlur(resized(image, side, side), (0, 0), 1.3), (CANVAS - side) // 2)
    return np.asarray(skeletonize(large > large.max() * 0.5), np.uint8)


def _drawn(label: int, rng: Generator) -> Picture:
    path = np.zeros((CANVAS, CANVAS), np.uint8)
    bend = rng.uniform(8, 30) * (smooth_field((2, 101, 101), 3, rng)[..., 0] - 0.5)
    moved: dict[str, Floats] = {}  # strokes that share a point go on sharing it
    for stroke in str(rng.choice(FORMS[label])).split("|"):
        for point in stroke.split():
            x, y = map(int, point.split(","))
            moved.setdefault(point, (x, y) + bend[:, y, x] + rng.normal(0, 2.5, 2))
        points = np.array([moved[point] for point in stroke.split()])
        curve = make_interp_spline(np.linspace(0, 1, len(points)), points, min(len(points) - 1, 2))
        line = (curve(np.linspace(0, 1, 40)) - 50) * BODY / 100 + CANVAS / 2
        cv2.polylines(path, [np.rint(line).astype(np.int32)], False, (1,))
    return path


def _printed(label: int, rng: Generator) -> Picture:
    image, font = Image.new("L", (CANVAS, CANVAS)), random_font(1.4 * BODY, rng)
    ImageDraw.Draw(image).text((CANVAS / 2, (CANVAS + BODY) / 2), str(label), 255, font, "ms")
    return np.asarray(skeletonize(np.asarray(image) > 100), np.uint8)
