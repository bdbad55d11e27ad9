import threading
from dataclasses import replace
from types import SimpleNamespace

import pytest
from PySide6.QtWidgets import QFileDialog, QInputDialog

from engine.scenes.scene import fresh_scene
from engine.sources import camera
from gui import dialogs
from gui.window import Window
from tests.helpers import SimulatedCamera, sheet, wait_for, write_video


@pytest.fixture(autouse=True)
def user(monkeypatch):
    """What the user answers in every dialog, and what they were asked."""
    user = SimpleNamespace(path="", button=dialogs.Button.Discard, asked=[])

    def ask(parent, question, buttons):
        user.asked.append(question)
        return user.button

    monkeypatch.setattr(dialogs, "ask", ask)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(user.path), ""))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(user.path), ""))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(user.path))
    monkeypatch.setattr(QInputDialog, "getInt", lambda *_: (5, True))
    return user


@pytest.fixture
def device(tmp_path, monkeypatch):
    device = SimulatedCamera(write_video(tmp_path / "camera.avi", [sheet("30")] * 6))
    monkeypatch.setattr(camera, "open_camera", device.open)
    monkeypatch.setattr(camera, "list_cameras", lambda: {0: "Front", 2: "<b>Document camera"})
    yield device
    device.mend()


@pytest.fixture
def open_window(qtbot, model):
    """Fails a test that leaves a thread behind."""
    windows = []

    def make(model=model, **changes):
        window = Window(model, replace(fresh_scene(model), **{"sweep": False} | changes))
        windows.append(window)
        window.show()
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow)
        return window

    yield make
    for window in windows:
        window.shut_down()
        window.hide()
        window.deleteLater()
    wait_for(
        lambda: not any(thread.name in ("worker", "camera") for thread in threading.enumerate())
    )


@pytest.fixture(autouse=True)
def no_downloads(monkeypatch):
    """The photo model is missing, as on a machine with no network."""

    def refuse(name, *rest):
        raise OSError("no network")

    monkeypatch.setattr("engine.storage.pretrained._download", refuse)
