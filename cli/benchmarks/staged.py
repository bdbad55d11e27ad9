"""Made-up inputs, so that the benchmark needs no files and no camera."""

import time
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image

from engine.common.arrays import Images, Picture
from engine.noise.injector import corrupt, seeded
from engine.noise.kinds import smooth_field
from engine.sources.mnist import bundled_validation
from engine.sources.pictures import png_bytes, resized

_RATE = 30


def _clutter(height: int, width: int, rng: Generator) -> Picture:
    planes = [smooth_field((1, height, width), cells, rng)[0] for cells in (5, 9, 14)]
    picture = (np.concatenate(planes, 2) * 200).astype(np.uint8)
    for _ in range(40):
        corners = (rng.random(2) * (width, height) + rng.normal(0, height / 12, (4, 2))).astype(
            np.int32
        )
        cv2.fillPoly(picture, [corners], rng.integers(256, size=3).tolist())
    return picture


def photos(count: int, height: int, width: int, seed: int) -> Images:
    """Colour pictures of smooth light and sharp shapes."""
    rng = seeded(seed, "photos")
    return np.stack([_clutter(height, width, rng) for _ in range(count)])


def _frames(seed: int) -> list[Picture]:
    """1080p: a sheet with four digits, held up in a cluttered room."""
    rng = seeded(seed, "camera")
    room = _clutter(1080, 1920, rng)
    room[250:850, 500:1450] = 225
    digits = np.hstack(list(bundled_validation().images[rng.integers(2000, size=4)]))
    room[420:644, 530:1426] -= (0.8 * resized(digits, 896, 224)).astype(np.uint8)[..., None]
    return [
        corrupt(np.roll(room, 2 * step, 1)[None], "gaussian", 0.015, rng)[0] for step in range(6)
    ]


class StagedCamera:
    """A 1080p camera that shows four digits, at 30 frames a second."""

    def __init__(self, seed: int) -> None:
        self._frames = _frames(seed)
        self._due, self.sent = 0.0, 0

    def read(self) -> tuple[bool, Picture]:
        """Waits for the next frame, and gives it."""
        self._due = max(self._due + 1 / _RATE, time.monotonic() - 1 / _RATE)
        time.sleep(max(0, self._due - time.monotonic()))
        self.sent += 1
        return True, self._frames[self.sent % len(self._frames)]

    def release(self) -> None:
        """There is nothing to close."""


def write_digits(folder: Path, count: int, seed: int) -> None:
    """Writes class folders of 28x28 digits."""
    data = bundled_validation()
    for number, row in enumerate(seeded(seed, "digits").integers(len(data), size=count)):
        path = folder / str(data.labels[row]) / f"{number}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(png_bytes(data.images[row]))


def write_photos(folder: Path, count: int, seed: int) -> None:
    """Writes 1080p photos of a sheet of digits."""
    folder.mkdir()
    for number, frame in enumerate(islice(cycle(_frames(seed)), count)):
        Image.fromarray(frame).save(folder / f"{number}.jpg", quality=90)


def write_video(folder: Path, count: int, seed: int) -> None:
    """Writes a 1080p video of a sheet of digits."""
    folder.mkdir()
    codec = cv2.VideoWriter.fourcc(*"mp4v")
    writer = cv2.VideoWriter(str(folder / "clip.mp4"), codec, _RATE, (1920, 1080))
    for frame in islice(cycle(_frames(seed)), count):
        writer.write(frame)
    writer.release()


def write_recording(folder: Path, count: int, seed: int) -> None:
    """Writes 480p frames of a still scene, in heavy grain."""
    rng = seeded(seed, "recording")
    scene = _clutter(480, 640, rng)[None]
    folder.mkdir()
    for number in range(count):
        frame = corrupt(scene, "low-light", 0.1, rng)[0]
        Image.fromarray(frame).save(folder / f"{number}.jpg", quality=95)


def write_classes(folder: Path, classes: int, each: int, size: tuple[int, int], seed: int) -> None:
    """Each class is one scene, shifted and grainy in each of its pictures."""
    rng = seeded(seed, "classes")
    for label in range(classes):
        scene = _clutter(*size, rng)
        (folder / str(label)).mkdir(parents=True)
        for number in range(each):
            moved = np.roll(scene, rng.integers(-size[0] // 8, size[0] // 8, 2).tolist(), (0, 1))
            (folder / str(label) / f"{number}.png").write_bytes(
                png_bytes(corrupt(moved[None], "gaussian", 0.02, rng)[0])
            )
