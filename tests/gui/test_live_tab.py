import csv
from dataclasses import replace

import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QDoubleSpinBox, QSlider

from engine.live.scene_loading import PHOTO_MODEL
from engine.noise.injector import Noise
from engine.scenes.sample_photos import photo_paths
from engine.storage.loading import load_model
from engine.switching.methods import method_named
from gui.widgets.images import image_of
from tests.gui.driving import LEFT, answer, click, drag, fresh, pick, press, until
from tests.helpers import AWKWARD_NAMES, save, sheet


def test_it_opens_streaming_and_the_slider_stops_the_sweep(qtbot, open_window):
    window = open_window(sweep=True)
    until(qtbot, lambda: window.controls.noise.level.value() > 0)
    assert fresh(qtbot, window).names == ["adaptive", "mixed", "switch", "zero"]
    press(window.controls.noise.slider, "End")
    snapshot = fresh(qtbot, window)
    assert (snapshot.scene.level, window.controls.noise.sweep.isChecked()) == (1, False)
    until(qtbot, lambda: "set: adaptive-high" in window.status.text())


def test_a_method_is_a_preset_of_the_controls_below_it(qtbot, open_window):
    window = open_window()
    controls = window.controls.method
    pick(controls.method, "mixed")
    assert not controls.layers.isEnabled()
    assert "biases are off" in controls.layers.toolTip()
    pick(controls.biases, "nearest")
    assert controls.method.value == fresh(qtbot, window).names[0] == "custom"
    pick(controls.biases, "interpolated")
    pick(controls.reversal, "auto")
    assert controls.method.value == "mixed+bias"


def test_other_noise_brings_the_stronger_baseline_and_a_sensor_is_declared(qtbot, open_window):
    window = open_window()
    pick(window.controls.noise.kind, "fog")
    pick(window.controls.noise.second, "gaussian")
    pick(window.controls.noise.sensor, "true")
    snapshot = fresh(qtbot, window)
    assert snapshot.names[1] == "mixed-all"
    assert "fog 0.00 + gaussian 0.20" in window.status.text()
    assert "SENSOR" in window.status.text()


def test_what_runs_is_what_the_controls_show(qtbot, open_window):
    window = open_window()
    controls = window.controls.method
    pick(controls.sets, "zero")
    assert controls.calibrate.isChecked() == window.state.method.calibrate
    assert controls.calibrate.isEnabled() or not controls.calibrate.isChecked()
    pick(controls.method, "median")
    pick(controls.sets, "mixed")
    assert controls.denoiser.value == window.state.method.denoiser == "median"


def test_a_missing_table_is_named_above_the_tab(open_window):
    window = open_window(method=method_named("max+bias"), noise=(Noise("blur", 0.1),))
    assert "max+bias has no table for blur" in window.stage.caveat.label.text()
    pick(window.controls.noise.kind, "gaussian")
    assert window.stage.caveat.isHidden()


def test_an_unlabelled_picture_has_no_score_until_it_gets_a_label(qtbot, open_window, tmp_path):
    window = open_window(source=str(save(tmp_path / "a.png", sheet("7"))))
    page = window.page
    until(qtbot, lambda: answer(window) == "7" and page.label.isVisible())
    assert {cell.score for cell in page.scores.cells} == {"–"}
    pick(page.label.choice, 7)
    until(qtbot, lambda: page.scores.cells[0].score == "100.0%")
    assert page.basis.text() == "Accuracy against your label, 7, on one picture."


@pytest.mark.parametrize(("more", "less"), [("+", "-"), ("Ctrl+Alt+]", "Ctrl+Alt+[")])
def test_the_keys_work_on_german_and_french_keyboards(open_window, more, less):
    window = open_window()
    for keys in (more, more, less, "Ctrl+'"):
        press(window, keys)
    assert (window.state.scene.level, window.state.scene.tab) == (0.05, "study")


def test_the_camera_goes_off_in_a_tab_that_does_not_use_it(qtbot, open_window, device, monkeypatch):
    monkeypatch.setattr("engine.sources.camera.REST_LIMIT", 0.1)
    window = open_window(source="camera")
    until(qtbot, lambda: answer(window))
    press(window, "Ctrl+4")
    until(qtbot, lambda: device.released == len(device.opened))


def test_one_click_opens_the_photo_model_on_the_sample_photos_with_its_rivals(
    qtbot, open_window, photo_model, monkeypatch
):
    labels = tuple(path.stem for path in photo_paths()[:3])
    stand_in = replace(load_model(str(photo_model)), labels=labels, location=PHOTO_MODEL)
    monkeypatch.setattr("gui.documents.load_model", lambda *_: stand_in)
    for module in ("scenes.sample_photos", "live.feeds"):
        monkeypatch.setattr(f"engine.{module}.photo_paths", lambda: photo_paths()[:3])
    window = open_window()
    pick(window.controls.source.model, PHOTO_MODEL)
    until(qtbot, lambda: answer(window) in labels)
    assert window.controls.source.source.value == "sample-photos"
    assert {"median", "nlm", "bn-adapt"} <= set(window.page.comparison.baseline.options)
    pick(window.page.comparison.baseline, "bn-adapt")
    until(qtbot, lambda: window.page.scores.cells[1].name == "bn-adapt")


