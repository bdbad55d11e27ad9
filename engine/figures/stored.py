"""The shipped results. scripts/make_results.py computes them."""

import io
import json
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from engine.charts import panels
from engine.charts.panels import Chart
from engine.common.arrays import Flags
from engine.common.files import write_atomically
from engine.common.paths import ASSETS

FOLDER = ASSETS / "results"
_CURVES = FOLDER / "curves.npz"


def store_chart(name: str, chart: Chart) -> None:
    """Writes a figure's numbers into the assets."""

    def plain(value: Any) -> object:
        if isinstance(value, np.ndarray):
            return {
                "array": (
                    value if value.dtype == np.uint8 else value.astype(float).round(4)
                ).tolist()
            }
        return (
            value.item()
            if isinstance(value, np.generic)
            else {"type": type(value).__name__} | vars(value)
        )

    write_atomically(FOLDER / f"{name}.json", json.dumps(chart, default=plain).encode())


def stored_chart(name: str) -> Chart:
    """A figure's shipped numbers."""

    def typed(value: dict[str, Any]) -> object:
        if "array" in value:
            return np.array(value["array"])
        return getattr(panels, value.pop("type"))(**value) if "type" in value else value

    chart: Chart = json.loads((FOLDER / f"{name}.json").read_bytes(), object_hook=typed)
    return replace(chart, shipped=True)


def store_curves(curves: Mapping[tuple[str, str], Flags]) -> None:
    """Writes, by method and kind, which test images are right at each level."""
    file = io.BytesIO()
    packed: dict[str, Any] = {
        " ".join(key): np.packbits(rows, axis=1) for key, rows in curves.items()
    }
    np.savez_compressed(file, **packed)
    write_atomically(_CURVES, file.getvalue())


@cache
def stored_curve(method: str, kind: str) -> Flags | None:
    """Which bundled test images the shipped model gets right at each level: blind, seed 0."""
    with np.load(_CURVES) as curves:
        packed = curves.get(f"{method} {kind}")
    return None if packed is None else np.unpackbits(packed, axis=1).view(bool)
