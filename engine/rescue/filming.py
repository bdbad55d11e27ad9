"""Takes a few seconds of frames from a camera. They stay in memory."""

import time
from collections.abc import Iterator
from contextlib import closing

from engine.common.arrays import Picture
from engine.common.errors import UserError
from engine.common.progress import Progress
from engine.rescue.footage import MIN_FRAMES
from engine.sources import camera

FRAMES, SECONDS = 90, 6
# A camera that has just started is still finding its exposure.
SETTLING_SECONDS = 1.0
# Long enough for the Live tab to let go of the same camera.
_PATIENCE = camera.REST_LIMIT + camera.START_LIMIT


def film(index: int, progress: Progress) -> Iterator[list[Picture]]:
    """The frames so far, again and again, until there are FRAMES or SECONDS have passed."""
    frames: list[Picture] = []
    progress.begin("Recording", FRAMES)
    with closing(camera.Camera(camera.SameCamera(index), f"Camera {index}")) as device:
        heard, start = time.monotonic(), None
        while len(frames) < FRAMES:
            progress.advance(0)
            if not (shot := device.take(0.1)):
                if time.monotonic() - heard > _PATIENCE:
                    raise UserError(device.trouble() or f"Camera {index} sends no pictures.")
                continue
            heard, start = shot.taken, start or shot.taken + SETTLING_SECONDS
            if heard > start + SECONDS and len(frames) >= MIN_FRAMES:
                return
            if heard >= start:
                frames = [*frames, shot.picture]
                progress.advance()
                yield frames
