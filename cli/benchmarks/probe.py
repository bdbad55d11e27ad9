"""Drives a real window, and prints what it measured as JSON."""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import psutil
from PySide6.QtCore import QEvent, QObject

from cli.benchmarks.driving import delay_of, open_window, stall
from engine.common.progress import Wait
from engine.live.session import Session
from engine.scoring.parallel import leave_a_core
from engine.switching.methods import method_named
from engine.thresholds.board import BLENDS
from gui.live.tab import LiveTab
from gui.screenshot import run_for, settle
from gui.study import StudyTab
from gui.thresholds.tab import ThresholdsTab


def start(seed: str) -> dict[str, float]:
    """Opens the window. The caller times the whole process."""
    open_window(seed)
    return {}


def stream(seed: str) -> dict[str, float]:
    """The stream's rate with and without the window, and a control's delay."""
    window = open_window(seed)
    state, rates = window.state, np.zeros(2)
    leave_a_core(True)  # the same threads on both sides
    for _ in range(2):
        began, seen = time.perf_counter(), window.runner.session.pace.images_seen
        run_for(3)
        rates[0] += (
            (window.runner.session.pace.images_seen - seen) / (time.perf_counter() - began) / 2
        )
        state.set_paused(True)
        run_for(0.2)
        session, began = Session(state.model), time.perf_counter()
        for item in session.stream(state.scene):
            if isinstance(item, Wait) and time.perf_counter() - began > 3:
                break
        rates[1] += session.pace.images_seen / (time.perf_counter() - began) / 2
        state.set_paused(False)
    delays = []
    for level in np.random.default_rng(int(seed)).permutation(np.arange(1, 100, 7)):
        delays.append(delay_of(window, partial(window.controls.noise.slider.setValue, int(level))))
        run_for(0.11)
    return {"window": rates[0], "headless": rates[1], "control": float(np.percentile(delays, 90))}


def drag(seed: str) -> dict[str, float]:
    """The delays of the red line and of the blend slider, at the 90th percentile."""
    window = open_window(seed)
    window.state.update(tab="thresholds")
    settle(window)
    page, rng, found = window.page, np.random.default_rng(int(seed)), {}
    assert isinstance(page, ThresholdsTab)
    for name, move, places in (
        ("drag", page.editor.drag, rng.uniform(-1, 0, 40)),
        ("drag-blend", page.editor.blend, rng.permutation(BLENDS[1:])),
    ):
        page.editor.begin()
        delays = [delay_of(window, partial(move, float(place))) for place in places]
        found[name] = float(np.percentile(delays, 90))
        settle(window)
    return found


def responsiveness(seed: str) -> dict[str, float]:
    """The event loop's stalls and the memory, through each tab's heaviest work."""
    from gui.figures.tab import FiguresTab

    window, process = open_window(seed), psutil.Process()
    found, memory = {"sweep": stall(3)}, [process.memory_info().rss]
    window.state.set_paused(True)
    run_for(0.3)
    used = time.process_time()
    run_for(1)
    found["paused"] = 100 * (time.process_time() - used)

    window.state.set_paused(False)
    window.state.update(tab="thresholds", sweep=False)
    run_for(1.5)
    page = window.page
    assert isinstance(page, ThresholdsTab)
    editor = page.editor
    found["drag"] = stall(2, lambda: editor.drag(0.3 * np.sin(3 * time.perf_counter())))
    found["memory"] = process.memory_info().rss / 1e6
    window.runner.tune()
    found["tune"] = stall(2, lambda: memory.append(process.memory_info().rss))

    window.state.update(tab="figures")
    page = window.page
    assert isinstance(page, FiguresTab)
    while not page.sheet:
        run_for(0.05)
    page.recompute.click()
    found["figures"] = stall(3, lambda: memory.append(process.memory_info().rss))
    while page.task.worker.busy:
        stall(1, lambda: memory.append(process.memory_info().rss))
    window.state.update(tab="study")
    page = window.page
    assert isinstance(page, StudyTab)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        page.start(None, Path(cache))
        found["study"] = stall(5)
        window.shut_down()
    return found | {"peak": max(memory) / 1e6}


def folder(seed: str, path: str) -> dict[str, float]:
    """Delays and memory with a large folder as the source."""
    window = open_window(seed, preparation="raw")
    opening = delay_of(window, partial(window.documents.open_path, Path(path)))
    delays = [
        delay_of(window, partial(window.state.set_method, method_named(name)))
        for name in ("switch", "zero+bias", "adaptive") * 3
    ]
    found = {"open": opening, "control": float(np.median(delays)), "stall": stall(3)}
    return found | {"memory": psutil.Process().memory_info().rss / 1e6}


def camera(seed: str, model_name: str | None = None) -> dict[str, float]:
    """Frames sent, handled and painted each second, and their delay."""
    from cli.benchmarks.staged import StagedCamera
    from engine.sources import camera as cameras

    device = StagedCamera(int(seed))
    cameras.open_camera = lambda index: device
    window = open_window(seed, model_name, source="camera")
    window.controls.noise.slider.setValue(20)
    page, delays, painted = window.page, [], set()
    assert isinstance(page, LiveTab)
    view = page.stages.frame

    class Watcher(QObject):
        def eventFilter(self, watched: QObject, event: QEvent) -> bool:
            if (
                event.type() == QEvent.Type.Paint
                and view.image
                and view.image.cacheKey() not in painted
            ):
                painted.add(view.image.cacheKey())
                if (snapshot := window.runner.snapshot) and snapshot.showcase:
                    delays.append(1000 * (time.monotonic() - snapshot.showcase.taken))
            return False

    run_for(2)
    view.installEventFilter(Watcher(window))
    seconds, sent, seen = 8, device.sent, window.runner.session.pace.images_seen
    run_for(seconds)
    counts = {
        "sent": device.sent - sent,
        "handled": window.runner.session.pace.images_seen - seen,
        "painted": len(painted),
    }
    return {name: count / seconds for name, count in counts.items()} | {
        "delay": float(np.median(delays))
    }


def endurance(seed: str) -> dict[str, float]:
    """Memory, threads and open files, early and late in a half-hour stream."""
    window, process = open_window(seed), psutil.Process()
    found: dict[str, float] = {}
    for when, minutes in (("early", 2), ("late", 28)):
        run_for(60 * (minutes - 1))
        memory = []  # over a minute, since it swings from one batch to the next
        for _ in range(60):
            run_for(1)
            memory.append(process.memory_info().rss / 1e6)
        files = process.num_handles() if sys.platform == "win32" else process.num_fds()
        found |= {
            f"{when} memory": float(np.mean(memory)),
            f"{when} threads": process.num_threads(),
            f"{when} files": files,
        }
    window.shut_down()
    return found


if __name__ == "__main__":
    probes: list[Callable[..., dict[str, float]]] = [
        start,
        stream,
        drag,
        responsiveness,
        folder,
        camera,
        endurance,
    ]
    chosen = next(probe for probe in probes if probe.__name__ == sys.argv[1])
    print(json.dumps(chosen(*sys.argv[2:])), flush=True)
    os._exit(0)
