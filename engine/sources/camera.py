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

SILENCE_LIMIT = 1.5
RETRY_PAUSE = 0.4
_BACKEND = {"linux": cv2.CAP_V4L2, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_DSHOW)
_ALLOW = {
    "darwin": "allow it in System Settings > Privacy & Security > Camera",
    "win32": "allow it in Settings > Privacy & security > Camera",
}.get(sys.platform, "check that you are in the 'video' group")


class Capture(Protocol):
    def read(self) -> tuple[bool, MatLike]: ...
    def release(self) -> None: ...


class Shot(NamedTuple):
    picture: Picture
    number: int
    taken: float  # on time.monotonic's clock


def list_cameras() -> dict[int, str]:
    """Names by index, from the system's own list. No camera is opened, so none can stall it."""
    from cv2_enumerate_cameras import enumerate_cameras

    return {camera.index: camera.name for camera in enumerate_cameras(_BACKEND)}


@cache
def ask_permission(index: int) -> None:
    """macOS only shows its question to the main thread, so the window calls this first."""
    if sys.platform == "darwin":
        cv2.VideoCapture(index, _BACKEND).release()
        os.environ["OPENCV_AVFOUNDATION_SKIP_AUTH"] = "1"


def open_camera(index: int) -> Capture:
    capture = cv2.VideoCapture(index, _BACKEND)
    if not capture.isOpened():
        raise UserError(
            f"Camera {index} is not available. Plug it in, close other programs that use it, "
            f"or {_ALLOW}. It starts by itself once it is there."
        )
    return capture


class Camera:
    def __init__(self, connect: Callable[[], Capture], name: str, has_sensor: bool = True) -> None:
        """A real sensor never gives the same frame twice, so with one, repeats mean a freeze."""
        self._connect, self._name, self._has_sensor = connect, name, has_sensor
        self._shot: Shot | None = None
        self._count = 0
        self._heard = time.monotonic()
        self._refusal: str | None = None
        self._arrived, self._closed, self._wanted = (threading.Event() for _ in range(3))
        self._wanted.set()
        self._reader = threading.Thread(target=self._keep_connected, name="camera", daemon=True)
        self._reader.start()

    def take(self, timeout: float) -> Shot | None:
        """The newest frame, if there is one that has not been taken."""
        if not self._wanted.is_set():
            self._heard = time.monotonic()
            self._arrived.clear()
            self._wanted.set()
        if not self._arrived.wait(timeout):
            return None
        self._arrived.clear()
        return self._shot

    @property
    def newest(self) -> Picture | None:
        return self._shot.picture if self._shot else None

    def rest(self) -> None:
        """Stop reading until the next `take`."""
        self._wanted.clear()

    def trouble(self) -> str | None:
        if self._refusal:
            return self._refusal
        if time.monotonic() - self._heard < SILENCE_LIMIT:
            return None
        return f"{self._name} sends no new pictures. Check its cable; it resumes by itself."

    def close(self) -> None:
        self._closed.set()
        self._wanted.set()
        # A driver can block a read for good. The thread is a daemon, so it is left behind then.
        self._reader.join(0.5)

    def _keep_connected(self) -> None:
        while not self._closed.is_set():
            try:
                capture = self._connect()
            except UserError as error:
                self._refusal = str(error)
            else:
                self._refusal = None
                try:
                    self._read_until_lost(capture)
                except cv2.error:
                    self._refusal = f"{self._name} sends pictures that cannot be decoded."
                finally:
                    capture.release()
            self._closed.wait(RETRY_PAUSE)

    def _read_until_lost(self, capture: Capture) -> None:
        opened = time.monotonic()
        while self._wanted.wait() and not self._closed.is_set():
            found, frame = capture.read()
            if not found:
                return
            taken, picture = time.monotonic(), as_picture(frame)
            if self._has_sensor and self._shot and np.array_equal(picture, self._shot.picture):
                if self._closed.wait(0.01) or taken - max(self._heard, opened) > 2 * SILENCE_LIMIT:
                    return
                continue
            self._heard, self._count = taken, self._count + 1
            self._shot = Shot(picture, self._count, taken)
            self._arrived.set()
