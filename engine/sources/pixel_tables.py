"""Reads tables with one image in each row, such as Kaggle's CSV of MNIST."""

import csv
import gzip
import math
import re
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.common.errors import UserError
from engine.sources.idx import MAX_BYTES

TABLE_NAME = re.compile(r".*\.[ct]sv(\.gz)?", re.IGNORECASE)
_FEWEST_PIXELS = 64
_SEPARATORS = ",;\t"
_LABEL_COLUMN = re.compile(r"(label|class|target|digit|category)s?|y", re.IGNORECASE)
_INDEX_COLUMN = re.compile(r"|id|index|image_?id|unnamed: 0", re.IGNORECASE)


def is_pixel_table(path: Path) -> bool:
    """Whether a table is wide enough to hold images."""
    try:
        return any(_is_wide(line) for _, line in islice(_lines(path), 20))
    except UserError:
        return False


def read_pixel_table(path: Path) -> tuple[NDArray[np.float32], NDArray[np.str_] | None]:
    """A row of pixels for each image, and the labels if there is a column of them."""
    lines = [(number, line) for number, line in _lines(path) if line.strip(f'{_SEPARATORS}" \n')]
    # Titles and notes may stand above the table.
    lines = lines[next((at for at, each in enumerate(lines) if _is_wide(each[1])), len(lines)) :]
    if not lines:
        raise UserError(f"{path} has no rows of pixels. Each row needs a label and a square image.")
    separator = max(_SEPARATORS, key=lambda each: lines[0][1].count(each) * (1 + (each != ",")))
    first = _cells(lines[0][1], separator)
    header = first if _is_header(first) else None
    lines = lines[bool(header) :]
    if not lines:
        raise UserError(f"{path} has a header, and no images.")
    sample = [_cells(line, separator) for _, line in lines[:200]]
    label, pixels = _columns(
        path, header, [row for row in sample if len(row) == len(first)] or [first]
    )
    # Where the separator is no comma, a comma is a decimal point.
    rows = [line if separator == "," else line.replace(",", ".") for _, line in lines]
    options: dict[str, Any] = {"delimiter": separator, "quotechar": '"', "comments": None}
    try:
        if any(len(_cells(row, separator)) != len(first) for row in _odd(rows, lines, separator)):
            raise ValueError
        values = np.loadtxt(rows, np.float32, usecols=pixels, ndmin=2, **options)
        if label is None:
            return values, None
        return values, np.loadtxt(rows, object, usecols=label, ndmin=1, **options).astype(str)
    except ValueError as error:
        raise _fault(path, lines, separator, len(first), pixels) from error


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    size = 0
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors="replace") as file:
            for number, line in enumerate(iter(lambda: file.readline(1 << 26), ""), 1):
                if (size := size + len(line)) > MAX_BYTES:
                    raise UserError(f"{path} holds more than the limit of {MAX_BYTES:,} bytes.")
                if "\0" in line:
                    raise UserError(f"{path} is not text in UTF-8. Save it as 'CSV UTF-8'.")
                yield number, line
    except (OSError, EOFError, zlib.error) as error:
        raise UserError(f"Cannot read {path}: {error}.") from error


def _is_wide(line: str) -> bool:
    return any(line.strip(f"{each}\n").count(each) >= _FEWEST_PIXELS - 1 for each in _SEPARATORS)


def _cells(line: str, separator: str) -> list[str]:
    """A row's cells, without the empty ones that spreadsheets leave at its end."""
    row = csv.reader([line.rstrip(f"{separator} \n")], delimiter=separator)
    try:
        return [cell.strip() for cell in next(row)]
    except csv.Error:
        return [line]


def _odd(rows: list[str], lines: list[tuple[int, str]], separator: str) -> Iterator[str]:
    """The first row, and those with another number of separators, which may be quoted ones."""
    usual = lines[0][1].count(separator)
    return (row for at, row in enumerate(rows) if not at or row.count(separator) != usual)


def _number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return None


def _is_header(cells: list[str]) -> bool:
    """Names, or the column numbers that pandas writes where it has none."""
    numbers = [_number(cell) for cell in cells[2:-1]]
    if numbers.count(None) > len(numbers) / 2:
        return True
    return None not in numbers and bool((np.diff(np.array(numbers)) == 1).all())


def _columns(
    path: Path, header: list[str] | None, sample: list[list[str]]
) -> tuple[int | None, list[int]]:
    """Which column holds the labels, and which hold the pixels."""
    columns = list(range(len(sample[0])))
    if header and _INDEX_COLUMN.fullmatch(header[0]):
        columns.remove(0)
    label = next((at for at in columns if header and _LABEL_COLUMN.fullmatch(header[at])), None)
    if label is None and _is_square(len(columns) - 1):
        ends = columns[0], columns[-1]
        label = min(ends, key=lambda at: _unlike_labels([row[at] for row in sample]))
    pixels = [column for column in columns if column != label]
    if not _is_square(len(pixels)):
        raise UserError(
            f"{path} has {len(sample[0]):,} columns. Each row needs a label and the pixels of a "
            "square grey image: 785 columns for 28x28."
        )
    return label, pixels


def _is_square(count: int) -> bool:
    return math.isqrt(count) ** 2 == count


def _unlike_labels(cells: list[str]) -> float:
    """Low for names and small whole numbers that vary. A corner pixel is none of those."""
    numbers = [number for number in map(_number, cells) if number is not None]
    if len(numbers) < len(cells) / 2:
        return 0
    if not all(number.is_integer() for number in numbers):
        return math.inf
    mostly_black = numbers.count(0) > 0.8 * len(numbers)
    return 1e9 if mostly_black else max(numbers)


def _fault(
    path: Path, lines: list[tuple[int, str]], separator: str, width: int, pixels: list[int]
) -> UserError:
    for number, line in lines:
        cells = _cells(line, separator)
        if len(cells) != width:
            return UserError(f"Line {number:,} of {path} has {len(cells):,} values, not {width:,}.")
        if wrong := [cells[column] for column in pixels if _number(cells[column]) is None]:
            return UserError(f"Line {number:,} of {path} has '{wrong[0][:20]}' for a pixel.")
    return UserError(f"{path} holds pixels that are not plain numbers.")
