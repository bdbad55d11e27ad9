"""Keeps training from overwriting, or building on, files that are not its own."""

from pathlib import Path

import safetensors

from engine.common.errors import UserError
from engine.storage.parts import SUFFIX, part_path

_SINGLE_PARTS = ("biasswitch", "samples", "estimator", "calibrator", "finder")
_GROUPS = ("sets", "fronts", "tables", "plans", "denoisers", "kinds", "experiments", "ablation")


def part_files(folder: Path) -> list[Path]:
    """The files that lie where a model keeps its parts, with the manifest first."""
    singles = (part_path(folder, name) for name in _SINGLE_PARTS)
    grouped = (path for group in _GROUPS for path in (folder / group).glob(f"[!.]*{SUFFIX}"))
    return [path for path in (*singles, *grouped) if path.exists()]


def refuse_foreign_files(folder: Path) -> None:
    """Raises if a file lies where a model's part goes, and is no part of the model there."""
    manifest = part_path(folder, _SINGLE_PARTS[0])
    for path in part_files(folder):
        if not (manifest.exists() and _is_part(path)):
            raise UserError(
                f"{path} is in the way: a model keeps one of its parts under that name, and this "
                "file is not one. Move it, or choose another folder."
            )


def _is_part(path: Path) -> bool:
    try:
        with safetensors.safe_open(path, "numpy") as file:
            return "biasswitch" in (file.metadata() or {})
    except OSError, safetensors.SafetensorError:
        return False
