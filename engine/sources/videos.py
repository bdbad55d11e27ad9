"""Videos, and images with several pages: read through once, or played as a simulated camera."""

import os
import time
from collections.abc import Callable, Generator
from pathlib import Path

import cv2
import numpy as np
from cv2.typing import MatLike

from engine.common.arrays import Picture
from engine.common.errors import UserError
from engine.sources.pages import pages_of
from engine.sources.pictures import read_pages, resized, working_size

VIDEO_SUFFIXES = frozenset(
    {".mp4", ".m4v", ".mov", ".qt", ".avi", ".mkv", ".webm", ".ogv", ".flv", ".wmv", ".asf"}
    | {".mpg", ".mpeg", ".vob", ".3gp", ".3g2", ".mts", ".m2ts", ".m2t", ".ts", ".mxf", ".dv"}
    | {".h264", ".mjpeg", ".mjpg", ".y4m"}
)
_PAGES_A_SECOND = 5


def is_video(path: Path) -> bool:
    """Whether a file is a run of frames: a video, an animation, or an image with pages."""
    return path.suffix.lower() in VIDEO_SUFFIXES or bool(pages_of(path))


def as_picture(frame: MatLike) -> Picture:
    """One of OpenCV's frames as RGB, at the working size."""
    small = working_size(np.asarray(frame, np.uint8))
    return np.asarray(cv2.cvtColor(small, cv2.COLOR_BGR2RGB), np.uint8)


def read_video(
    path: Path, warn: Callable[[str], None] = lambda message: None
) -> Generator[Picture]:
    """Every frame, upright and at its true shape. `warn` hears if the video is cut short."""
    if pages := pages_of(path):
        for page in read_pages(pages):
            yield np.dstack([page] * 3) if page.ndim == 2 else page
        return
    capture, count, seconds = _capture(path), 0, 0.0
    try:
        stretch, rate = _pixel_width(capture), capture.get(cv2.CAP_PROP_FPS)
        while (read := capture.read())[0]:
            count, seconds = count + 1, capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            yield _stretched(as_picture(read[1]), stretch)
        declared = capture.get(cv2.CAP_PROP_FRAME_COUNT)
    finally:
        capture.release()
    if not count:
        raise UserError(f"{path} is not a video, or is damaged.")
    # Most formats only state a duration, so the count alone misleads where the rate varies.
    if max(count, seconds * rate + 1) < declared - 2 and _packets(path) < declared - 2:
        warn(f"{path} is cut short: it holds {count:,} of the {declared:,.0f} frames it declares.")


class PlayedVideo:
    """Stands in for a camera's `cv2.VideoCapture`, and plays a file again and again."""

    def __init__(self, path: Path, warn: Callable[[str], None] = lambda message: None) -> None:
        self._path, self._warn = path, warn
        self._frames = read_video(path, warn)
        rate = _PAGES_A_SECOND if pages_of(path) else _frame_rate(path)
        self._period = 1 / rate if 1 <= rate <= 240 else 1 / 30
        self._due = time.monotonic()

    def read(self) -> tuple[bool, MatLike]:
        """Waits for the next frame's moment, and gives whether there is one and its BGR pixels."""
        try:
            picture = next(self._frames, None)
            if picture is None:  # opened again, since a browser's recording cannot seek
                self._frames = read_video(self._path, self._warn)
                picture = next(self._frames)
        except UserError as error:
            self._warn(str(error))
            return False, np.zeros((0, 0, 3), np.uint8)
        self._due = max(self._due + self._period, time.monotonic() - self._period)
        time.sleep(max(0, self._due - time.monotonic()))
        return True, cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)

    def release(self) -> None:
        """Closes the file."""
        self._frames.close()


def open_video(path: Path) -> PlayedVideo:
    """A player for the file, once its first frame has proved readable."""
    next(read_video(path))
    return PlayedVideo(path)


def _capture(path: Path, *settings: int) -> cv2.VideoCapture:
    if not path.is_file():
        raise UserError(f"There is no file {path}.")
    # OpenCV crashes on a name that is not valid UTF-8.
    name = os.fsencode(path.resolve()).decode(errors="replace")
    return cv2.VideoCapture(name, cv2.CAP_FFMPEG, settings)


def _frame_rate(path: Path) -> float:
    return _capture(path).get(cv2.CAP_PROP_FPS)


def _packets(path: Path) -> int:
    """How many frames are stored. A trimmed video stores, and declares, some that it hides."""
    capture = _capture(path, cv2.CAP_PROP_FORMAT, -1)
    return sum(iter(capture.grab, False))


def _pixel_width(capture: cv2.VideoCapture) -> float:
    """A pixel's width over its height, once the frame is upright."""
    across, down = capture.get(cv2.CAP_PROP_SAR_NUM), capture.get(cv2.CAP_PROP_SAR_DEN)
    ratio = across / down if across > 0 and down > 0 and 0.1 < across / down < 10 else 1
    return 1 / ratio if capture.get(cv2.CAP_PROP_ORIENTATION_META) % 180 else ratio


def _stretched(picture: Picture, ratio: float) -> Picture:
    if abs(ratio - 1) < 0.005:
        return picture
    return working_size(resized(picture, picture.shape[1] * ratio, picture.shape[0]))
