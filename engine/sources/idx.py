"""MNIST's IDX file format, plain or gzipped."""

import gzip
import math
import struct
import zlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from engine.common.errors import UserError

MAX_BYTES = 1 << 30
_UNSIGNED_BYTE = b"\x00\x00\x08"
_GZIP = b"\x1f\x8b"


def read_idx(path: Path, dimensions: int) -> NDArray[np.uint8]:
    """The array of bytes in an IDX file, which must have this many dimensions."""
    try:
        with path.open("rb") as stored:
            # Browsers unpack these downloads and keep the .gz, so the name proves nothing.
            file = gzip.GzipFile(fileobj=stored) if stored.peek(2)[:2] == _GZIP else stored
            if file.read(4) != _UNSIGNED_BYTE + bytes([dimensions]):
                raise UserError(f"{path} is not an IDX file of bytes in {dimensions} dimension(s).")
            shape = struct.unpack(f">{dimensions}I", file.read(4 * dimensions))
            size = math.prod(shape)
            if not 0 < size <= MAX_BYTES:
                raise UserError(f"{path} declares {size:,} bytes; it must hold 1 to {MAX_BYTES:,}.")
            content = bytearray()
            # In pieces, so that a header which lies cannot claim memory.
            while len(content) <= size and (piece := file.read(1 << 22)):
                content += piece
    except (OSError, EOFError, zlib.error, struct.error) as error:
        raise UserError(f"Cannot read {path}: {error}.") from error
    if len(content) != size:
        raise UserError(f"{path} is damaged: it does not hold the {size:,} bytes it declares.")
    return np.frombuffer(content, np.uint8).reshape(shape)
