"""Each feature at its usual size and at ten times that, run as users run it."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from cli.benchmarks import staged
from cli.benchmarks.rows import Row
from cli.benchmarks.window_rows import probe
from engine.common.errors import UserError
from engine.common.paths import ASSETS
from engine.storage.tuned_folders import PHOTO_MODEL

FACTOR = 10
_FOLDER_FILES = 5000


class _Feature(NamedTuple):
    usual: int
    things: str
    write: Callable[[Path, int, int], object]
    # IN stands for what `write` made, OUT for an empty folder, and N for the size.
    command: str


def _study_classes(folder: Path, count: int, seed: int) -> None:
    staged.write_classes(folder, 5, count // 5, (32, 48), seed)


def _small_photos(folder: Path, count: int, seed: int) -> None:
    staged.write_classes(folder, count // 10, 10, (240, 320), seed)


_FEATURES = {
    "predict": _Feature(20, "1080p photos", staged.write_photos, "predict IN"),
    "predict-raw": _Feature(1000, "digits", staged.write_digits, "predict IN --raw"),
    "predict-video": _Feature(30, "1080p frames", staged.write_video, "predict IN"),
    "predict-photos": _Feature(30, "photos", _small_photos, f"predict IN --model {PHOTO_MODEL}"),
    "evaluate": _Feature(
        1000, "digits", staged.write_digits, "evaluate --data IN --raw --noise fog"
    ),
    "experiment": _Feature(
        1000,
        "test images",
        lambda *_: None,
        "evaluate --limit N --noise fog --levels 0,0.4,0.8 --seeds 0,1 --figure OUT",
    ),
    "figures": _Feature(1000, "test images", lambda *_: None, "figures OUT fig10 --limit N"),
    "train": _Feature(
        1000, "digits", staged.write_digits, "train OUT --data IN --parts sets/zero --workers 1"
    ),
    "tune": _Feature(
        50,
        "photos",
        _small_photos,
        f"tune OUT --data IN --model {PHOTO_MODEL} --noise fog --method adaptive --steps 4",
    ),
    "recording": _Feature(12, "480p frames", staged.write_recording, "tune OUT --recording IN"),
    "study": _Feature(100, "images", _study_classes, "study IN OUT --cache OUT"),
}


def scale(seed: int) -> Iterator[Row]:
    """Time and memory of each command and of the window, at both sizes."""
    for name, feature in _FEATURES.items():
        usual, large = (_run(feature, feature.usual * times, seed) for times in (1, FACTOR))
        size = f"{feature.usual:,} {feature.things}"
        yield Row(f"scale-{name}", "s", large[0], FACTOR * usual[0], f"{FACTOR} runs on {size}")
        yield Row(f"scale-{name}-memory", "MB", large[1], usual[1], f"one run on {size}")

    found = []
    for times in (1, FACTOR):
        with tempfile.TemporaryDirectory() as folder:
            staged.write_digits(Path(folder), _FOLDER_FILES * times, seed)
            found.append(probe("folder", seed, folder))
    for name, unit in (("open", "ms"), ("control", "ms"), ("stall", "ms"), ("memory", "MB")):
        against = f"the window on a folder of {_FOLDER_FILES:,} digits"
        yield Row(f"scale-window-{name}", unit, found[1][name], found[0][name], against)


def _run(feature: _Feature, size: int, seed: int) -> tuple[float, float]:
    """Seconds, and the peak megabytes of the command with its workers."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as errors:
        values = {"IN": str(Path(folder, "in")), "OUT": str(Path(folder, "out")), "N": str(size)}
        feature.write(Path(values["IN"]), size, seed)
        arguments = [values.get(word, word) for word in feature.command.split()]
        began, peak = time.perf_counter(), 0
        process = psutil.Popen(
            [sys.executable, "-c", "from cli.app import main; main()", *arguments],
            stdout=subprocess.DEVNULL,
            stderr=errors,
            cwd=ASSETS.parent,
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.05)
        if process.returncode:
            errors.seek(0)
            raise UserError(f"`{feature.command}` could not be measured: {errors.read()[-300:]}")
        return time.perf_counter() - began, peak / 1e6
