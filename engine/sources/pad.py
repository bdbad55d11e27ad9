"""Turns the drawing pad's strokes into a picture."""

import cv2
import numpy as np

from engine.common.arrays import Picture

# Points as (x, y), each from 0 to 1.
Stroke = tuple[tuple[float, float], ...]
WIDTH, HEIGHT = 400, 300
PEN, INK = 12, 30


def draw_strokes(strokes: tuple[Stroke, ...]) -> Picture:
    """The pad's strokes as ink on paper."""
    paper = np.full((HEIGHT, WIDTH), 250, np.uint8)
    for stroke in filter(None, strokes):
        points = np.rint(np.clip([stroke[0], *stroke], 0, 1) * (WIDTH, HEIGHT)).astype(np.int32)
        cv2.polylines(paper, [points], False, (INK,), PEN, cv2.LINE_AA)
    return paper
