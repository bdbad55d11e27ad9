"""Opens image files, and finds the pages or frames that they hold."""

import io
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

import cv2
import pillow_heif
import tifffile
from PIL import Image, UnidentifiedImageError

from engine.common.errors import UserError

# Named, because some of Pillow's other readers start outside programs.
_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF", "PPM")
# Not JPEG: the further pictures in a phone's JPEG are previews and depth maps.
_PAGED = frozenset({".png", ".apng", ".webp", ".tif", ".tiff", ".gif", ".heic", ".heif", ".avif"})
_TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, LookupError, TypeError)


class Page(NamedTuple):
    """One of the pictures in a file that holds several, counted from 0."""

    path: Path
    number: int

    def __str__(self) -> str:
        return f"{self.path} page {self.number + 1}"


@contextmanager
def opened(file: Path | io.BytesIO, name: str) -> Iterator[IO[bytes]]:
    """The open file. Whatever goes wrong in decoding it becomes a `UserError` with its name."""
    try:
        with file.open("rb") if isinstance(file, Path) else file as stream:
            yield stream
    except MemoryError as error:
        raise UserError(f"There is not enough memory to read {name}.") from error
    except (UnidentifiedImageError, tifffile.TiffFileError, struct.error) as error:
        raise UserError(f"{name} is not an image, or is damaged.") from error
    except cv2.error as error:
        raise UserError(f"Cannot read {name}: {error.err}.") from error
    except (*_DAMAGE, Image.DecompressionBombError) as error:
        cause = getattr(error, "strerror", None) or str(error).strip().rstrip(".")
        raise UserError(f"Cannot read {name}: {cause}.") from error


def open_image(stream: IO[bytes]) -> Image.Image:
    """The image in a stream, not yet decoded."""
    # Made directly, since registering the HEIF reader would change Pillow for the whole process.
    if pillow_heif.get_file_mimetype(_start(stream, 12)).startswith("image/hei"):
        image: Image.Image = pillow_heif.HeifImageFile(stream)
        return image
    return Image.open(stream, formats=_FORMATS)


def is_tiff(stream: IO[bytes]) -> bool:
    """Whether the stream holds a TIFF, whatever its name."""
    return _start(stream, 4) in _TIFF_STARTS


def pages_of(path: Path) -> list[Page]:
    """A file's pages or frames, if it has several. One that cannot be read has none."""
    if path.suffix.lower() not in _PAGED:
        return []
    try:
        with opened(path, str(path)) as stream:
            numbers = _page_numbers(stream)
    except UserError:  # reading it says why
        return []
    return [Page(path, number) for number in numbers] if len(numbers) > 1 else []


def _page_numbers(stream: IO[bytes]) -> list[int]:
    start = _start(stream, 4096)
    # A folder may hold a million plain PNGs, and this is ten times as quick as opening one.
    if start.startswith(b"\x89PNG") and b"IDAT" in start and b"acTL" not in start:
        return [0]
    if is_tiff(stream):
        with tifffile.TiffFile(stream) as tiff:
            kinds = [page.aspage().subfiletype for page in tiff.pages]
        extras = tifffile.FILETYPE.REDUCEDIMAGE | tifffile.FILETYPE.MASK
        return [number for number, kind in enumerate(kinds) if not kind & extras]
    image = open_image(stream)
    return [0] if image.format == "MPO" else list(range(getattr(image, "n_frames", 1)))


def _start(stream: IO[bytes], size: int) -> bytes:
    stream.seek(0)
    start = stream.read(size)
    stream.seek(0)
    return start
