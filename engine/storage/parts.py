"""The file format of a model's parts: safetensors, with a JSON record in the metadata.

Safetensors holds numbers and text only, so loading a part never runs code.
"""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import safetensors
import safetensors.torch
import torch
from torch import Tensor

from engine.common.errors import UserError
from engine.common.files import write_atomically

FORMAT = 2
MAX_BYTES = 256 << 20
SUFFIX = ".safetensors"


class Part(NamedTuple):
    """The content of one of a model's files."""

    tensors: dict[str, Tensor]
    record: dict[str, Any]


def part_path(folder: Path, name: str) -> Path:
    """The file of the part `name`."""
    return folder / f"{name}{SUFFIX}"


def fingerprint(tensors: Mapping[str, Tensor]) -> str:
    """Identifies a set of weights by value, whatever its precision, layout or device."""
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(name.encode())
        digest.update(tensors[name].float().contiguous().numpy(force=True).data)
    return digest.hexdigest()[:16]


def write_part(path: Path, part: Part) -> None:
    """Writes a part, and any folders on the way to it."""
    tensors = {name: tensor.detach().cpu().contiguous() for name, tensor in part.tensors.items()}
    record = json.dumps({"format": FORMAT} | part.record)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, safetensors.torch.save(tensors, {"biasswitch": record}))


def read_part(path: Path) -> Part:
    """Reads a part, with its tensors as float32."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UserError(f"{path} is larger than the limit of {MAX_BYTES >> 20} MB for a part.")
        with safetensors.safe_open(path, "pt") as file:
            record = json.loads((file.metadata() or {})["biasswitch"])
            check_format(path, record["format"], FORMAT)
            names = file.keys()
            # Copied, so that the file is not held open and can be replaced.
            tensors = {name: file.get_tensor(name).to(torch.float32, copy=True) for name in names}
    except (OSError, safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
        raise damaged(path, error) from error
    if not all(tensor.sum().isfinite() for tensor in tensors.values()):
        raise damaged(path, "it holds numbers that are not finite")
    return Part(tensors, record)


def check_format(path: Path, found: object, supported: int) -> None:
    """Raises UserError if a file's format is not one that this release reads."""
    if not isinstance(found, int):
        raise damaged(path, f"its format must be a whole number, such as {supported}")
    if found > supported:
        raise UserError(f"{path} was made by a newer BiasSwitch (format {found}). Please upgrade.")


def damaged(path: Path, cause: object) -> UserError:
    """The error for a file that cannot be what it should be."""
    reason = f"{cause} is missing" if isinstance(cause, KeyError) else cause
    return UserError(f"{path} is damaged or is not a BiasSwitch file: {reason}.")
