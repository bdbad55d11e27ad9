from functools import partial

import numpy as np

from engine.rescue import filming, job
from engine.training.frozen.tuning import Tuning
from tests.gui.driving import click, fresh, until
from tests.helpers import sheet, write_video


def test_from_a_camera_to_a_verdict_a_live_view_and_a_file(
    qtbot, open_window, device, user, tmp_path, monkeypatch
):
    scenes = np.stack([sheet("30")[:200, :300]] * 14)
    noisy = scenes + np.random.default_rng(0).normal(0, 50, (14, 1, 300, 1))
    device.video = write_video(tmp_path / "noisy.avi", noisy.clip(0, 255).astype(np.uint8))
    monkeypatch.setattr(filming, "SETTLING_SECONDS", 0)
    monkeypatch.setattr(filming, "FRAMES", 40)
    monkeypatch.setattr(job, "_JUDGED_DIGITS", 100)
    monkeypatch.setattr(job, "Request", partial(job.Request, tuning=Tuning(steps=2)))
    window = open_window(tab="rescue")
    tab = window.page
    tab.steps.model.setCurrentIndex(1)
    assert not tab.tune.isEnabled()
    click(tab.steps.record)
    until(qtbot, tab.tune.isEnabled)

    user.path = tmp_path / "tuned"
    click(tab.tune)
    click(tab.task.cancel_button)
    assert tab.tune.isEnabled()
    assert not tab.export.isEnabled()
    click(tab.tune)
    until(qtbot, tab.export.isEnabled)
    assert {path.suffix for path in user.path.rglob("*.*")} == {".safetensors", ".html"}

    user.path = tmp_path / "page.html"
    click(tab.save_page)
    until(qtbot, user.path.exists)
    assert user.path.read_bytes() == (tmp_path / "tuned/verdict.html").read_bytes()
    user.path = tmp_path / "model.onnx"
    click(tab.export)
    until(qtbot, user.path.exists)
    until(qtbot, tab.watch.isEnabled)
    click(tab.watch)
    assert "recorded" in window.state.model.ranges
    assert fresh(qtbot, window).scene.source == "camera:0"
