import subprocess
import sys
import threading

import pytest

from engine.common.progress import Wait
from gui.crashes import reporting_crashes
from gui.worker import Job, Worker
from tests.gui.driving import click, fresh, pick, until
from tests.helpers import ROOT


def test_a_refused_change_says_why(open_window):
    window = open_window()
    window.state.update(neuron=999)
    assert window.notice.isVisible()
    assert "no neuron 999" in window.notice.label.text()
    assert window.state.scene.neuron is None


def test_the_window_remembers_its_size(open_window):
    window = open_window()
    window.resize(window.width() - 480, 600)
    window.close()
    assert open_window().height() == 600


def test_figures_show_shipped_then_recomputed_results(qtbot, open_window, user, tmp_path):
    window = open_window(tab="figures")
    page = window.page
    until(qtbot, lambda: page.view.chart)
    assert "shipped" in page.origin.text()
    click(page.recompute_all)
    click(page.task.cancel_button)
    assert page.task.isHidden()
    pick(page.size_choice, 500)
    click(page.recompute)
    until(qtbot, lambda: "recomputed" in page.origin.text() and page.view.chart)
    user.path = tmp_path / "figure.svg"
    click(page.export)
    until(qtbot, lambda: not window.busy)
    assert "500 test images" in page.view.chart.note
    assert "Both sets" in user.path.read_text()


def test_a_study_fills_in_and_shows_a_cell(qtbot, open_window, user, classes, tmp_path):
    import shutil

    user.path = shutil.copytree(classes, tmp_path / "few", ignore=shutil.ignore_patterns("??.png"))
    window = open_window(tab="study")
    page = window.page
    click(page.choose)
    qtbot.waitUntil(page.export.isEnabled, timeout=180_000)
    centre = page.heatmap.cell_rect(0, 15).center()
    assert "salt-pepper-0.5" in page.heatmap.describe(centre)
    click(page.heatmap, centre)
    until(qtbot, lambda: "salt-pepper-0.5" in page.cell_title.text())
    assert page.confusion.heatmap.values.sum() == 9
    assert "<i>" not in page.confusion.describe(page.confusion.cell_rect(0, 0).center())
    user.path = tmp_path / "out"
    click(page.export)
    until(qtbot, lambda: not window.busy)
    assert (tmp_path / "out/results.csv").read_text().count("\n") == 1 + 2 * 31 * 31


def test_an_unexpected_error_is_shown_and_logged_and_the_app_goes_on(
    qtbot, open_window, user_folders
):
    window = open_window()
    with reporting_crashes(window, window.state) as box:
        window.exports.write(lambda progress: 1 / 0)
        until(qtbot, box.isVisible)
        box.accept()
    assert "ZeroDivisionError" in (user_folders / "log/errors.log").read_text()
    assert fresh(qtbot, window).showcase


def test_a_replaced_jobs_result_is_never_shown(qtbot, open_window):
    worker, shown, started, release = (
        Worker(open_window()),
        [],
        threading.Event(),
        threading.Event(),
    )

    def slow(progress):
        started.set()
        release.wait()
        yield "old"
        yield Wait(1000)

    worker.start(Job(slow, pytest.fail, shown.append))
    started.wait()
    worker.start(Job(lambda progress: ["new"], pytest.fail, shown.append))
    release.set()
    until(qtbot, lambda: not worker.busy)
    assert shown == ["new"]


_CLOSE_WHILE_BUSY = """
import sys
import cli.scenes
from PySide6.QtCore import QTimer
from cli.app import main
from gui.window import Window

def show(self):
    self.setVisible(True)
    page = self.page
    {action}
    QTimer.singleShot(2500, self.close)

Window.show, sys.argv = show, ["biasswitch", "--tab", "{tab}"]
main()
"""


@pytest.mark.parametrize(
    ("tab", "action"),
    [("live", "pass"), ("figures", "page.recompute_all.click()"), ("study", "page.quick.click()")],
)
def test_closing_in_the_middle_of_work_exits_0(tab, action):
    program = _CLOSE_WHILE_BUSY.format(tab=tab, action=action)
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True, timeout=90
    )
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr
