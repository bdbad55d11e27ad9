"""What the finder could not make out in a frame, so that no answer claims more than it knows."""

import numpy as np

from engine.preparation.digits.finder import IN_LINE, MAX_DIGITS, Findings
from engine.preparation.digits.lines import in_line
from engine.preparation.digits.networks import chance
from engine.preparation.digits.views import SMALLEST


def certainty(found: Findings) -> float:
    """The chance, at best, that each digit is real and legible, and that none beside it is lost."""
    chances = [digit.reading.max() * chance(digit.evidence) for digit in found.digits]
    chances.extend(
        chance(IN_LINE - mark.evidence)
        for mark in found.others
        if any(in_line(mark.box, digit.box) for digit in found.digits)
    )
    return float(np.min([1, *chances]))


def limit_reached(found: Findings) -> str:
    """A message for the user if the frame is past one of the finder's limits."""
    if len(found.digits) >= MAX_DIGITS:
        return f"Only {MAX_DIGITS:,} digits are read in one picture. Cut it into parts."
    marks = found.digits + found.others
    tiny = [mark.box for mark in marks if mark.size < SMALLEST and mark.evidence > IN_LINE]
    if any(in_line(box, other) for row, box in enumerate(tiny) for other in tiny[:row]):
        return "Some writing is too small to be sure of. Crop the picture, or come closer."
    return ""
