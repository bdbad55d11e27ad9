"""Reads a recording of a camera's noise: frames of a still scene, or clean and noisy pairs."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Images, Picture
from engine.common.errors import UserError
from engine.common.progress import Progress
from engine.sources.folders import list_files
from engine.sources.listing import some
from engine.sources.pictures import IMAGE_SUFFIXES, grey, read_picture
from engine.sources.videos import VIDEO_SUFFIXES, is_video, read_video
from engine.switching.model import Model

MIN_FRAMES, MIN_PAIRS, MAX_FRAMES = 8, 2, 120
# A small network's noise is learned from at most this much of the frame's middle.
_MAX_SIDE = 192


class Footage(NamedTuple):
    """A recording's frames, at the scale at which the network sees their noise."""

    noisy: Images
    # For pairs, each frame's clean twin.
    clean: Images | None = None


def read_footage(model: Model, path: Path, progress: Progress) -> Footage:
    """The recording at `path`: a video, a folder of frames, or one with `clean/` and `noisy/`."""
    if not path.exists():
        raise UserError(f"There is no file or folder {path}.")
    if twins := pair_folders(path):
        return _pairs(model, *twins, progress)
    return still_footage(model, _frames(path, progress), progress)


def pair_folders(path: Path) -> tuple[Path, Path] | None:
    """The clean and the noisy folder within `path`, if it has them."""
    inside = {each.name.casefold(): each for each in path.glob("*/")} if path.is_dir() else {}
    found = [name for name in ("clean", "noisy") if name in inside]
    if found == ["clean"]:
        raise UserError(f"{path} has a folder 'clean', but no folder 'noisy' to go with it.")
    return (inside["clean"], inside["noisy"]) if len(found) == 2 else None


def still_footage(model: Model, frames: Iterable[Picture], progress: Progress) -> Footage:
    """The first MAX_FRAMES frames of a still scene. A repeated frame counts once."""
    progress.begin("Reading the recording", 0)
    kept: dict[bytes, Picture] = {}
    shapes, count = set(), 0
    # Some recorders repeat each frame to fill a higher frame rate.
    for frame in islice(frames, 5 * MAX_FRAMES):
        progress.advance()
        shapes.add(frame.shape[:2])
        if len(shapes) > 1:
            raise UserError(
                "The recording's frames differ in size. It must show one still scene, or be a "
                "folder that holds pairs in clean/ and noisy/."
            )
        count, seen = count + 1, _as_seen(model, frame)
        kept[hashlib.sha256(seen.data).digest()] = seen
        if len(kept) == MAX_FRAMES:
            break
    if count >= MIN_FRAMES and len(kept) == 1:
        return Footage(np.stack([seen] * MIN_FRAMES))  # a covered lens may show a pattern alone
    if len(kept) < MIN_FRAMES:
        raise UserError(
            f"A recording needs {MIN_FRAMES} or more different frames, and this has {len(kept)}. "
            "Three seconds of a still scene are enough."
        )
    return Footage(np.stack(list(kept.values())))


def _frames(path: Path, progress: Progress) -> Iterator[Picture]:
    files = list_files(path, IMAGE_SUFFIXES | VIDEO_SUFFIXES) if path.is_dir() else [path]
    if len(files) == 1 and is_video(files[0]):
        return read_video(files[0], progress.warn)
    if videos := [file.name for file in files if file.suffix.lower() in VIDEO_SUFFIXES]:
        raise UserError(f"{path} holds more than one recording ({some(videos)}). Name one.")
    return _readable(files, progress)


def _readable(files: Sequence[Path], progress: Progress) -> Iterator[Picture]:
    for file in files:
        try:
            yield read_picture(file)
        except UserError as error:
            if len(files) == 1:
                raise
            progress.warn(str(error))


def _pairs(model: Model, clean: Path, noisy: Path, progress: Progress) -> Footage:
    cleans, noisies = (
        {file.relative_to(folder).with_suffix(""): file for file in list_files(folder)}
        for folder in (clean, noisy)
    )
    names = [name for name in noisies if name in cleans]
    if lone := sorted(str(name) for name in cleans.keys() ^ noisies.keys()):
        progress.warn(
            f"Left out {len(lone)} picture(s) with no twin of the same name: {some(lone)}."
        )
    names = names[:: max(1, -(-len(names) // MAX_FRAMES))]
    progress.begin("Reading the pairs", len(names))
    pairs = []
    for name in names:
        progress.advance()
        twins = list(_readable([noisies[name], cleans[name]], progress))
        if len({each.shape[:2] for each in twins}) > 1:
            raise UserError(f"The clean and the noisy {name} differ in size.")
        if len(twins) == 2:
            pairs.append([_as_seen(model, each) for each in twins])
    if len(pairs) < MIN_PAIRS:
        raise UserError(
            f"{clean.parent} needs {MIN_PAIRS} or more pairs, each with one name in clean/ and in "
            f"noisy/. It has {len(pairs)}."
        )
    height, width = np.min([pair[0].shape[:2] for pair in pairs], 0)
    return Footage(
        *np.array([[each[:height, :width] for each in pair] for pair in pairs]).swapaxes(0, 1)
    )


def _as_seen(model: Model, frame: Picture) -> Picture:
    """A photo network sees the whole frame, shrunk. A small one sees little parts of it, whose
    noise is at its worst where they are not shrunk at all."""
    if not model.abilities.trainable:
        seen: Picture = model.preparation("raw")(frame).inputs[0]
        return np.ascontiguousarray(seen)
    top, left = np.maximum(np.subtract(frame.shape[:2], _MAX_SIDE), 0) // 2
    return np.ascontiguousarray(grey(frame)[top : top + _MAX_SIDE, left : left + _MAX_SIDE])
