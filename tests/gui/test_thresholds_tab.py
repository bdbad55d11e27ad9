import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.noise.injector import Noise
from engine.storage.loading import load_model
from engine.switching.methods import Method
from engine.thresholds import samples
from gui.dialogs import Button
from gui.widgets.exportable import Exportable
from tests.gui.driving import LEFT, click, press, until


@pytest.fixture(autouse=True)
def small_sample(monkeypatch):
    monkeypatch.setattr(samples, "SAMPLE_SIZE", 300)


@pytest.fixture
def window(qtbot, open_window):
    window = open_window(tab="thresholds")
    settled(qtbot, window)
    return window


def settled(qtbot, window):
    """The view of the scene and the page as they are now."""

    def current():
        view, state = window.runner.view, window.state
        focus = state.focus
        shown = view and (view.scene, view.page) == (state.scene, focus.page)
        return shown and focus.picture in (None, view.picture)

    until(qtbot, current)
    QApplication.processEvents()
    return window.runner.view


def percent(qtbot, window):
    settled(qtbot, window)
    return 100 * window.page.scores.readings[0].score.accuracy


def pull(widget, start, end):
    QTest.mousePress(widget, LEFT, pos=start.toPoint())
    for point in ((start + end) / 2, end):
        QTest.mouseMove(widget, point.toPoint())
    QTest.mouseRelease(widget, LEFT, pos=end.toPoint())


def drag_to_tuned(window):
    plot = window.page.neuron.histogram
    tuned = next(mark.x for mark in plot.view.marks if mark.name == "tuned")
    pull(plot, *(QPointF(plot.x_of(at), 90) for at in (plot.threshold, tuned)))


def open_page(qtbot, window, page):
    pages = window.page.pages
    click(pages.tabBar(), QPointF(pages.tabBar().tabRect(pages.indexOf(page)).center()))
    return settled(qtbot, window)


def test_the_students_job_from_a_cold_start(qtbot, open_window):
    window = open_window(sweep=True)
    press(window, "Ctrl+2")
    start, page = percent(qtbot, window), window.page
    assert start < 60 and not window.state.scene.sweep
    assert "red line to the green" in page.guide.next_step.text()

    drag_to_tuned(window)
    moved = percent(qtbot, window)
    assert moved > start + 15
    gained = len(page.why.mended.rows) - len(page.why.broken.rows)
    assert 100 * gained / 300 == pytest.approx(moved - start)
    click(page.why.mended, page.why.mended.tile_rect(2).center())
    view = settled(qtbot, window)
    truth, before, after = (answers[page.why.mended.rows[2]] for answers in view.changes)
    assert before != after == truth
    assert f"went from {before} (" in page.why.sentence.text()
    press(window, "Ctrl+Z")
    assert percent(qtbot, window) == start
    assert not page.editor.undo.isEnabled()

    lesson = window.state.scene
    open_page(qtbot, window, page.reversal)
    click(page.reversal.brighten)
    usual = percent(qtbot, window)
    shaded = page.neuron.histogram.lines.bands[0]
    assert shaded.start == page.neuron.histogram.threshold
    click(page.reversal.reverse)
    assert percent(qtbot, window) > usual + 15
    assert page.neuron.histogram.lines.bands[0].end == page.neuron.histogram.threshold
    assert "helps" in page.reversal.verdict.text()
    for _ in range(2):
        click(page.editor.undo)
    assert window.state.scene == lesson

    press(window, "Ctrl+1")
    assert (window.state.scene.sweep, window.state.scene.method) == (True, None)


def test_a_scene_that_names_its_neuron_opens_on_it(qtbot, open_window):
    named = {"noise": (Noise("gaussian", 0.0),), "layer": 1, "neuron": 0}
    window = open_window(tab="thresholds", **named)
    view = settled(qtbot, window)
    assert (view.level, view.neuron.layer.name, view.neuron.number) == (0, "conv2", 0)
    assert view.scene.method is None


