"""A camera, read on its own thread so that only the newest frame is ever kept."""

import os
import sys
import threading
import time
from collections.abc import Callable
from functools import cache
from typing import NamedTuple, Protocol

import cv2
import numpy as np
from cv2.typing import MatLike

from engine.common.arrays import Picture
from engine.common.errors import UserError
from engine.sources.videos import as_picture

# In seconds: for the first frame, between frames, and before a camera that rests is turned off.
START_LIMIT, SILENCE_LIMIT, REST_LIMIT = 5.0, 1.5, 3.0
RETRY_PAUSE = 0.4
_THREAD = "camera"
_BACKEND = {"linux": cv2.CAP_V4L2, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_DSHOW)
_ALLOW = {
    "darwin": "allow it in System Settings > Privacy & Security > Camera",
    "win32": "allow it in Settings > Privacy & security > Camera",
}.get(sys.platform, "check that you are in the 'video' group")


class Capture(Protocol):
    """What is used of OpenCV's `VideoCapture`."""

    def read(self) -> tuple[bool, MatLike]:
        """Waits for a frame, and gives whether there is one and its BGR pixels."""

    def release(self) -> None:
        """Lets go of the device."""


class Shot(NamedTuple):
    """One frame, with its place in the camera's count."""

    picture: Picture
    number: int
    taken: float  # on time.monotonic's clock


def list_cameras() -> dict[int, str]:
    """Names by index, from the system's own list. No camera is opened, so none can stall it."""
    from cv2_enumerate_cameras import enumerate_cameras

    return {camera.index: camera.name for camera in enumerate_cameras(_BACKEND)}


@cache
def ask_permission(index: int) -> None:
    """Has macOS ask whether the camera may be used, which it only does on the main thread."""
    if sys.platform == "darwin":
        cv2.VideoCapture(index, _BACKEND).release()
        os.environ["OPENCV_AVFOUNDATION_SKIP_AUTH"] = "1"


def open_camera(index: int) -> Capture:
    """The camera at this index. One that does not open raises UserError."""
    capture = cv2.VideoCapture(index, _BACKEND)
    if not capture.isOpened():
        raise UserError(
            f"Camera {index} is not available. Plug it in, close other programs that use it, "
            f"or {_ALLOW}. It starts by itself once it is there."
        )
    return capture


class SameCamera:
    """Opens one camera, again and again. After an unplug, its index may be another camera's."""

    def __init__(self, index: int) -> None:
        self._index = index
        self._name: str | None = None

    def __call__(self) -> Capture:
        """The camera that had this index at first, wherever it is now."""
        names = list_cameras()
        self._name = self._name or names.get(self._index)
        if self._name and names.get(self._index) != self._name:
            moved = [index for index, name in names.items() if name == self._name]
            if not moved:
                raise UserError(f"{self._name} is unplugged. It resumes by itself once it is back.")
            self._index = moved[0]
        return open_camera(self._index)


def any_still_open() -> bool:
    """Whether a camera's thread still runs. A normal exit would abort inside OpenCV then."""
    return any(thread.name == _THREAD for thread in threading.enumerate())


class Camera:
    """Keeps a camera, or a video that stands in for one, connected while it is wanted."""

    def __init__(self, connect: Callable[[], Capture], name: str, is_device: bool = True) -> None:
        self._connect, self._name, self._is_device = connect, name, is_device
        self._shot: Shot | None = None
        self._count = 0
        # When silence becomes worth a message, and when a rest began.
        self._overdue, self._rested = time.monotonic() + START_LIMIT, 0.0
        self._refusal: str | None = None
        self._arrived, self._closed, self._wanted = (threading.Event() for _ in range(3))
        self._wanted.set()
        self._reader = threading.Thread(target=self._keep_connected, name=_THREAD, daemon=True)
        self._reader.start()

    def take(self, timeout: float) -> Shot | None:
        """The newest frame, if there is one that has not been taken."""
        if not self._wanted.is_set():
            self._overdue = time.monotonic() + START_LIMIT
            self._arrived.clear()
            self._wanted.set()
        if not self._arrived.wait(timeout):
            return None
        self._arrived.clear()
        return self._shot

    @property
    def newest(self) -> Picture | None:
        """The latest picture, taken or not."""
        return self._shot.picture if self._shot else None

    def rest(self) -> None:
        """Holds a video, or soon turns a camera off, until the next `take`."""
        self._rested = time.monotonic()
        self._wanted.clear()

    def trouble(self) -> str | None:
        """Why no pictures come, if none do."""
        if self._refusal or time.monotonic() < self._overdue:
            return self._refusal
        advice = " Check its cable; it resumes by itself." * self._is_device
        return f"{self._name} sends no pictures.{advice}"

    def close(self) -> None:
        """Ends the reading for good."""
        self._closed.set()
        self._wanted.set()
        # A driver can block a read for good. The thread is a daemon, so it is left behind then.
        self._reader.join(0.5)

    def _keep_connected(self) -> None:
        while self._wanted.wait() and not self._closed.is_set():
            try:
                capture = self._connect()
            except UserError as error:
                self._refusal = str(error)
            else:
                self._refusal = None
                try:
                    self._read_while_wanted(capture)
                except cv2.error:
                    self._refusal = f"{self._name} sends pictures that cannot be decoded."
                finally:
                    capture.release()
            self._closed.wait(RETRY_PAUSE)

    def _read_while_wanted(self, capture: Capture) -> None:
        # A resting device is read on, or its driver's queue would hand out old frames later.
        while (self._is_device or self._wanted.wait()) and not self._closed.is_set():
            if not self._wanted.is_set() and time.monotonic() - self._rested > REST_LIMIT:
                self._shot = None
                return
            found, frame = capture.read()
            if not found:
                return
            taken, picture = time.monotonic(), as_picture(frame)
            is_repeat = self._shot is not None and np.array_equal(picture, self._shot.picture)
            self._overdue, self._count = taken + SILENCE_LIMIT, self._count + 1
            self._shot = Shot(picture, self._count, taken)
            self._arrived.set()
            if is_repeat and self._is_device:  # a virtual camera repeats itself without waiting
                self._closed.wait(0.03)
