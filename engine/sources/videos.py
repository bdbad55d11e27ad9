"""Video files: read through once, or played at their own pace as a simulated camera."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from cv2.typing import MatLike

from engine.common.arrays import Picture
from engine.common.errors import UserError
from engine.sources.pictures import working_size

VIDEO_SUFFIXES = frozenset(
    f".{suffix}"
    for suffix in [
        "mp4",
        "m4v",
        "mov",
        "avi",
        "mkv",
        "webm",
        "mpg",
        "mpeg",
        "wmv",
        "3gp",
        "mts",
        "ogv",
    ]
)

# Both would print their own complaints beside our one-line message.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES


def as_picture(frame: MatLike) -> Picture:
    small = working_size(np.asarray(frame, np.uint8))
    return np.asarray(cv2.cvtColor(small, cv2.COLOR_BGR2RGB), np.uint8)


def open_video(path: Path) -> cv2.VideoCapture:
    if not path.is_file():
        raise UserError(f"There is no file {path}.")
    # OpenCV crashes on a name that is not valid UTF-8.
    name = os.fsencode(path.resolve()).decode(errors="replace")
    capture = cv2.VideoCapture(name, cv2.CAP_FFMPEG)
    if not capture.grab():
        raise UserError(f"{path} is not a video, or is damaged.")
    return capture


def read_video(path: Path) -> Iterator[Picture]:
    capture = open_video(path)
    try:
        found, frame = capture.retrieve()
        while found:
            yield as_picture(frame)
            found, frame = capture.read()
    finally:
        capture.release()


class PlayedVideo:
    """Stands in for a camera's `cv2.VideoCapture`: a read waits for the next frame's moment."""

    def __init__(self, path: Path) -> None:
        self._capture = open_video(path)
        self._capture.set(cv2.CAP_PROP_POS_FRAMES, 0)
        rate = self._capture.get(cv2.CAP_PROP_FPS)
        self._period = 1 / rate if 1 <= rate <= 240 else 1 / 30
        self._due = time.monotonic()

    def read(self) -> tuple[bool, MatLike]:
        found, frame = self._capture.read()
        if not found:
            self._capture.set(cv2.CAP_PROP_POS_FRAMES, 0)
            found, frame = self._capture.read()
        self._due = max(self._due + self._period, time.monotonic() - self._period)
        time.sleep(max(0, self._due - time.monotonic()))
        return found, frame

    def release(self) -> None:
        self._capture.release()
