"""A scene's source, as something to draw frames or batches from."""

import io
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np

from engine.common.arrays import Ints, Picture
from engine.common.errors import UserError
from engine.scenes.scene import PAD, PASTED, TEST_SET, Scene
from engine.scoring.labelled_data import open_labelled
from engine.sources import camera
from engine.sources.folders import NO_LABEL, class_of, label_of, list_files
from engine.sources.mnist import Dataset, find_file
from engine.sources.pad import draw_strokes
from engine.sources.pictures import decode_picture, read_picture
from engine.sources.videos import PlayedVideo, is_video, open_video, read_video
from engine.switching.model import Model


@dataclass(frozen=True, eq=False)
class Frame:
    picture: Picture
    label: int = NO_LABEL
    name: str = ""
    taken: float = 0.0  # on time.monotonic's clock, for a camera


class Feed:
    # How many different pictures there are, if that is known.
    size: int | None = None
    # Whether each frame shows something new, so that the display must pick among them.
    is_collection = False
    labelled = False

    def take(self, batch: int) -> Frame | Dataset | None:
        raise NotImplementedError

    def trouble(self) -> str | None:
        return None

    def newest(self) -> Picture | None:
        """A camera's latest picture, even while the network is still busy with an earlier one."""
        return None

    def rewind(self, seed: int) -> None:
        """A collection starts from the top, so that a scene always gives the same numbers."""

    def rest(self) -> None:
        pass

    def close(self) -> None:
        pass


def shuffled(count: int, seed: int) -> Ints:
    """In their own order, the plots would trace class folders, or MNIST's easy and hard writers."""
    return np.random.default_rng(seed).permutation(count)


class DatasetFeed(Feed):
    is_collection = labelled = True

    def __init__(self, data: Dataset, seed: int) -> None:
        self._data, self.size = data, len(data)
        self.rewind(seed)

    def rewind(self, seed: int) -> None:
        self._rows = cycle(shuffled(len(self._data), seed))

    def take(self, batch: int) -> Dataset:
        return self._data[np.fromiter(self._rows, int, batch)]


class StillFeed(Feed):
    def __init__(self, frame: Frame) -> None:
        self._frame = frame

    def take(self, batch: int) -> Frame:
        return self._frame


class FolderFeed(Feed):
    is_collection = True

    def __init__(self, folder: Path, model: Model, seed: int) -> None:
        paths = list_files(folder)
        labels = [label_of(class_of(path, folder), model.labels) for path in paths]
        self._folder, self._paths, self._labels = folder, paths, np.array(labels)
        self.labelled = bool((self._labels != NO_LABEL).any())
        self._broken: dict[int, str] = {}
        self.rewind(seed)

    def rewind(self, seed: int) -> None:
        order = shuffled(len(self._paths), seed)
        order = order[self._labels[order] != NO_LABEL] if self.labelled else order
        self._rows, self.size = cycle(order), len(order)

    def take(self, batch: int) -> Frame | None:
        if len(self._broken) == self.size:
            first = next(iter(self._broken.values()))
            raise UserError(f"No image in {self._folder} can be read. {first}")
        row = next(row for row in self._rows if row not in self._broken)
        try:
            picture = read_picture(self._paths[row])
        except UserError as error:
            self._broken[row] = str(error)
            return None
        return Frame(picture, int(self._labels[row]), self._paths[row].name)

    def trouble(self) -> str | None:
        last = next(reversed(self._broken.values()), None)
        return last and f"{len(self._broken)} file(s) skipped. {last}"


class CameraFeed(Feed):
    def __init__(self, device: camera.Camera) -> None:
        self._camera = device

    def take(self, batch: int) -> Frame | None:
        shot = self._camera.take(timeout=0.04)
        return shot and Frame(shot.picture, taken=shot.taken)

    def trouble(self) -> str | None:
        return self._camera.trouble()

    def newest(self) -> Picture | None:
        return self._camera.newest

    def rest(self) -> None:
        self._camera.rest()

    def close(self) -> None:
        self._camera.close()


class FrameByFrame(Feed):
    """A video with no frame dropped, so that a screenshot of it can be repeated."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._frames: Iterator[Picture] = iter(())

    def take(self, batch: int) -> Frame | None:
        picture = next(self._frames, None)
        if picture is None:
            self._frames = read_video(self._path)
            return None
        return Frame(picture, taken=time.monotonic())


def open_feed(scene: Scene, model: Model, real_time: bool = True) -> Feed:
    if scene.source == TEST_SET:
        return _dataset(model, None, scene.seed)
    if scene.source == PAD:
        return StillFeed(Frame(draw_strokes(scene.strokes)))
    if scene.source == PASTED:
        return StillFeed(Frame(decode_picture(io.BytesIO(scene.pasted), "The pasted image")))
    if (index := scene.camera_index) is not None:
        return CameraFeed(camera.Camera(partial(camera.open_camera, index), f"Camera {index}"))
    path = Path(scene.source)
    if path.is_dir():
        if find_file(path, "t10k", "images"):
            return _dataset(model, path, scene.seed)
        return FolderFeed(path, model, scene.seed)
    if not is_video(path):
        return StillFeed(Frame(read_picture(path), name=path.name))
    open_video(path).release()  # a file will not get better by waiting, as a camera may
    if not real_time:
        return FrameByFrame(path)
    return CameraFeed(camera.Camera(partial(PlayedVideo, path), path.name, has_sensor=False))


def _dataset(model: Model, folder: Path | None, seed: int) -> DatasetFeed:
    data = open_labelled(model, folder)
    assert isinstance(data, Dataset)
    return DatasetFeed(data, seed)
