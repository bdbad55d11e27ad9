"""The window. Each measurement runs `probe` in a process of its own, as a user's window is."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial

from cli.benchmarks.rows import Row, race
from engine.common.errors import UserError
from engine.common.paths import ASSETS

_BUDGET = "the budget"


def _python(*arguments: str) -> str:
    environment = {"QT_QPA_PLATFORM": "offscreen"} | os.environ
    done = subprocess.run(
        [sys.executable, *arguments],
        capture_output=True,
        text=True,
        cwd=ASSETS.parent,
        env=environment,
    )
    if done.returncode:
        raise UserError(
            f"The window could not be measured: {done.stderr.strip().rpartition(os.linesep)[2]}"
        )
    return done.stdout


def probe(name: str, *arguments: object) -> dict[str, float]:
    """What the probe of that name measured, in a process of its own."""
    found: dict[str, float] = json.loads(
        _python("-m", "cli.benchmarks.probe", name, *map(str, arguments))
    )
    return found


def start(seed: int) -> Iterator[Row]:
    """The time to the first result. Both sides leave at once, since torch's own exit is slow."""
    imports = "import os, torch, PySide6.QtWidgets, pyqtgraph, cv2; os._exit(0)"
    ours, theirs = race(partial(probe, "start", seed), partial(_python, "-c", imports), rounds=3)
    yield Row("start", "s", ours, theirs, "importing torch, PySide6, pyqtgraph and cv2")


def stream(seed: int) -> Iterator[Row]:
    """What the window costs the stream, and how soon a control answers."""
    found = probe("stream", seed)
    yield Row(
        "stream", "images/s", found["window"], found["headless"], "the same stream with no window"
    )
    yield Row(
        "control", "ms", found["control"], 100, f"{_BUDGET}, from a control to its result on screen"
    )


def drag(seed: int) -> Iterator[Row]:
    """How soon the Thresholds tab shows what a move of one threshold, or of all, does."""
    for name, delay in probe("drag", seed).items():
        yield Row(name, "ms", delay, 50, f"{_BUDGET}, from a move to its score on screen")


def responsiveness(seed: int) -> Iterator[Row]:
    """Stalls and memory, beside their budgets."""
    found = probe("responsiveness", seed)
    yield Row("memory", "MB", found.pop("memory"), 700, f"{_BUDGET}, after Live and Thresholds")
    yield Row(
        "memory-peak", "MB", found.pop("peak"), 700, f"{_BUDGET}, after tuning and figures too"
    )
    yield Row("paused", "% of a core", found.pop("paused"), 1, _BUDGET)
    for activity, delay in found.items():
        yield Row(
            f"stall-{activity}", "ms", delay, 50, f"{_BUDGET}, at the event loop's 99th percentile"
        )


def camera(seed: int) -> Iterator[Row]:
    """Whether the digit model keeps up with a 1080p camera."""
    found = probe("camera", seed)
    yield Row("camera", "frames/s", found["handled"], found["sent"], "a simulated 1080p camera")
    yield Row(
        "camera-delay", "ms", found["delay"], 50, f"{_BUDGET}, from capture to screen (median)"
    )


def photo_stream(seed: int) -> Iterator[Row]:
    """How many camera frames the photo model answers and previews."""
    found = probe("camera", seed, "microsoft/resnet-18")
    yield Row("photo-stream", "frames/s", found["handled"], 8, f"{_BUDGET}, for both networks")
    yield Row(
        "photo-preview", "frames/s", found["painted"], found["sent"], "a simulated 1080p camera"
    )


def endurance(seed: int) -> Iterator[Row]:
    """What a half-hour stream adds to memory, threads and open files."""
    began = time.monotonic()
    found = probe("endurance", seed)
    minutes = round((time.monotonic() - began) / 60)
    for name, unit in (("memory", "MB"), ("threads", "threads"), ("files", "files")):
        yield Row(
            f"endurance-{name}",
            unit,
            found[f"late {name}"],
            found[f"early {name}"],
            f"minute 2 of {minutes}",
        )
