"""Decodes image files into upright 8-bit pictures, grey or RGB."""

import io
import warnings
from pathlib import Path

import cv2
import numpy as np
import pillow_heif
from PIL import Image, ImageOps, UnidentifiedImageError

from engine.common.arrays import Picture
from engine.common.errors import UserError

MAX_PIXELS = 256_000_000
# Frames are worked on at no more than this size, which is half of 1080p.
WORKING_SIDE = 960
IMAGE_SUFFIXES = frozenset(
    f".{suffix}"
    for suffix in [
        "jpg",
        "jpeg",
        "jpe",
        "jfif",
        "png",
        "webp",
        "tif",
        "tiff",
        "bmp",
        "gif",
        "heic",
        "heif",
        "avif",
        "pgm",
        "ppm",
        "pbm",
    ]
)
# Named, because some of Pillow's other readers start outside programs.
_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "HEIF", "AVIF", "PPM")

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # MAX_PIXELS stands in for it, with a clearer message
warnings.filterwarnings("ignore", module=r"PIL\.")  # about odd metadata, which changes no pixel


def read_picture(path: Path) -> Picture:
    return decode_picture(path, str(path))


def decode_picture(file: Path | io.BytesIO, name: str) -> Picture:
    try:
        with Image.open(file, formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise UserError(
                    f"{name} has {image.width}x{image.height} pixels; "
                    f"the limit is {MAX_PIXELS // 10**6} megapixels."
                )
            image.draft(None, (WORKING_SIDE, WORKING_SIDE))
            ImageOps.exif_transpose(image, in_place=True)
            return _flattened(_eight_bit(image))
    except UnidentifiedImageError as error:
        raise UserError(f"{name} is not an image, or is damaged.") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or str(error).strip()
        raise UserError(f"Cannot read {name}: {cause}.") from error


def png_bytes(picture: Picture) -> bytes:
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "PNG")
    return file.getvalue()


def working_size(picture: Picture) -> Picture:
    height, width = picture.shape[:2]
    factor = WORKING_SIDE / max(height, width)
    return picture if factor >= 1 else resized(picture, width * factor, height * factor)


def resized(picture: Picture, width: float, height: float) -> Picture:
    size = max(1, round(width)), max(1, round(height))
    shrinks = size[0] * size[1] < picture.shape[0] * picture.shape[1]
    blend = cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(picture, size, interpolation=blend), np.uint8)


def grey(picture: Picture) -> Picture:
    if picture.ndim == 2:
        return picture
    return np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), np.uint8)


def from_rgba(pixels: Picture) -> Picture:
    return _flattened(Image.fromarray(pixels))


def _eight_bit(image: Image.Image) -> Image.Image:
    if not image.mode.startswith(("I", "F")):
        return image
    values = np.nan_to_num(np.asarray(image, np.float32), posinf=0, neginf=0)
    # Cameras keep 12 bits in 16, and programs keep 0 to 255 in any type.
    white = next((top for top in (1, 255, 4095, 65535) if values.max() <= top), values.max())
    result = Image.fromarray(np.rint(values.clip(0) * (255 / white)).astype(np.uint8))
    if "transparency" in image.info:
        result.putalpha(Image.fromarray(values != image.info["transparency"]).convert("L"))
    return result


def _flattened(image: Image.Image) -> Picture:
    """Puts white behind transparency, or black where white would hide the drawing."""
    if not image.has_transparency_data:
        mode = "L" if image.mode in ("1", "L") else "RGB"
        return working_size(np.asarray(image if image.mode == mode else image.convert(mode)))
    image = image.convert("RGBA")
    image.thumbnail((WORKING_SIDE, WORKING_SIDE), Image.Resampling.BOX)
    alpha = np.asarray(image.getchannel("A"))
    shown = np.asarray(image.convert("L"))[alpha > alpha.max() // 2]
    light_drawing = shown.size > 0 and (
        shown.min() > 170 or (shown.size < alpha.size / 3 and shown.mean() > 170)
    )
    backdrop = Image.new("RGBA", image.size, "black" if light_drawing else "white")
    return np.asarray(Image.alpha_composite(backdrop, image).convert("RGB"))
