import shlex
from dataclasses import replace

import numpy as np
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.experiments.files import kept_paths
from engine.noise.injector import Noise
from engine.switching.methods import Edit, method_named, switched
from gui import dialogs
from tests.gui.driving import click, pick, until
from tests.helpers import run

TITLE = """$x$ <b>& "it's" 5%"""
OFFSETS = tuple(np.random.default_rng(0).normal(0, 0.3, 20).tolist())
EDITED = replace(switched("zero"), edits=(Edit("zero", "conv1", OFFSETS),))


def figures_tab(qtbot, window):
    until(qtbot, lambda: window.page.sheet and not window.busy)
    return window.page


def start(qtbot, page, images=50):
    page.dialog.form.limit.setValue(images)
    until(qtbot, page.dialog.run.isEnabled)
    click(page.dialog.run)


def test_a_figure_and_its_copied_command_give_the_same_csv(
    qtbot, open_window, user, digits, tmp_path, monkeypatch
):
    noise = Noise("salt-pepper", 0.1), Noise("gaussian", 0.15)
    window = open_window(tab="figures", method=EDITED, noise=noise, others=())
    page = figures_tab(qtbot, window)
    click(page.new)
    click(page.dialog.from_scene)
    form = page.dialog.form
    form.methods.boxes[method_named("zero+bias")].setCheckState(Qt.CheckState.Checked)
    form.highest.setValue(0.45)
    form.steps.setValue(4)
    form.draws.setValue(2)
    user.path = tmp_path / "my digits.npz"
    np.savez(user.path, x=digits.images[:300], y=digits.labels[:300])
    pick(form.data, "file")
    QTest.keyClicks(page.dialog.title, TITLE)
    start(qtbot, page, 120)
    until(qtbot, lambda: page.sheet.outcome and not window.busy)
    assert page.sheet.outcome.experiment.levels == (0, 0.15, 0.3, 0.45)
    assert "mean over 2 seeds" in page.view.chart.interval

    outcome = page.sheet.outcome
    pick(page.dress.measure, "error")
    QTest.keyClicks(page.dress.names["zero+bias (edited)"], "Mine, 1=1")
    assert page.sheet.outcome is outcome
    user.path = tmp_path / "window.png"
    click(page.export)
    click(page.copy)
    until(qtbot, lambda: not window.busy)
    monkeypatch.chdir(tmp_path)
    done = run(*shlex.split(QApplication.clipboard().text())[1:])
    assert done.status == 0, done.err
    for suffix in ("csv", "tex", "png"):
        made = tmp_path / f"{page.sheet.file_name}.{suffix}"
        assert made.read_bytes() == (tmp_path / f"window.{suffix}").read_bytes()
    assert (tmp_path / "window.csv").read_text().count("zero+bias (edited)") == 4

    # It is kept without being asked, and a saved copy opens after it is removed.
    saved, user.path = page.sheet.saved, tmp_path / "saved.json"
    click(page.save)
    page = figures_tab(qtbot, window := open_window(tab="figures"))
    page.choose(str(*kept_paths()))
    assert (page.sheet.saved, page.dress.title.text()) == (saved, TITLE)
    user.button = dialogs.Button.Yes
    click(page.remove)
    until(qtbot, lambda: not kept_paths() and user.path.exists())
    click(page.open)
    until(qtbot, lambda: page.sheet.experiment)
    assert page.sheet.saved == saved


def test_a_long_experiment_asks_first_and_can_be_cancelled(qtbot, open_window, user, monkeypatch):
    monkeypatch.setattr("gui.figures.experiment_dialog.LONG_SECONDS", 0)
    page = figures_tab(qtbot, window := open_window(tab="figures"))
    click(page.new)
    page.dialog.form.levels.setText("0, 7")
    until(qtbot, lambda: "7 is outside" in page.dialog.verdict.text())
    assert not page.dialog.run.isEnabled()
    page.dialog.form.levels.setText("0.5, 1")
    page.dialog.form.draws.setValue(100)
    user.button = dialogs.Button.Cancel
    start(qtbot, page, 300)
    assert "This will take" in user.asked[0]
    assert page.dialog.isVisible()
    assert not page.sheet.experiment

    user.button = dialogs.Button.Yes
    click(page.dialog.run)
    until(qtbot, lambda: page.sheet.outcome)
    click(page.task.cancel_button)
    until(qtbot, lambda: not window.busy)
    assert "stopped after" in page.origin.text()
    assert len(page.sheet.outcome.experiment.seeds) < 100
    assert ",99 " not in page.view.chart.recipe.command


def test_a_live_plot_is_exported_with_its_recipe_and_can_be_dressed(
    qtbot, open_window, user, tmp_path
):
    window = open_window(noise=(Noise("fog", 0.4),))
    plot = window.page.by_level
    until(qtbot, lambda: plot.chart)
    user.path = tmp_path / "live.png"
    plot.export()
    plot.dress()
    until(qtbot, lambda: window.state.scene.tab == "figures")
    page = figures_tab(qtbot, window)
    with Image.open(user.path) as image:
        assert "--noise fog --level 0.4" in image.text["Description"]
    assert (tmp_path / "live.tex").exists()
    QTest.keyClicks(page.dress.title, "P 1")  # keys that are shortcuts elsewhere
    until(qtbot, lambda: page.view.chart.heading == "P 1")
    assert "as it stood" in page.origin.text()
