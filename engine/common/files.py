"""Atomic writes: a file is either whole or as it was before."""

import os
import tempfile
import uuid
from pathlib import Path

from engine.common.errors import UserError


def write_atomically(path: Path, content: bytes) -> None:
    """Writes a file under a temporary name, and then renames it."""
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        try:
            with partial.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from error


def require_writable_folder(folder: Path) -> None:
    """Create `folder` and prove that it takes a file, so that long work cannot end in a refusal."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise UserError(f"Cannot write to the folder {folder}: {error.strerror}.") from error