def test_the_blend_slider_runs_from_clean_through_tuned_and_past_it(qtbot, window):
    blend, scores = window.page.board.blend, []
    _, clean, tuned, _ = (100 * each.score.accuracy for each in window.page.scores.readings)
    for share in (1, 2, 0):
        pull(blend, blend.point_of(blend.share), blend.point_of(share))
        scores.append(percent(qtbot, window))
    assert (scores[0], scores[2]) == (tuned, clean)
    assert scores[1] < tuned
    press(window, "Ctrl+Z")
    assert blend.share == pytest.approx(2, abs=1e-3)


def test_a_fader_chooses_on_a_click_and_moves_on_a_drag(qtbot, window):
    equaliser = window.page.board.equaliser
    assert len(equaliser.shown) == 70
    knob = equaliser.knob_of(23)
    click(equaliser, knob + QPointF(0, 20))
    assert (window.state.scene.layer, window.state.scene.neuron) == (1, 3)
    assert not window.state.history.can_undo
    pull(equaliser, knob, knob - QPointF(0, 30))
    assert equaliser.knob_of(23).y() == pytest.approx(knob.y() - 30, abs=1)
    (edit,) = settled(qtbot, window).edits
    assert [at for at, offset in enumerate(edit.offsets) if offset < 0] == [3]
    click(window.page.board.sort)
    matters = equaliser.board.matters[equaliser.shown].tolist()
    assert matters == sorted(matters, reverse=True)


def test_the_keyboard_reaches_every_view_and_each_key_can_be_undone(qtbot, window):
    page, reached = window.page, set()
    histogram, equaliser, blend = page.neuron.histogram, page.board.equaliser, page.board.blend
    for _ in range(70):
        press(QApplication.focusWidget() or window, "Tab")
        reached.add(QApplication.focusWidget())
    assert reached >= {histogram, equaliser, blend, page.why.mended, page.pages.tabBar()}
    steps = [()]
    for widget, keys in ((histogram, "Left"), (histogram, "T"), (equaliser, "Up"), (blend, "T")):
        press(widget, keys)
        steps.append(settled(qtbot, window).edits)
    assert len(set(steps)) == 5
    chosen = window.state.scene.neuron
    press(equaliser, "Left")
    press(page.why.broken, "Right")
    view = settled(qtbot, window)
    assert (view.neuron.number, view.picture) == (chosen - 1, page.why.broken.rows[0])
    press(window, "N")
    assert settled(qtbot, window).picture == page.why.broken.rows[1]
    for edits in steps[-2::-1]:
        press(window, "Ctrl+Z")
        assert window.state.edits == edits


def test_a_far_threshold_stays_in_its_plots(qtbot, window):
    page, editor = window.page, window.page.editor
    click(editor.whole_layer)
    editor.threshold.setFocus()
    editor.threshold.selectAll()
    QTest.keyClicks(editor.threshold, "-500")
    QTest.keyClick(editor.threshold, Qt.Key.Key_Return)
    view = settled(qtbot, window)
    assert min(view.edits[0].offsets) > 499
    for plot in (page.neuron.histogram, page.neuron.curve):
        assert plot.area.left() < plot.x_of(-500) < plot.area.right()
        assert plot.chart.panels[0].x_range[0] < -500
    assert page.board.equaliser.area.contains(page.board.equaliser.knob_of(view.neuron.slot))
    click(editor.reset)
    assert not window.state.edits


def test_plain_words_come_first_and_the_pointer_gets_an_explanation(qtbot, window):
    page, plot = window.page, window.page.neuron.histogram

    def words():
        return " ".join(each.name for each in [*plot.lines.curves, *plot.lines.marks])

    assert "no stroke here" in words() and "H0" not in words() and "Eq. 5" not in words()
    sides = [plot.explain(QPointF(plot.x_of(plot.threshold) + way, 90)) for way in (-12, 12)]
    assert "is silent" in sides[0] and "fires" in sides[1]
    assert "Neuron 5 of layer 1" in page.board.equaliser.explain(page.board.equaliser.knob_of(5))
    assert "of 300 right" in page.scores.explain(QPointF(20, 20))
    open_page(qtbot, window, page.paper)
    assert "H0" in words() and "Eq. 5" in words()


