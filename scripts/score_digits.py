"""Prints the accuracy figures of docs/digits.md.

Usage: python scripts/score_digits.py DATA [files|photos|unseen|scans|pages|others|video ...]

DATA holds digit_photos/ and digit_scans/ (class folders), digit_pages/ (each named by its text),
caltech101_600/ and video/paper_indoor.mp4. Nothing that ships is trained on these.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image

from engine.common.arrays import Picture
from engine.noise.injector import corrupt, seeded
from engine.noise.kinds import KINDS
from engine.pipeline import Framing, Pipeline
from engine.preparation.digits.picture_noise import FRAME_KINDS
from engine.scoring.prediction import text_of
from engine.sources.mnist import bundled_test
from engine.sources.pictures import read_picture, resized
from engine.sources.videos import read_video
from engine.storage.loading import load_model
from engine.switching.methods import method_named

Rows = Iterator[tuple[str, Sequence[bool]]]
MODEL, RAW = load_model(), Framing("raw")


def read(frame: Picture, framing: Framing = Framing(), first: bool = False) -> str:  # noqa: B008
    """The frame's text. With `first`, only its most prominent digit, which `evaluate` scores."""
    pipeline = Pipeline(MODEL, stills=True)
    prepared = pipeline.prepare(frame, framing)
    if not len(prepared.inputs):
        return ""
    (answers,) = pipeline.answer([method_named("adaptive")], prepared.inputs).answers
    return text_of(MODEL.labels, [[0]] if first else prepared.lines, answers.probabilities)


def _right(
    folder: Path, side: int = 960, change: Callable[[Picture], Picture] = np.asarray, mode: str = ""
) -> list[bool]:
    framing = Framing("light" if mode else "auto")
    return [
        read(change(read_picture(path, side)), framing, first=True) == path.parent.name
        for path in sorted(folder.glob("*/*"))
    ]


def files(data: Path) -> Rows:
    """A seeded sample of MNIST's test digits, each as a picture of its own."""
    test = bundled_test()[seeded(0, "sample").permutation(10_000)[:500]]
    for level in (0, 0.3, 0.6):
        noisy = corrupt(test.images, "gaussian", level, seeded(0, "files"))
        for name, frames, framing in (
            ("--raw", noisy, RAW),
            ("as they are", noisy, Framing()),
            ("inverted", 255 - noisy, Framing()),
            ("enlarged", [resized(image, 280, 280) for image in noisy], Framing()),
        ):
            right = [read(each, framing, True) == str(n) for each, n in zip(frames, test.labels)]
            yield f"gaussian {level}, {name}", right


def photos(data: Path) -> Rows:
    """The photos clean, and at 480 pixels under each of the app's kinds."""
    yield "clean", _right(data / "digit_photos")
    yield "clean, real light", _right(data / "digit_photos", mode="light")
    for kind, level in [*((kind, KINDS[kind].top / 2) for kind in FRAME_KINDS), ("fog", 0.8)]:
        rng = seeded(0, kind)

        def noisy(frame: Picture) -> Picture:
            return corrupt(frame[None], kind, level, rng)[0]  # noqa: B023

        yield f"{kind} {level}", _right(data / "digit_photos", 480, noisy)


def _speckle(frame: Picture, rng: Generator) -> Picture:
    return (frame * rng.gamma(4, 1 / 4, frame.shape)).clip(0, 255).astype(np.uint8)


def _mosaic(frame: Picture, rng: Generator) -> Picture:
    image = Image.fromarray(frame)
    return np.asarray(image.reduce(12).resize(image.size, Image.Resampling.NEAREST))


def _dither(frame: Picture, rng: Generator) -> Picture:
    return np.asarray(Image.fromarray(frame).convert("1").convert("L"))


def _scratches(frame: Picture, rng: Generator) -> Picture:
    frame = frame.copy()
    for start, end in (rng.random((40, 2, 2)) * frame.shape[1::-1]).astype(int).tolist():
        cv2.line(frame, start, end, (255 * int(rng.integers(2)),) * 3, 1, cv2.LINE_AA)
    return frame


def _dead_columns(frame: Picture, rng: Generator) -> Picture:
    frame = frame.copy()
    frame[:, rng.random(frame.shape[1]) < 0.08] = 0
    return frame


def _ripples(frame: Picture, rng: Generator) -> Picture:
    down, across = np.indices(frame.shape[:2], np.float32)
    moved = np.dstack([across + 6 * np.sin(down / 6), down + 6 * np.sin(across / 7)])
    return np.asarray(
        cv2.remap(frame, moved[..., 0], moved[..., 1], cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)
    )


def unseen(data: Path) -> Rows:
    """The photos at 480 pixels, under sorts of noise that no staged scene has."""
    for sort in (_speckle, _mosaic, _dither, _scratches, _dead_columns, _ripples):
        rng = seeded(0, sort.__name__)
        right = _right(data / "digit_photos", 480, lambda frame: sort(frame, rng))  # noqa: B023
        yield sort.__name__[1:], right


def scans(data: Path) -> Rows:
    """The scans, clean."""
    yield "clean", _right(data / "digit_scans")


def pages(data: Path) -> Rows:
    """Each page's digits. One that is added counts against it, as does one that is missed."""
    for path in sorted((data / "digit_pages").iterdir()):
        truth, text = path.stem.replace("_", ""), read(read_picture(path)).replace("\n", "")
        same = sum(run.size for run in SequenceMatcher(None, truth, text).get_matching_blocks())
        yield path.stem, [True] * same + [False] * (max(len(truth), len(text)) - same)


def others(data: Path) -> Rows:
    """Photos of things that are not handwriting."""
    paths = sorted((data / "caltech101_600").glob("*/*"))
    yield "no digit reported", [not read(read_picture(path)) for path in paths]


def video(data: Path) -> Rows:
    """The frames of a hand-held sheet."""
    frames = read_video(data / "video/paper_indoor.mp4")
    yield "exactly right", [read(frame) == "2021\n2019" for frame in frames]


if __name__ == "__main__":
    for group in (files, photos, unseen, scans, pages, others, video):
        if group.__name__ in sys.argv[2:] or not sys.argv[2:]:
            for case, right in group(Path(sys.argv[1])):
                print(f"{group.__name__}, {case}: {np.mean(right):.1%} of {len(right)}", flush=True)