def test_every_control_has_a_tooltip(open_window):
    controls = open_window().controls
    widgets = [
        widget
        for kind in (QAbstractButton, QComboBox, QDoubleSpinBox, QSlider)
        for widget in controls.findChildren(kind)
    ]
    assert len(widgets) > 20
    assert all(widget.toolTip() for widget in widgets)


def test_pause_step_and_reset(qtbot, open_window):
    window = open_window()
    session = window.runner.session
    until(qtbot, lambda: session.pace.images_seen > 300)
    click(window.controls.pause)
    for _ in range(10):  # the batch in hand is still counted
        paused = session.tally.total
        qtbot.wait(500)
        if session.tally.total == paused:
            break
    qtbot.wait(200)
    assert (session.tally.total, window.runner.worker.busy) == (paused, False)
    press(window, "N")
    until(qtbot, lambda: not window.busy)
    step = session.tally.total - paused
    click(window.controls.reset)
    until(qtbot, lambda: not window.busy)
    assert session.tally.total == step > 0


def test_writing_on_the_pad(qtbot, open_window):
    window = open_window(source="pad")
    fresh(qtbot, window)
    pad = window.page.stages.frame
    drag(pad, pad.target, (0.35, 0.2), (0.65, 0.2), (0.45, 0.8))
    until(qtbot, lambda: answer(window) == "7")
    press(window, "Del")
    until(qtbot, lambda: window.status.text() == "no digit in view")


def test_dropping_and_pasting(qtbot, open_window, tmp_path):
    window, data = open_window(), QMimeData()
    data.setUrls([QUrl.fromLocalFile(save(tmp_path / "<b>é图.png", sheet("75")))])
    window.dropEvent(
        QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier)
    )
    until(qtbot, lambda: answer(window) == "75")
    assert window.page.stages.titles[0].text() == "<b>é图.png"
    QApplication.clipboard().setImage(image_of(sheet("4")))
    press(window, "Ctrl+V")
    until(qtbot, lambda: answer(window) == "4")


def test_a_bad_file_is_named_and_the_stream_goes_on(qtbot, open_window, user, tmp_path):
    window, user.path = open_window(), tmp_path / "bad.png"
    fresh(qtbot, window)
    user.path.write_text("no")
    press(window, "Ctrl+O")
    until(qtbot, window.notice.isVisible)
    assert "bad.png" in window.notice.label.text()
    assert fresh(qtbot, window).scene.source == window.controls.source.source.value == "mnist"


def test_cameras_switch_by_name_and_a_mirrored_region_reads_the_right_way_round(
    qtbot, open_window, device
):
    window = open_window(source="camera")
    until(
        qtbot,
        lambda: answer(window) == "30" and "camera:2" in window.controls.source.source.options,
    )
    pick(window.controls.source.source, "camera:2")
    assert window.controls.source.source.currentText() == "<b>Document camera"
    click(window.controls.source.mirror)
    until(qtbot, lambda: device.opened == [0, 2] and answer(window) == "30")
    view = window.page.stages.frame
    drag(view, view.target, (0.98, 0.05), (0.73, 0.6))
    until(qtbot, lambda: answer(window) == "3")
    press(window, "3")
    until(qtbot, lambda: "your label, 3" in window.page.basis.text())


@pytest.mark.parametrize("fault", ["unplugged", "blocked"])
def test_a_lost_camera_shows_a_message_and_comes_back(qtbot, open_window, device, fault):
    window = open_window(source="camera")
    until(qtbot, lambda: answer(window))
    device.fault = fault
    until(qtbot, window.page.trouble.isVisible)
    device.mend()
    until(qtbot, window.page.trouble.isHidden)


def test_exports(qtbot, open_window, user, tmp_path):
    window = open_window()
    fresh(qtbot, window)
    for name, act in (
        ("shot", lambda: press(window, "Ctrl+Shift+S")),
        ("run", lambda: press(window, "Ctrl+E")),
        ("plot", window.page.by_level.export),
    ):
        user.path = tmp_path / name
        act()
    until(qtbot, lambda: not window.exports.worker.busy)
    assert {path.name for path in tmp_path.iterdir()} == {
        "shot.png",
        "run.csv",
        "plot.png",
        "plot.svg",
        "plot.pdf",
        "plot.csv",
        "plot.tex",
    }
    with Image.open(tmp_path / "shot.png") as image, (tmp_path / "run.csv").open() as file:
        assert image.size == window.size().toTuple()
        assert {row["method"] for row in csv.DictReader(file)} == {
            "adaptive",
            "mixed",
            "switch",
            "zero",
        }
    window.page.by_level.copy()
    assert QApplication.clipboard().pixmap().size() == window.page.by_level.size()


def test_a_model_that_fails_to_load_leaves_the_running_one(
    qtbot, open_window, user, own_model, tmp_path
):
    window, user.path = open_window(), tmp_path
    press(window, "Ctrl+M")
    until(qtbot, window.notice.isVisible)
    assert window.windowTitle().endswith("digits")
    user.path = own_model
    press(window, "Ctrl+M")
    until(qtbot, lambda: answer(window) in AWKWARD_NAMES)
    assert window.windowTitle().endswith("own")


def test_a_photo_model_streams_beside_the_untouched_one(qtbot, open_window, device, photo_model):
    window = open_window(load_model(str(photo_model)))
    until(qtbot, lambda: answer(window))
    assert window.page.scores.cells[1].title == "Untouched model"
    press(window, "Ctrl+2")
    assert fresh(qtbot, window).readings[-1].name == "Untouched model"