def test_the_maps_and_the_mistakes_lead_to_a_neuron_and_a_picture(qtbot, window):
    page = window.page
    open_page(qtbot, window, page.maps)
    click(page.maps.maps, page.maps.maps.neuron_rect(13).center())
    press(page.maps.maps, "Down")
    assert open_page(qtbot, window, page.mistakes).neuron.number == 14
    click(page.mistakes.confusion, page.mistakes.confusion.cell_rect(3, 8).center())
    until(qtbot, lambda: "of 3 read as 8" in page.mistakes.pictures.title)
    click(page.mistakes.pictures, page.mistakes.pictures.tile_rect(1).center())
    settled(qtbot, window)
    assert page.why.isVisible()
    assert page.why.sentence.text().startswith("The right answer is 3. It is read as 8")


def test_tuning_visibly_repairs_the_network(qtbot, window):
    start, seen = percent(qtbot, window), set()
    window.runner.inspected.connect(lambda view: seen.add(view.edits))
    click(window.page.editor.tune)
    until(qtbot, lambda: not window.runner.tuning)
    assert len(seen) > 3
    assert percent(qtbot, window) > start + 20


def test_a_photo_networks_layers_are_named_in_order_and_every_page_opens(
    qtbot, open_window, photo_model, photos
):
    window = open_window(load_model(str(photo_model)), tab="thresholds", source=str(photos))
    view, page = settled(qtbot, window), window.page
    assert "11 frames of the source, against their labels" in page.scores.caption
    names = list(page.board.layer.options.values())
    assert names[-1].startswith("Layer ") and "stage 2, block 1" in names[-1]
    press(page.board.equaliser, "End")
    press(page.board.equaliser, "Up")
    assert page.editor.neuron.slot == page.board.equaliser.slots[-1]
    assert page.editor.neuron.slot in page.board.equaliser.shown
    for each in (page.reversal, page.maps, page.mistakes, page.paper, page.why):
        assert open_page(qtbot, window, each).board is view.board
        each.grab()


def test_closing_asks_about_edits_and_a_saved_scene_gives_the_same_numbers(
    qtbot, window, open_window, user, tmp_path
):
    drag_to_tuned(window)
    view, user.button = settled(qtbot, window), Button.Cancel
    assert not window.close()
    user.button, user.path = Button.Save, tmp_path / "talk.json"
    window.close()
    until(qtbot, window.isHidden)
    window.shut_down()
    other = open_window()
    press(other, "Ctrl+L")
    until(qtbot, lambda: other.runner.view)
    assert (other.runner.view.score, other.state.scene) == (view.score, window.state.scene)
    press(other, "Ctrl+1")
    assert other.state.method.name == "zero (edited)"


def test_a_damaged_scene_changes_nothing(qtbot, open_window, user, tmp_path):
    window = open_window(tab="thresholds", method=Method("zero"), neuron=3)
    before, user.path = window.state.scene, tmp_path / "bad.json"
    user.path.write_text('{"format": 1, "scene": {"noise": [["fog", 7]]}}')
    press(window, "Ctrl+L")
    until(qtbot, window.notice.isVisible)
    assert window.state.scene == before


def test_every_plot_exports(qtbot, window, user, tmp_path):
    page = window.page
    for each in (page.maps, page.mistakes, page.paper):
        open_page(qtbot, window, each)
    for number, plot in enumerate(page.findChildren(Exportable)):
        user.path = tmp_path / str(number)
        plot.export()
    until(qtbot, lambda: not window.busy)
    assert len(list(tmp_path.glob("*.pdf"))) == 9
