"""Writes a screenshot in the format that its name says."""

import io
from pathlib import Path

from PIL import Image

from engine.common.arrays import Picture
from engine.common.errors import UserError
from engine.common.files import require_writable_folder, write_atomically

_FORMATS = {
    "": "PNG",
    ".png": "PNG",
    ".jpg": "JPEG",
    ".jpeg": "JPEG",
    ".webp": "WEBP",
    ".tif": "TIFF",
    ".tiff": "TIFF",
    ".bmp": "BMP",
}


def check_still_path(path: Path) -> None:
    """Raises UserError unless a screenshot can be written there."""
    if path.suffix.lower() not in _FORMATS or path.is_dir():
        raise UserError(f"{path} is not a picture's name. End it in one of:{' '.join(_FORMATS)}.")
    require_writable_folder(path.parent)


def write_still(path: Path, pixels: Picture) -> None:
    """Writes RGB pixels."""
    kind, file = _FORMATS[path.suffix.lower()], io.BytesIO()
    sharp = {"quality": 95, "subsampling": 0} if kind in ("JPEG", "WEBP") else {}
    Image.fromarray(pixels).save(file, kind, **sharp)
    write_atomically(path, file.getvalue())
