"""Building a talk, and giving it."""

from types import SimpleNamespace

import cv2
import pytest
from PySide6.QtCore import QSize, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.noise.injector import Noise
from engine.scenes.files import read_talk
from engine.scenes.scene import TABS, Scene
from engine.sources import camera
from engine.switching.methods import Edit, Method
from gui.crashes import reporting_crashes
from gui.dialogs import Button
from gui.widgets.basics import Number
from tests.gui.driving import drag, fresh, press, until

EDITED = Method("zero", edits=(Edit("zero", "conv1", (0.1,) * 20),))


def key(window, code):
    """A key press that goes where a real one would."""
    QTest.keyClick(QApplication.focusWidget() or window, code)


def build(window, *levels):
    for level in levels:
        window.controls.noise.level.setValue(level)
        press(window, "Ctrl+T")
        QTest.keyClicks(window.sidebar.talk.caption, f"<b>Bar {level}")


def levels(scenes):
    return [scene.level for scene in scenes]


def test_the_tour_goes_on_without_a_photo_model_or_a_camera(qtbot, open_window, user, monkeypatch):
    monkeypatch.setattr(camera, "list_cameras", dict)
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: SimpleNamespace(isOpened=bool))
    window = open_window(seed=7)
    before, stage = window.state.scene, window.stage
    press(window, "PgDown")
    for step in range(1, 7):
        until(qtbot, lambda: fresh(qtbot, window).story)
        assert (stage.steps.counter, stage.headline.text) == (
            f"{step}/8",
            window.state.scene.caption,
        )
        key(window, Qt.Key.Key_PageDown)
    until(qtbot, lambda: "resnet-18 is not here" in window.page.message.text)
    assert "PageDown goes on" in stage.headline.text
    key(window, Qt.Key.Key_PageDown)
    until(qtbot, lambda: "needs a camera" in stage.headline.text)
    press(window, "Esc")
    assert (window.state.scene, window.state.presenting, user.asked) == (before, False, [])


def test_a_talk_is_built_saved_and_given(qtbot, open_window, user, tmp_path):
    window, user.path = open_window(), tmp_path / "talk.json"
    panel = window.sidebar.talk
    build(window, 0.1, 0.2, 0.3, 0.4, 0.5)
    panel.delete.click()
    panel.undo.click()
    assert len(window.player.talk.scenes) == 5
    panel.delete.click()
    panel.earlier.click()
    press(window, "Ctrl+S")
    until(qtbot, lambda: not window.documents.editor.is_unsaved)
    assert levels(read_talk(user.path)) == [0.1, 0.2, 0.4, 0.3]

    window.sidebar.present.click()
    assert (window.isFullScreen(), window.stage.headline.text) == (True, "<b>Bar 0.1")
    keys = Qt.Key
    for code, level in [
        *zip((keys.Key_Space, keys.Key_Right, keys.Key_Down), (0.2, 0.4, 0.3)),
        (keys.Key_PageDown, 0.3),
        *zip((keys.Key_Left, keys.Key_Up, keys.Key_PageUp), (0.4, 0.2, 0.1)),
    ]:
        key(window, code)
        assert window.state.scene.level == level
    key(window, keys.Key_B)
    assert window.grab().toImage().pixelColor(window.rect().center()).name() == "#000000"
    key(window, keys.Key_Space)
    assert (window.clicker.blank.isVisible(), window.state.scene.level) == (False, 0.1)


def test_a_clicker_steps_from_a_number_box_and_edits_are_kept_without_a_question(
    qtbot, open_window, user
):
    window = open_window()
    first = Scene(
        tab="thresholds", neuron=1, method=Method("zero"), noise=(Noise("gaussian", 0.5),)
    )
    window.documents.editor.open((first, Scene(seed=1)))
    window.state.set_presenting(True)
    until(qtbot, lambda: window.runner.view)
    window.state.set_edits(EDITED.edits)
    box = next(each for each in window.page.findChildren(Number) if each.isVisible())
    box.setFocus()
    key(window, Qt.Key.Key_Down)
    assert (window.state.scene.seed, user.asked) == (1, [])
    press(window, "Esc")
    window.menus.actions["Bring back set-aside edits"].trigger()
    assert window.state.edits == EDITED.edits


def test_a_scene_that_cannot_be_shown_says_so_and_the_talk_goes_on(qtbot, open_window, tmp_path):
    window = open_window()
    window.documents.editor.open((Scene(), Scene(source=str(tmp_path / "gone.png")), Scene(seed=2)))
    window.sidebar.give_talk()
    key(window, Qt.Key.Key_Right)
    until(qtbot, lambda: "gone.png" in window.page.message.text)
    key(window, Qt.Key.Key_Right)
    until(qtbot, lambda: fresh(qtbot, window).scene.seed == 2)
    assert not window.page.message.text
    with reporting_crashes(window, window.state) as box:
        window.exports.write(lambda progress: 1 / 0)
        until(qtbot, window.notice.isVisible)
        assert box.isHidden()


def test_an_unsaved_talk_survives_a_crash_but_not_a_discard(qtbot, open_window, user):
    window = open_window()
    build(window, 0.3, 0.6)
    other = open_window()
    until(qtbot, window.documents.editor.draft.path.exists)
    assert other.documents.editor.draft.left_behind() is None  # its owner still runs
    window.shut_down()
    other.documents.recover_talk()
    until(qtbot, lambda: other.player.talk.scenes)
    assert other.player.talk.scenes == window.player.talk.scenes
    user.button = Button.Cancel
    assert not other.close()
    user.button = Button.Discard
    assert other.close()
    other.shut_down()
    assert other.documents.editor.draft.left_behind() is None


def test_the_thresholds_glide_when_the_gauge_is_dragged(qtbot, open_window):
    window = open_window()
    window.state.set_presenting(True)
    page = window.page
    until(qtbot, lambda: page.cards[0].card)
    assert not page.tracks.shown.any()
    drag(page.noise, page.noise.track, (0.1, 0.5), (0.8, 0.5))
    assert window.state.scene.level == pytest.approx(0.8, abs=0.01)
    until(qtbot, lambda: abs(page.tracks.shown).mean() > 0.2)


@pytest.mark.parametrize("presenting", [False, True])
def test_every_view_fits_1024_by_768(qtbot, open_window, presenting):
    window = open_window(source="pad", caption="A long caption. " * 12)
    window.resize(1024, 768)
    window.state.set_presenting(presenting)
    for tab in TABS:
        window.state.update(tab=tab)
        qtbot.wait(20)
        assert window.minimumSizeHint().expandedTo(QSize(1024, 768)) == QSize(1024, 768), tab


def test_the_menu_records_until_it_is_stopped(qtbot, open_window, user, tmp_path):
    window, user.path = open_window(), tmp_path / "clip"
    window.state.set_paused(True)
    press(window, "Ctrl+R")
    qtbot.wait(300)
    press(window, "Ctrl+R")
    until(qtbot, lambda: not window.recorder.worker.busy)
    assert [path.name for path in tmp_path.iterdir()] == ["clip.mp4"]
    video = cv2.VideoCapture(str(tmp_path / "clip.mp4"))
    assert video.get(cv2.CAP_PROP_FRAME_COUNT) >= 6
    assert video.read()[1].shape == (window.height(), window.width(), 3)
