"""How the boxes of digits make lines of writing."""

from collections.abc import Sequence

import numpy as np

from engine.common.boxes import Box


def reading_order(boxes: Sequence[Box]) -> list[list[int]]:
    """Indices into `boxes`, line by line. A line follows its last digit, so it may slope."""
    lines: list[list[int]] = []
    for index in sorted(range(len(boxes)), key=lambda index: boxes[index].left):
        shares = [_shared_height(boxes[index], boxes[line[-1]]) for line in lines]
        if shares and max(shares) > 0.35:
            lines[int(np.argmax(shares))].append(index)
        else:
            lines.append([index])
    return sorted(lines, key=lambda line: np.mean([boxes[index].bottom for index in line]))


def in_line(one: Box, other: Box, spaced: bool = False) -> bool:
    """Whether two marks stand side by side as the digits of a number do or, if `spaced`, as
    separate numbers do."""
    shorter, taller = sorted((one.height, other.height))
    gap = max(one.left - other.right, other.left - one.right)
    return (
        shorter > 0.5 * taller
        and gap < (3 if spaced else 1.5) * taller
        and _shared_height(one, other) > 0.5
    )


def _shared_height(one: Box, other: Box) -> float:
    return (min(one.bottom, other.bottom) - max(one.top, other.top)) / min(one.height, other.height)
