"""Fits a chart's words on the page: fonts that have their characters, and line breaks."""

import textwrap
from collections.abc import Iterator
from dataclasses import is_dataclass
from functools import cache

from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.textpath import text_to_path

from engine.charts.panels import Chart

# It comes with matplotlib, so a figure looks the same on every machine.
_USUAL = "DejaVu Sans"


def fonts_for(chart: Chart) -> tuple[list[str], str]:
    """The font families that a chart's words need, and the characters that no font has."""
    characters = sorted({each for text in _texts(chart) for each in text if each.isprintable()})
    families = {each: _family_with(each) for each in characters}
    missing = "".join(each for each, family in families.items() if family is None)
    return list(dict.fromkeys([_USUAL, *filter(None, families.values())])), missing


def inches(text: str, points: float) -> float:
    """The width of the text's longest line, in type of that size."""
    font = FontProperties(size=points)
    widths = (
        text_to_path.get_text_width_height_descent(line, font, ismath=False)[0]
        for line in text.splitlines()
    )
    return max(widths, default=0) / 72


def wrapped(text: str, points: float, room: float) -> str:
    """The text with line breaks, so that it is at most `room` inches wide."""
    fitted, letters = text, len(text)
    while (width := inches(fitted, points)) > room and letters > 1:
        longest = max(map(len, fitted.splitlines()))
        letters = max(1, min(letters - 1, int(longest * room / width)))
        fitted = "\n".join(textwrap.fill(line, letters) for line in text.splitlines())
    return fitted


@cache
def _family_with(character: str) -> str | None:
    if get_font(findfont(FontProperties(family=[_USUAL]))).get_char_index(ord(character)):
        return _USUAL
    # Last Resort has a box for every character.
    plain = (
        entry
        for entry in sorted(fontManager.ttflist, key=lambda entry: entry.name)
        if (entry.style, entry.weight) == ("normal", 400) and "Last Resort" not in entry.name
    )
    found = (each.name for each in plain if get_font(each.fname).get_char_index(ord(character)))
    return next(found, None)


def _texts(value: object) -> Iterator[str]:
    """Every string in a chart or a part of one, but for the recipe, which is not drawn."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)
    elif is_dataclass(value):
        yield from _texts({name: each for name, each in vars(value).items() if name != "recipe"})
