"""Decodes images of more than 8 bits a channel, which Pillow cuts short or refuses."""

import io
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

import cv2
import numpy as np
import tifffile
from numpy.typing import NDArray
from PIL import ExifTags, Image

from engine.sources.depth import eight_bits, white_of

# A stack's brightness is judged from this many of its pages.
_PAGES_JUDGED = 8


class DeepImage(NamedTuple):
    """Pixels as stored, as (height, width, channel): grey or RGB, and then perhaps alpha."""

    values: NDArray[Any]
    white: float
    orientation: int = 1
    white_is_zero: bool = False

    def eight_bit(self, side: int) -> Image.Image:
        """The image at 8 bits, no larger than `side`, with its EXIF orientation."""
        values, factor = self.values, side / max(self.values.shape[:2])
        if factor < 1:  # first, since the whole would take gigabytes as floats
            size = [max(1, round(length * factor)) for length in values.shape[1::-1]]
            plain = values if values.dtype.char in "Hhfd" else values.astype(np.float32)
            values = np.atleast_3d(cv2.resize(plain, size, interpolation=cv2.INTER_AREA))
        colour = eight_bits(_colour(values), self.white)
        planes = [255 - colour if self.white_is_zero else colour]
        if (alpha := values[..., colour.shape[2] :]).size:
            planes.append(eight_bits(alpha, white_of(alpha)))
        pixels = np.concatenate(planes, axis=2)
        image = Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
        image.getexif()[ExifTags.Base.Orientation] = self.orientation
        return image


def is_deep(image: Image.Image) -> bool:
    """Whether an image that Pillow has opened, and not yet decoded, has more than 8 bits."""
    tiles = getattr(image, "tile", ())
    if image.format == "PPM":
        return image.mode in ("I", "F") or any(tile.args[-1] == 65535 for tile in tiles)
    return image.format == "PNG" and any(";16" in str(tile.args) for tile in tiles)


def deep_image(image: Image.Image, stream: IO[bytes]) -> DeepImage:
    """The pixels of a deep PNG or PPM."""
    values = _decoded(stream, 0)
    if values.shape[2] == 1 and "transparency" in image.info:
        values = np.dstack([values, (values != image.info["transparency"]) * np.uint16(65535)])
    # Not `image.getexif()`, which would decode the whole file again.
    exif = Image.Exif()
    exif.load(image.info.get("exif", b""))
    stated = image.tile[0].args[-1] if image.format == "PPM" else 0  # type: ignore[attr-defined]
    white = stated if stated in range(256, 65535) else white_of(_colour(values))
    return DeepImage(values, white, exif.get(ExifTags.Base.Orientation, 1))


def is_deep_page(page: tifffile.TiffPage) -> bool:
    """Whether a TIFF's page is grey or RGB of more than 8 bits."""
    return page.bitspersample > 8 and page.photometric <= tifffile.PHOTOMETRIC.RGB


def deep_page(tiff: tifffile.TiffFile, number: int, stream: IO[bytes]) -> DeepImage:
    """The pixels of one page of a deep TIFF. All pages of a stack share one white."""
    page = tiff.pages[number].aspage()
    values = _page_values(page, number, stream)
    white = max(white_of(_colour(each)) for each in (values, *_other_pages(tiff, page, stream)))
    if page.bitspersample < 16:  # OpenCV has widened it
        white = 65535
    turned = page.tags.valueof("Orientation", 1) if _is_plain(page) else 1  # OpenCV turns it
    return DeepImage(values, white, int(turned), page.photometric == 0)


def _other_pages(
    tiff: tifffile.TiffFile, page: tifffile.TiffPage, stream: IO[bytes]
) -> Iterator[NDArray[Any]]:
    count = len(tiff.pages)
    for number in np.linspace(0, count - 1, min(count, _PAGES_JUDGED), dtype=int).tolist():
        other = tiff.pages[number].aspage()
        if other.offset != page.offset and (other.shape, other.dtype) == (page.shape, page.dtype):
            yield _page_values(other, number, stream).max(0, keepdims=True)


def _is_plain(page: tifffile.TiffPage) -> bool:
    """Whether tifffile decodes it by itself. OpenCV has the other codecs, but fewer layouts."""
    zipped_or_not = page.compression in (1, 8, 32946)
    return zipped_or_not and page.predictor < 3 and page.bitspersample % 16 == 0


def _page_values(page: tifffile.TiffPage, number: int, stream: IO[bytes]) -> NDArray[Any]:
    if not _is_plain(page):
        return _decoded(stream, number)
    values = page.asarray(maxworkers=1)
    return np.moveaxis(values, 0, 2) if page.axes == "SYX" else np.atleast_3d(values)[..., :4]


def _decoded(stream: IO[bytes], number: int) -> NDArray[Any]:
    content = (
        np.frombuffer(stream.getvalue(), np.uint8)
        if isinstance(stream, io.BytesIO)
        else np.memmap(stream, np.uint8, "r")
    )
    found, pages = cv2.imdecodemulti(content, cv2.IMREAD_UNCHANGED, None, (number, number + 1))
    if not found:
        raise ValueError("it is damaged, or too large for the memory that is free")
    values = np.atleast_3d(pages[0])
    if values.shape[2] >= 3:
        for row in values:  # in place, from BGR
            row[:, :3] = row[:, 2::-1].copy()
    return values


def _colour(values: NDArray[Any]) -> NDArray[Any]:
    return values[..., : 3 if values.shape[2] >= 3 else 1]
