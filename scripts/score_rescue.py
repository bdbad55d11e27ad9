"""Prints the photo figures of docs/rescue.md.

Usage: python scripts/score_rescue.py PHOTOS TEST_PHOTOS PAIRS recorded|simulator|cameras

TEST_PHOTOS has class folders. PAIRS has `clean/` and `noisy/` frames of the same names, which
start with their camera's.
"""

import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.random import Generator

from engine.common.arrays import Floats, Images
from engine.common.paths import ASSETS
from engine.common.progress import SILENT
from engine.noise.injector import corrupt, seeded
from engine.noise.kinds import NoiseKind, smooth_field
from engine.rescue.job import RECORDED, Request, rescue
from engine.scoring.labelled_data import open_examples
from engine.scoring.scorer import Scorer, Trial
from engine.sources.mnist import Dataset
from engine.sources.pictures import png_bytes, read_picture, resized
from engine.storage.loading import load_model
from engine.storage.tuned_folders import PHOTO_MODEL
from engine.switching.methods import method_named
from engine.switching.model import Model
from engine.training.frozen.pictures import folder_pictures
from engine.training.frozen.tuning import ESTIMATOR, Tuning, with_part

FRAMES, DEVIATION = 90, 0.15
# ResNet-18's processor only crops a frame of this side.
SIDE = 256


def _faulty(pixels: Floats, level: Floats, rng: Generator) -> Floats:
    """A sensor with flickering coloured columns, rolling bands and mottling."""
    count, height, width, _ = pixels.shape
    columns = 0.2 * rng.standard_normal((count, 1, width, 3))
    rows = 0.15 * np.sin(np.arange(height)[:, None, None] / 1.3 + 7 * rng.random((count, 1, 1, 1)))
    mottling = 0.3 * (smooth_field(pixels.shape, width // 6, rng) - 0.5)
    return np.asarray(pixels + level * (columns + rows + mottling), np.float32)


# Marked as recorded, so that it is drawn as a recording is.
SENSOR = {RECORDED: NoiseKind(RECORDED, _faulty, 1.5, "A faulty sensor", data={"": np.zeros(1)})}


def _with_sensor(images: Images, purpose: str) -> Images:
    return corrupt(images, RECORDED, 1, seeded(0, purpose), SENSOR)


def _on_the_simulator(model: Model, photos: Path) -> Model:
    pictures, model = folder_pictures(model, photos, SILENT), replace(model, own_kinds=SENSOR)
    tuning = Tuning((*model.ranges, RECORDED))
    for part in ("adaptive", ESTIMATOR):
        model = with_part(model, part, pictures, tuning, SILENT, RECORDED)
    return model


def _real_noise(pairs: Path, out: Path, images: Images) -> Images:
    """Gives the images in the last camera's noise, and writes the others' pairs to `out`."""
    paths, kept = sorted((pairs / "noisy").iterdir()), []
    last = paths[-1].name.split("_")[0]
    for path in paths:
        clean = read_picture(pairs / "clean" / path.name)
        noise = read_picture(path).astype(np.float32) - clean
        noise *= 255 * DEVIATION / noise.std()
        if path.name.startswith(last):
            kept.append(noise[: images.shape[1], : images.shape[2]])
            continue
        for name, picture in (("clean", clean), ("noisy", np.rint(clean + noise).clip(0, 255))):
            (out / name).mkdir(parents=True, exist_ok=True)
            part = picture[:SIDE, :SIDE].astype(np.uint8)
            (out / name / f"{path.stem}.png").write_bytes(png_bytes(part))
    noisy = [image + kept[row % len(kept)] for row, image in enumerate(images)]
    return np.rint(noisy).clip(0, 255).astype(np.uint8)


def main(photos: Path, test_photos: Path, pairs: Path, case: str) -> None:
    """Tunes in one way, and prints the accuracy before and after."""
    shipped = load_model(PHOTO_MODEL)
    clean, began = open_examples(shipped, test_photos).clean(10_000), time.process_time()
    with TemporaryDirectory() as folder:
        recording, out = Path(folder, "pairs"), Path(folder, "out")
        if case == "cameras":
            noisy = _real_noise(pairs, recording, clean.images)
            tuned = rescue(Request(PHOTO_MODEL, recording, photos, out), SILENT).model
        elif case == "recorded":
            scene = resized(read_picture(ASSETS / "photos/espresso.jpg"), SIDE, SIDE)
            frames = list(_with_sensor(scene[None].repeat(FRAMES, 0), "clip"))
            noisy = _with_sensor(clean.images, "test")
            tuned = rescue(Request(PHOTO_MODEL, frames, photos, out), SILENT).model
        else:
            noisy, tuned = _with_sensor(clean.images, "test"), _on_the_simulator(shipped, photos)
    print(f"{time.process_time() - began:.0f} core-seconds", flush=True)
    for title, model, method, images in (
        ("tuned", tuned, "adaptive", noisy),
        ("shipped", shipped, "adaptive", noisy),
        ("untouched", shipped, "zero", noisy),
        ("tuned, on clean photos", tuned, "adaptive", clean.images),
        ("untouched, on clean photos", shipped, "zero", clean.images),
    ):
        score = Scorer(model, Dataset(images, clean.labels)).score(method_named(method), Trial())
        print(f"{case}, {title}: {score.accuracy:.1%} of {score.images}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3]), sys.argv[4])
