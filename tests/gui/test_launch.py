"""Pictures and films from the command line, and the window as a guest in another program."""

import gc
import locale
import os
import signal
import subprocess
import sys

import numpy as np
import pytest
import torch
from PIL import Image
from PySide6.QtCore import QTimer

from engine.live.clips import Clip
from engine.noise.injector import Noise
from engine.scenes.files import write_talk
from engine.scenes.scene import Scene
from gui import qt_start
from gui.launch import run_window
from gui.window import Window
from tests.helpers import ROOT, run


@pytest.fixture(autouse=True)
def own_environment(qapp, monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))


def test_a_screenshot_has_the_format_of_its_name(tmp_path):
    assert run("--tab", "study", "--screenshot", tmp_path / "a.JPG").status == 0
    with Image.open(tmp_path / "a.JPG") as image:
        assert (image.format, image.size) == ("JPEG", (1280, 720))
    assert run("--screenshot", tmp_path / "a.svg").refused(".png")
    assert run("--record", tmp_path / "a.avi").refused(".mp4")


def test_a_talk_is_recorded_scene_by_scene(tmp_path, monkeypatch):
    monkeypatch.setattr("gui.screenshot._SHORTEST_SECONDS", 0.2)
    monkeypatch.setattr("gui.screenshot._GLANCE_SECONDS", 0)
    write_talk(tmp_path / "talk.json", [Scene(), Scene(noise=(Noise("gaussian", 1),))])
    done = run("--scene", tmp_path / "talk.json", "--record", tmp_path / "talk.gif")
    assert done.status == 0, done.err
    assert {path.name for path in tmp_path.iterdir()} == {"talk.json", "talk.gif"}
    with Image.open(tmp_path / "talk.gif") as film:
        first = np.asarray(film.convert("L"), int)
        film.seek(film.n_frames - 1)
        assert (film.n_frames, film.size) == (4, (960, 540))
        assert (abs(np.asarray(film.convert("L")) - first) > 50).mean() > 0.02


def test_an_mp4_is_one_that_browsers_play(tmp_path):
    clip = Clip(tmp_path / "a.mp4", 101, 75)
    clip.add(np.zeros((*clip.size[::-1], 3), np.uint8), 3)
    clip.finish()
    content = clip.path.read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")
    assert content[content.index(b"avcC") + 5] in (66, 77, 100)  # H.264's profiles for 8-bit 4:2:0


def test_offscreen_qt_is_told_where_windows_keeps_its_fonts(monkeypatch):
    os.environ.pop("QT_QPA_FONTDIR", None)
    os.environ["WINDIR"] = "D:/Windows"
    monkeypatch.setattr(sys, "platform", "win32")
    qt_start.go_offscreen()
    assert os.environ["QT_QPA_FONTDIR"].replace("\\", "/") == "D:/Windows/Fonts"


def test_the_window_leaves_its_host_as_it_was(qapp, model, monkeypatch):
    def state():
        return (
            (gc.get_freeze_count(), torch.get_num_threads(), sys.getswitchinterval()),
            (sys.excepthook, signal.getsignal(signal.SIGINT), dict(os.environ)),
            (locale.setlocale(locale.LC_ALL), qapp.palette().window().color().name()),
        )

    def show(window):
        window.setVisible(True)
        window.set_theme("dark")
        window.runner.streamed.connect(lambda: QTimer.singleShot(0, window, window.close))

    monkeypatch.setattr(Window, "show", show)
    threads = torch.get_num_threads()
    torch.set_num_threads(3)
    try:
        before = state()
        assert run_window(model, Scene())
        assert state() == before
    finally:
        torch.set_num_threads(threads)


_CLOSE_ON_A_SLOW_CAMERA = """
import sys
import cli.scenes
import cv2, numpy as np
from PySide6.QtCore import QTimer
from cli.app import main
from engine.sources import camera
from gui.window import Window

def open_slowly(index):
    while True:
        cv2.medianBlur(np.zeros((300, 300), np.uint8), 5)

def show(self):
    self.setVisible(True)
    QTimer.singleShot(500, self.close)

camera.open_camera, Window.show, sys.argv = open_slowly, show, ["biasswitch", "--source", "camera"]
main()
"""


def test_closing_while_a_camera_is_inside_opencv_exits_0():
    command = [sys.executable, "-c", _CLOSE_ON_A_SLOW_CAMERA]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
