"""A seeded walk over every control. WALK_STEPS=5000 makes the long run."""

import os
import random
from dataclasses import replace

from PySide6.QtCore import QRectF
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QDialog,
    QLineEdit,
    QListWidget,
    QMenu,
    QPlainTextEdit,
    QSlider,
    QTabBar,
)

from engine.live.scene_loading import TOUR
from engine.scenes.contest import contenders
from engine.scenes.scene import TABS
from gui.audience.noise_view import NoiseView
from gui.audience.steps import Steps
from gui.dialogs import Button
from gui.live.frame_view import FrameView
from gui.thresholds.explained import Explained
from gui.widgets.basics import Choice
from gui.widgets.chart_view import ChartView
from gui.widgets.heat_plot import HeatPlot
from gui.widgets.tiles import Tiles
from tests.gui.driving import choices, drag, pick, press, until
from tests.helpers import save, sheet

STEPS = int(os.environ.get("WALK_STEPS", 300))
_STEPS_IN_A_TAB = 30
_SURFACES = FrameView, Explained, ChartView, HeatPlot, Tiles, QTabBar, NoiseView, Steps


def moves(window, rng):
    def usable(*kinds):
        return [
            widget
            for kind in kinds
            for widget in window.findChildren(kind)
            if widget.isVisible() and widget.isEnabled()
        ]

    def from_menu(menu):
        menu.aboutToShow.emit()
        rng.choice(menu.actions()).trigger()

    for choice in usable(Choice):
        yield lambda choice=choice: pick(choice, rng.choice(choices(choice)))
    for button in usable(QAbstractButton):
        menu = getattr(button, "menu", lambda: None)()
        yield (lambda menu=menu: from_menu(menu)) if isinstance(menu, QMenu) else button.click
    for widget in usable(
        QSlider, QAbstractSpinBox, QListWidget, QLineEdit, QPlainTextEdit, *_SURFACES
    ):
        yield lambda widget=widget: press(
            widget, rng.choice(["Up", "Down", "End", "Home", "Right", "Return", "7", "B"])
        )
    for widget in usable(QSlider, *_SURFACES):
        yield lambda widget=widget: drag(
            widget, QRectF(widget.rect()), *((rng.random(), rng.random()) for _ in range(3))
        )
    yield from (action.trigger for text, action in window.menus.actions.items() if text != "Quit")
    # The audience view has few controls, and would otherwise take up most of the walk.
    yield from [lambda: press(window, "Esc")] * 8 * window.state.presenting


def test_no_action_raises_hangs_or_shows_an_old_result(
    qtbot, open_window, user, device, own_model, photo_model, classes, tmp_path
):
    window, rng, stale = open_window(), random.Random(int(os.environ.get("WALK_SEED", 0))), []
    state = window.state
    (tmp_path / "bad.json").write_text("{")
    (tmp_path / "out").mkdir()
    paths = [
        "",
        tmp_path / "bad.json",
        tmp_path / "out/saved.json",
        tmp_path / "out",
        save(tmp_path / "a.png", sheet("52")),
        save(tmp_path / "b.png", sheet("")),
        own_model,
        photo_model,
        classes,
        device.video,
    ]

    def check(snapshot):
        # A drag may show the level that it has just left, labelled as such.
        scenes = (replace(each.at_level(0), caption="") for each in (snapshot.scene, state.scene))
        compared = (
            contenders(state.model, state.scene)
            if state.presenting
            else state.scene.compared(state.model)
        )
        if len(set(scenes)) > 1 or snapshot.names != [name for name, _ in compared]:
            now = vars(state.scene).items()
            stale.append([name for name, value in now if getattr(snapshot.scene, name) != value])

    window.runner.streamed.connect(check)
    window.exports.charts = lambda charts: None  # it would write into the fixtures' folders
    tabs = set()
    for step in range(STEPS):
        # Which controls are on show depends on timing, so chance alone may miss a tab.
        if step % _STEPS_IN_A_TAB == 0:
            window.menus.actions[TABS[step // _STEPS_IN_A_TAB % len(TABS)].title()].trigger()
            tabs.add(state.scene.tab)
        user.path, user.button = (
            rng.choice(paths),
            rng.choice([Button.Discard, Button.Cancel, Button.Save]),
        )
        if user.path in (own_model, photo_model, classes, device.video):
            window.documents.open_path(user.path) if rng.random() < 0.15 else None
            user.path = tmp_path / "out/saved.json"
        rng.choice(list(moves(window, rng)))()
        qtbot.wait(rng.choice([1, 1, 10, 60]))
        # A dialog's controls get a few turns too.
        for dialog in window.findChildren(QDialog) * (rng.random() < 0.2):
            dialog.close()

    until(qtbot, lambda: not window.documents.worker.busy)
    user.button = Button.Discard
    window.documents.open_scene(TOUR)
    until(
        qtbot,
        lambda: (
            window.runner.snapshot
            and window.runner.snapshot.scene == state.scene
            and window.player.counter == "1/8"
        ),
    )
    assert not stale
    assert tabs == set(TABS)
