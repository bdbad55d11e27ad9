"""A scene's source, as something to draw frames or batches from."""

import io
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import override

import numpy as np

from engine.common.arrays import Ints, Picture
from engine.common.errors import UserError
from engine.scenes.sample_photos import photo_labels, photo_paths
from engine.scenes.scene import PAD, PASTED, PHOTOS, TEST_SET, Scene
from engine.scoring.examples import LabelledFiles
from engine.scoring.labelled_data import open_browsable, own_test_set
from engine.sources import camera
from engine.sources.array_files import is_array_file
from engine.sources.folders import NO_LABEL
from engine.sources.mnist import Dataset
from engine.sources.pad import draw_strokes
from engine.sources.pictures import decode_picture, read_picture
from engine.sources.videos import PlayedVideo, is_video, read_video
from engine.switching.model import Model


@dataclass(frozen=True, eq=False)
class Frame:
    """One picture that is yet to be prepared."""

    picture: Picture
    label: int = NO_LABEL
    name: str = ""
    taken: float = 0.0  # on time.monotonic's clock, for a camera


class Feed:
    """An open source. This base has nothing to give."""

    # How many different pictures there are, if that is known.
    size: int | None = None
    # Whether each frame shows something new, so that the display must pick among them.
    is_collection = False
    labelled = False
    # What the reader found, and what it left out, in sentences.
    description = warning = ""

    def take(self, batch: int) -> Frame | Dataset | None:
        """The next frame or `batch` network inputs, or None if nothing is ready."""
        return None

    def trouble(self) -> str | None:
        """Why pictures are missing, if some are."""
        return None

    def newest(self) -> Picture | None:
        """A camera's latest picture, even while the network is still busy with an earlier one."""
        return None

    def rewind(self, seed: int) -> None:
        """Starts a collection from the top, so that a scene always gives the same numbers."""

    def rest(self) -> None:
        """Says that nothing will be taken for a while."""

    def close(self) -> None:
        """Lets go of the device or file."""

    def warn(self, message: str) -> None:
        """Keeps a reader's warning, for the window to show."""
        self.warning = message


def shuffled(count: int, seed: int) -> Ints:
    """Rows in a seeded order. In their own, the plots would trace the classes or the writers."""
    return np.random.default_rng(seed).permutation(count)


class DatasetFeed(Feed):
    """Labelled network inputs, round and round."""

    is_collection = labelled = True

    def __init__(self, data: Dataset, seed: int) -> None:
        self._data, self.size = data, len(data)
        self.rewind(seed)

    @override
    def rewind(self, seed: int) -> None:
        self._rows = cycle(shuffled(len(self._data), seed))

    @override
    def take(self, batch: int) -> Dataset:
        return self._data[np.fromiter(self._rows, int, batch)]


class StillFeed(Feed):
    """One picture, again and again."""

    def __init__(self, frame: Frame) -> None:
        self._frame, self.labelled = frame, frame.label != NO_LABEL

    @override
    def take(self, batch: int) -> Frame:
        return self._frame


class FilesFeed(Feed):
    """Pictures that are read one at a time, round and round. All have a label, or none has."""

    is_collection = True

    def __init__(self, files: LabelledFiles, seed: int) -> None:
        self._files, self.size = files, len(files.labels)
        self.labelled = files.labels[0] != NO_LABEL
        self._broken: dict[int, str] = {}
        self.rewind(seed)

    @override
    def rewind(self, seed: int) -> None:
        self._rows = cycle(shuffled(len(self._files.labels), seed))

    @override
    def take(self, batch: int) -> Frame | None:
        if len(self._broken) == self.size:
            raise UserError(f"No image can be read. {next(iter(self._broken.values()))}")
        row = next(row for row in self._rows if row not in self._broken)
        source = self._files.paths[row]
        try:
            picture = read_picture(source)
        except UserError as error:
            self._broken[row] = str(error)
            return None
        name = f"Image {row + 1:,}" if isinstance(source, np.ndarray) else Path(str(source)).name
        return Frame(picture, self._files.labels[row], name)

    @override
    def trouble(self) -> str | None:
        last = next(reversed(self._broken.values()), None)
        return last and f"{len(self._broken)} file(s) skipped. {last}"


class CameraFeed(Feed):
    """A camera's newest frames."""

    def __init__(self, device: camera.Camera) -> None:
        self._camera = device

    @override
    def take(self, batch: int) -> Frame | None:
        shot = self._camera.take(timeout=0.04)
        return shot and Frame(shot.picture, taken=shot.taken)

    @override
    def trouble(self) -> str | None:
        return self._camera.trouble()

    @override
    def newest(self) -> Picture | None:
        return self._camera.newest

    @override
    def rest(self) -> None:
        self._camera.rest()

    @override
    def close(self) -> None:
        self._camera.close()


class VideoFeed(CameraFeed):
    """A video that plays at its own pace, as a camera would show it."""

    def __init__(self, path: Path) -> None:
        player = partial(PlayedVideo, path, self.warn)
        super().__init__(camera.Camera(player, path.name, is_device=False))


class FrameByFrame(Feed):
    """A video with no frame dropped, so that a screenshot of it can be repeated."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._frames: Iterator[Picture] = iter(())

    @override
    def take(self, batch: int) -> Frame | None:
        picture = next(self._frames, None)
        if picture is None:
            self._frames = read_video(self._path, self.warn)
            return None
        return Frame(picture, taken=time.monotonic())


def open_feed(scene: Scene, model: Model, real_time: bool = True) -> Feed:
    """The scene's source. One that cannot be read raises UserError, unless it is a camera."""
    if scene.source == TEST_SET:
        return DatasetFeed(own_test_set(model), scene.seed)
    if scene.source == PHOTOS:
        paths = photo_paths()
        labels = photo_labels(model) or [NO_LABEL] * len(paths)
        return FilesFeed(LabelledFiles(paths, labels), scene.seed)
    if scene.source == PAD:
        return StillFeed(Frame(draw_strokes(scene.strokes)))
    if scene.source == PASTED:
        return StillFeed(Frame(decode_picture(io.BytesIO(scene.pasted), "The pasted image")))
    if (index := scene.camera_index) is not None:
        return CameraFeed(camera.Camera(camera.SameCamera(index), f"Camera {index}"))
    path = Path(scene.source)
    if path.is_dir() or is_array_file(path):
        return _collection(model, path, scene.seed)
    if not is_video(path):
        return StillFeed(Frame(read_picture(path), name=path.name))
    next(read_video(path))  # a file will not get better by waiting, as a camera may
    return VideoFeed(path) if real_time else FrameByFrame(path)


def _collection(model: Model, path: Path, seed: int) -> Feed:
    found = open_browsable(model, path)
    data = found.data
    feed = DatasetFeed(data, seed) if isinstance(data, Dataset) else FilesFeed(data, seed)
    feed.description, feed.warning = found.description, " ".join(found.warnings)
    return feed
