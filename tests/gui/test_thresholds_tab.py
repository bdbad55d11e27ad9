import pytest
from PySide6.QtCore import QRectF, Qt
from PySide6.QtTest import QTest

from engine.noise.injector import Noise
from engine.switching.methods import switched
from gui.dialogs import Button
from gui.widgets.exportable import Exportable
from tests.gui.driving import click, drag, fresh, press, until


@pytest.fixture
def window(qtbot, open_window):
    window = open_window(tab="thresholds", method=switched("zero"), noise=(Noise("gaussian", 0.6),))
    fresh(qtbot, window)
    return window


def settled(qtbot, window):
    until(qtbot, lambda: window.runner.view and window.runner.view.edits == window.state.edits)
    return window.runner.view


def drag_threshold(window, to):
    plot = window.page.histogram
    drag(plot, QRectF(plot.canvas.geometry()), (0.5, 0.5), ((0.5 + to) / 2, 0.5), (to, 0.5))


def test_dragging_a_threshold_moves_the_accuracy_and_undo_takes_it_back(qtbot, window):
    page, start = window.page, window.runner.view.accuracy
    drag_threshold(window, 0.14)
    view = settled(qtbot, window)
    assert view.accuracy < start - 3
    assert view.untouched_accuracy == start
    assert page.editor.threshold.value() == pytest.approx(page.histogram.handle.value(), abs=1e-3)
    assert page.editor.bias.text() == f"bias {-page.editor.threshold.value():+.3f}"
    press(window, "Ctrl+Z")
    assert settled(qtbot, window).accuracy == start
    click(page.editor.redo)
    assert settled(qtbot, window).accuracy == view.accuracy
    press(window, "Ctrl+1")
    assert fresh(qtbot, window).names[0] == "zero+bias (edited)"


def test_typing_moves_a_whole_layer(qtbot, window):
    editor = window.page.editor
    click(window.page.next_layer)
    until(qtbot, lambda: window.page.maps.count == 50)
    click(editor.whole_layer)
    editor.threshold.setFocus()
    editor.threshold.selectAll()
    QTest.keyClicks(editor.threshold, "1.5")
    QTest.keyClick(editor.threshold, Qt.Key.Key_Return)
    (edit,) = window.state.edits
    assert (edit.layer, len(set(edit.offsets)), editor.bias.text()) == ("conv2", 1, "bias -1.500")
    click(editor.reset)
    assert not window.state.edits


def test_a_neuron_a_cell_and_an_image_can_be_picked(qtbot, window, digits):
    page = window.page
    click(page.maps, page.maps.neuron_rect(13).center())
    press(page.maps, "Down")
    click(page.confusion, page.confusion.cell_rect(4, 4).center())
    view = fresh(qtbot, window)
    assert view.neuron == 14
    assert set(digits.labels[view.cell_rows]) == {4}
    click(page.cell, page.cell.tile_rect(2).center())
    assert fresh(qtbot, window).example == view.cell_rows[2]
    assert (page.freeze.isChecked(), page.example_caption.text()) == (True, "4 read as 4")


def test_tuning_visibly_repairs_an_edit(qtbot, window):
    drag_threshold(window, 0.14)
    spoilt, seen = settled(qtbot, window).accuracy, set()
    window.runner.inspected.connect(lambda view: seen.add(view.edits))
    click(window.page.editor.tune)
    until(qtbot, lambda: not window.runner.tuning)
    assert len(seen) > 3
    assert settled(qtbot, window).accuracy > spoilt + 3


def test_closing_asks_about_edits_and_a_saved_scene_gives_the_same_numbers(
    qtbot, window, open_window, user, tmp_path
):
    drag_threshold(window, 0.3)
    view, user.button = settled(qtbot, window), Button.Cancel
    assert not window.close()
    user.button, user.path = Button.Save, tmp_path / "talk.json"
    window.close()
    until(qtbot, window.isHidden)
    window.shut_down()
    other = open_window()
    press(other, "Ctrl+L")
    until(qtbot, lambda: other.runner.view)
    assert (other.runner.view.accuracy, other.state.scene) == (view.accuracy, window.state.scene)


def test_a_damaged_scene_changes_nothing(qtbot, window, user, tmp_path):
    before, user.path = window.state.scene, tmp_path / "bad.json"
    user.path.write_text('{"format": 1, "scene": {"noise": [["fog", 7]]}}')
    press(window, "Ctrl+L")
    until(qtbot, window.notice.isVisible)
    assert window.state.scene == before


def test_every_panel_exports(qtbot, window, user, tmp_path):
    for number, panel in enumerate(window.page.findChildren(Exportable)):
        user.path = tmp_path / str(number)
        panel.export()
    window.state.set_paused(True)
    until(qtbot, lambda: not window.busy)
    assert len(list(tmp_path.glob("*.pdf"))) == 6
