"""Writes test photos with noise in the file, as class folders for `biasswitch evaluate --data`.

Usage: python scripts/make_photo_tests.py PHOTOS CAMERA_PAIRS OUT

PHOTOS has class folders. CAMERA_PAIRS has `clean/` and `noisy/` frames of the same names. It needs
`pip install --no-deps imagecorruptions==1.1.2`. Nothing that ships is trained or chosen on these.
"""

import importlib
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import numpy as np
import skimage.filters
from joblib import Parallel, delayed
from PIL import Image

from engine.common.arrays import Picture
from engine.noise.injector import corrupt, seeded
from engine.sources.pictures import read_picture
from engine.storage.pretrained import load_pretrained
from engine.storage.tuned_folders import PHOTO_MODEL

SEVERITY, JPEG_QUALITY, CAMERA_DEVIATION = 5, 85, 0.15


def corruptions() -> dict[str, Callable[[Picture], Picture]]:
    """The package's 15 corruptions. It calls three things that its libraries have since dropped."""

    def resource_filename(module: str, name: str) -> str:
        return str(Path(str(sys.modules[module].__file__)).parent / name)

    def gaussian(image: Any, sigma: float, multichannel: bool = False, **options: Any) -> Any:
        return skimage.filters.gaussian(
            image, sigma, channel_axis=-1 if multichannel else None, **options
        )

    with patch.dict(
        sys.modules, pkg_resources=SimpleNamespace(resource_filename=resource_filename)
    ):
        package = importlib.import_module("imagecorruptions")
        loaded = dict(sys.modules)
    sys.modules.update(loaded)
    package.corruptions.gaussian = gaussian
    vars(np)["float_"] = np.float64
    return {
        name: partial(package.corrupt, severity=SEVERITY, corruption_name=name)
        for name in package.get_corruption_names()
    }


def camera_noise(folder: Path) -> Callable[[Picture], Picture]:
    """Adds a random part of a real frame's noise, amplified."""
    rng = seeded(0, "camera")
    residuals = [
        read_picture(path).astype(np.float32) - read_picture(folder / "clean" / path.name)
        for path in sorted((folder / "noisy").iterdir())
    ]

    def add(picture: Picture) -> Picture:
        residual, (height, width) = residuals[int(rng.integers(len(residuals)))], picture.shape[:2]
        top, left = rng.integers(np.subtract(residual.shape[:2], (height, width)) + 1)
        part = residual[top : top + height, left : left + width]
        return np.asarray(
            np.rint(picture + part * (255 * CAMERA_DEVIATION / part.std())).clip(0, 255), np.uint8
        )

    return add


def write_condition(name: str, clean: dict[Path, Picture], pairs: Path, out: Path) -> None:
    """Writes the pictures in one condition, as JPEGs in class folders."""
    rng = seeded(0, "gaussian")
    np.random.seed(0)  # the package draws on the global generator
    change: Callable[[Picture], Picture] = {
        "gaussian-0.38": lambda picture: corrupt(picture[None], "gaussian", 0.38, rng)[0],
        "camera": camera_noise(pairs),
        **corruptions(),
    }[name]
    for path, picture in clean.items():
        (folder := out / name / path.parent.name).mkdir(parents=True, exist_ok=True)
        Image.fromarray(change(picture)).save(folder / f"{path.stem}.jpg", quality=JPEG_QUALITY)


def main(photos: Path, pairs: Path, out: Path) -> None:
    """Writes one folder for each condition, of 224-pixel JPEGs."""
    prepare = load_pretrained(PHOTO_MODEL, "cpu").preparation("auto")
    clean = {path: prepare(read_picture(path)).inputs[0] for path in sorted(photos.glob("*/*"))}
    names = ["gaussian-0.38", "camera", *corruptions()]
    Parallel(-1)(delayed(write_condition)(name, clean, pairs, out) for name in names)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
