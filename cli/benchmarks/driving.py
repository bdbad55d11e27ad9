"""Opens a real window, and times how it answers."""

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer

from cli.scenes import open_scene
from gui.launch import share_processor
from gui.qt_start import start_qt
from gui.screenshot import run_for
from gui.window import SIZE, Window

_TICK = 0.005


def open_window(seed: str, model_name: str | None = None, **changes: str) -> Window:
    """A window that has shown its first result."""
    start_qt()
    model, scene = open_scene(None, model_name, "cpu")
    window = Window(model, replace(scene, seed=int(seed), **changes))  # type: ignore[arg-type]
    window.resize(SIZE)
    window.show()
    share_processor()
    until_result(window)
    return window


def until_result(window: Window) -> None:
    """Returns once the next result of the Live or the Thresholds tab is on screen."""
    loop = QEventLoop()
    window.runner.streamed.connect(loop.quit)
    window.runner.inspected.connect(loop.quit)
    loop.exec()
    window.repaint()


def delay_of(window: Window, action: Callable[[], object]) -> float:
    """From an action to its result on screen, in milliseconds."""
    began = time.perf_counter()
    action()
    until_result(window)
    return 1000 * (time.perf_counter() - began)


def stall(seconds: float, each_tick: Callable[[], object] = lambda: None) -> float:
    """How late a steady timer is, in milliseconds, at the 99th percentile."""
    times: list[float] = []
    timer = QTimer(interval=int(1000 * _TICK), timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: times.append(time.perf_counter()))
    timer.timeout.connect(each_tick)
    timer.start()
    run_for(seconds)
    timer.stop()
    return float(1000 * (np.percentile(np.diff(times), 99) - _TICK))
