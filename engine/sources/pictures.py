"""Decodes image files into upright 8-bit pictures, grey or RGB."""

import io
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import IO

import cv2
import numpy as np
import tifffile
from PIL import Image, ImageOps

from engine.common.arrays import Picture
from engine.common.errors import UserError
from engine.sources.deep_pictures import deep_image, deep_page, is_deep, is_deep_page
from engine.sources.pages import Page, is_tiff, open_image, opened

IMAGE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".apng", ".webp", ".tif", ".tiff", ".bmp", ".gif"}
    | {".heic", ".heif", ".avif", ".pgm", ".ppm", ".pbm", ".pnm"}
)
MAX_PIXELS = 256_000_000
# Frames are worked on at no more than this size, which is half of 1080p.
WORKING_SIDE = 960
_HUGE_PIXELS = 60_000_000
_ONE_HUGE_AT_A_TIME = threading.Lock()

# Where a picture is to be had: a file, one page of a file, or pixels that are in memory.
Source = Path | Page | Picture


def read_picture(source: Source, side: int = WORKING_SIDE) -> Picture:
    """The picture, no longer than `side`. Of a file with several pages, this is the first."""
    if isinstance(source, np.ndarray):
        return working_size(source, side)
    if isinstance(source, Page):
        (picture,) = read_pages([source], side)
        return picture
    return decode_picture(source, str(source), side)


def read_pages(pages: Sequence[Page], side: int = WORKING_SIDE) -> Iterator[Picture]:
    """These pages of one file, in order."""
    path = pages[0].path
    name = str(pages[0] if len(pages) == 1 else path)
    with opened(path, name) as stream:
        yield from _pictures(stream, name, [page.number for page in pages], side)


def decode_picture(file: Path | io.BytesIO, name: str, side: int = WORKING_SIDE) -> Picture:
    """The picture in a file or in memory. Messages call it `name`."""
    with opened(file, name) as stream:
        return next(_pictures(stream, name, [None], side))


def png_bytes(picture: Picture) -> bytes:
    """The picture as a PNG file."""
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "PNG")
    return file.getvalue()


def working_size(picture: Picture, side: int = WORKING_SIDE) -> Picture:
    """The picture, shrunk if it is longer than `side`."""
    height, width = picture.shape[:2]
    factor = side / max(height, width)
    return picture if factor >= 1 else resized(picture, width * factor, height * factor)


def resized(picture: Picture, width: float, height: float) -> Picture:
    """The picture at this size, rounded to whole pixels."""
    size = max(1, round(width)), max(1, round(height))
    shrinks = size[0] * size[1] < picture.shape[0] * picture.shape[1]
    blend = cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(picture, size, interpolation=blend), np.uint8)


def grey(picture: Picture) -> Picture:
    """The picture without its colour."""
    if picture.ndim == 2:
        return picture
    return np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), np.uint8)


def from_rgba(pixels: Picture) -> Picture:
    """The picture that RGBA pixels show, on a plain ground."""
    return _flattened(Image.fromarray(pixels), WORKING_SIDE)


def _pictures(
    stream: IO[bytes], name: str, pages: Sequence[int | None], side: int
) -> Iterator[Picture]:
    tiff, image = tifffile.TiffFile(stream) if is_tiff(stream) else None, None
    for number in pages:
        page = tiff.pages[number or 0].aspage() if tiff is not None else None
        if tiff is not None and page is not None and is_deep_page(page):
            with _room_for(page.imagewidth, page.imagelength, name):
                picture = _upright(deep_page(tiff, number or 0, stream).eight_bit(side), side)
        else:
            image = image or open_image(stream)
            if number is not None:
                image.seek(number)
            with _room_for(image.width, image.height, name):
                image.draft(None, (side, side))
                if is_deep(image):
                    picture = _upright(deep_image(image, stream).eight_bit(side), side)
                else:  # a copy, since the next frame of an animation is drawn over this one
                    picture = _upright(image.copy() if len(pages) > 1 else image, side)
        yield picture


def _room_for(width: int, height: int, name: str) -> AbstractContextManager[object]:
    if width * height > MAX_PIXELS:
        raise UserError(
            f"{name} has {width}x{height} pixels; the limit is {MAX_PIXELS // 10**6} megapixels."
        )
    return _ONE_HUGE_AT_A_TIME if width * height > _HUGE_PIXELS else nullcontext()


def _upright(image: Image.Image, side: int) -> Picture:
    ImageOps.exif_transpose(image, in_place=True)
    return _flattened(image, side)


def _flattened(image: Image.Image, side: int) -> Picture:
    """Puts white behind transparency, or black where white would hide the drawing."""
    if not image.has_transparency_data:
        mode = "L" if image.mode in ("1", "L") else "RGB"
        return working_size(np.asarray(image if image.mode == mode else image.convert(mode)), side)
    image = image.convert("RGBA")
    image.thumbnail((side, side), Image.Resampling.BOX)
    alpha = np.asarray(image.getchannel("A"))
    shown = np.asarray(image.convert("L"))[alpha > alpha.max() // 2]
    light_drawing = shown.size > 0 and (
        shown.min() > 170 or (shown.size < alpha.size / 3 and shown.mean() > 170)
    )
    backdrop = Image.new("RGBA", image.size, "black" if light_drawing else "white")
    return np.asarray(Image.alpha_composite(backdrop, image).convert("RGB"))
