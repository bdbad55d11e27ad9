"""The menus, and with them every shortcut."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QWidget

from engine.live.scene_loading import PHOTO_MODEL
from engine.scenes.scene import TABS
from engine.sources.folders import NO_LABEL
from gui import dialogs
from gui.about import about_html
from gui.appearance import THEMES, Theme
from gui.controls.panel import Controls
from gui.documents import Documents
from gui.exports import Exports
from gui.recording import Recorder
from gui.runner import Runner
from gui.shortcuts import LESS_NOISE, MORE_NOISE, shortcut_table, tab_keys
from gui.sidebar import Sidebar
from gui.state import State
from gui.talks.player import Player
from gui.widgets.basics import Banner
from gui.widgets.exportable import Exportable


class Host(Protocol):
    """The parts of the window that the menus act on."""

    state: State
    runner: Runner
    exports: Exports
    documents: Documents
    controls: Controls
    sidebar: Sidebar
    player: Player
    recorder: Recorder
    notice: Banner
    theme: Theme

    @property
    def page(self) -> QWidget:
        """The current tab."""

    def present(self, on: bool) -> None:
        """Enters or leaves the audience view."""

    def set_theme(self, theme: Theme) -> None:
        """Colours the window."""


class Menus(QObject):
    """Builds the menu bar, and keeps its items in step with the state."""

    def __init__(self, window: QMainWindow, host: Host) -> None:
        super().__init__(window)
        self._window, self._host = window, host
        self.actions: dict[str, QAction] = {}
        self._file(window.menuBar().addMenu("&File"))
        self._edit(window.menuBar().addMenu("&Edit"))
        self._stream(window.menuBar().addMenu("&Stream"))
        self._talk(window.menuBar().addMenu("&Talk"))
        self._view(window.menuBar().addMenu("&View"))
        about = window.menuBar().addMenu("&Help")
        self._add(about, "Shortcuts", "F1", self._list_shortcuts)
        self._add(about, "About", "", lambda: dialogs.inform(window, "About", about_html()))
        for digit in range(10):
            QShortcut(QKeySequence(str(digit)), window).activated.connect(
                partial(self._key_in, digit)
            )
        QShortcut(QKeySequence("Esc"), window).activated.connect(self._escape)
        for signal in (host.state.changed, host.player.changed, host.recorder.changed):
            signal.connect(self._sync)
        host.sidebar.pages.currentChanged.connect(self._sync)
        self._sync()

    def _file(self, menu: QMenu) -> None:
        window, host, documents = self._window, self._host, self._host.documents
        self._add(menu, "Open image or video…", "Ctrl+O", documents.choose_file)
        self._add(menu, "Open folder…", "Ctrl+Shift+O", documents.choose_folder)
        menu.addSeparator()
        self._add(menu, "Open scene or talk…", "Ctrl+L", documents.choose_scene)
        self._add(menu, "Save scene…", "Ctrl+S", documents.save_scene)
        menu.addSeparator()
        self._add(menu, "Open model…", "Ctrl+M", documents.choose_model)
        self._add(menu, "Use the digit model", "", partial(documents.open_model, None))
        self._add(menu, "Use the photo model", "", partial(documents.open_model, PHOTO_MODEL))
        menu.addSeparator()
        self._add(menu, "Save screenshot…", "Ctrl+Shift+S", host.exports.screenshot)
        self._add(menu, "Record…", "Ctrl+R", host.recorder.toggle)
        self._add(
            menu,
            "Export live run as CSV…",
            "Ctrl+E",
            lambda: host.exports.run(host.runner.session.tally),
        )
        self._plot_menu(menu, "Export figure", Exportable.export)
        menu.addSeparator()
        self._add(menu, "Quit", "Ctrl+Q", window.close)

    def _edit(self, menu: QMenu) -> None:
        state = self._host.state
        self._add(menu, "Undo", "Ctrl+Z", state.undo)
        self._add(menu, "Redo", "Ctrl+Shift+Z", state.redo)
        self._add(menu, "Reset thresholds", "", state.reset_edits)
        self._add(menu, "Bring back set-aside edits", "", self._host.player.bring_back)
        menu.addSeparator()
        self._plot_menu(menu, "Copy plot", Exportable.copy)
        self._add(menu, "Paste image", "Ctrl+V", self._paste)
        self._add(menu, "Clear pad or region", "Del", lambda: state.update(strokes=(), region=None))

    def _stream(self, menu: QMenu) -> None:
        state = self._host.state
        self._add(menu, "Pause", "P", lambda: state.set_paused(not state.paused)).setCheckable(True)
        self._add(menu, "Step", "N", state.step)
        self._add(menu, "Reset results", "R", state.reset_results)
        self._add(menu, "More noise", MORE_NOISE, partial(self._host.controls.noise.nudge, 1))
        self._add(menu, "Less noise", LESS_NOISE, partial(self._host.controls.noise.nudge, -1))
        menu.addSeparator()
        self._add(
            menu, "Hold this digit", "H", lambda: state.cue(hold=not state.cues.hold)
        ).setCheckable(True)
        self._add(menu, "Clear the label", "Backspace", partial(state.key_in, NO_LABEL))
        self._add(menu, "Seed…", "", self._choose_seed)

    def _talk(self, menu: QMenu) -> None:
        host, documents, player = self._host, self._host.documents, self._host.player
        self._add(menu, "Take the tour", "", player.start_tour)
        self._add(menu, "Give the talk", "Shift+F5", host.sidebar.give_talk)
        self._add(menu, "Next scene", "PgDown", partial(player.step, 1))
        self._add(menu, "Previous scene", "PgUp", partial(player.step, -1))
        menu.addSeparator()
        self._add(menu, "Add this scene", "Ctrl+T", host.sidebar.add_scene)
        self._add(menu, "Save talk…", "", documents.save_talk)
        menu.addSeparator()
        for text, start in (
            ("New talk", documents.start_talk),
            ("New talk from the tour", partial(documents.start_talk, from_tour=True)),
            ("Recover an unsaved talk", documents.recover_talk),
        ):
            self._add(menu, text, "", start).triggered.connect(lambda: host.sidebar.show_talk())

    def _view(self, menu: QMenu) -> None:
        host, themes = self._host, QActionGroup(self)
        for number, name in enumerate(TABS, 1):
            self._add(menu, name.title(), tab_keys(number), partial(host.state.update, tab=name))
        menu.addSeparator()
        self._add(
            menu, "Audience view", "F5", lambda: host.present(not self._window.isFullScreen())
        )
        menu.addSeparator()
        for theme in THEMES:
            action = self._add(menu, f"{theme.title()} theme", "", partial(host.set_theme, theme))
            themes.addAction(action).setCheckable(True)
        menu.aboutToShow.connect(
            lambda: themes.actions()[THEMES.index(host.theme)].setChecked(True)
        )

    def _add(
        self, menu: QMenu, text: str, keys: str | tuple[str, ...], slot: Callable[[], object]
    ) -> QAction:
        self.actions[text] = action = menu.addAction(text)
        action.setShortcuts(list(map(QKeySequence, [keys] if isinstance(keys, str) else keys)))
        action.triggered.connect(lambda: slot())
        self._window.addAction(action)  # so that it works while the menu bar is hidden
        return action

    def _plot_menu(self, parent: QMenu, title: str, use: Callable[[Exportable], None]) -> None:
        menu = parent.addMenu(title)

        def fill() -> None:
            menu.clear()
            for plot in self._host.page.findChildren(Exportable):
                if plot.isVisible() and plot.chart:
                    menu.addAction(plot.accessibleName(), partial(use, plot))
            menu.setEnabled(not menu.isEmpty())

        parent.aboutToShow.connect(fill)

    def _sync(self) -> None:
        host, state, has_talk = self._host, self._host.state, bool(self._host.player.talk.scenes)
        # Ctrl+S saves what is in front: the talk, or the scene.
        saves_talk = has_talk and host.sidebar.shows_talk
        self.actions["Save talk…"].setShortcut("Ctrl+S" * saves_talk)
        self.actions["Save scene…"].setShortcut("Ctrl+S" * (not saves_talk))
        for text in ("Save talk…", "Give the talk"):
            self.actions[text].setEnabled(has_talk)
        self.actions["Bring back set-aside edits"].setEnabled(bool(host.player.set_aside))
        self.actions["Record…"].setText("Stop recording" if host.recorder.is_on else "Record…")
        self.actions["Undo"].setEnabled(state.history.can_undo)
        self.actions["Redo"].setEnabled(state.history.can_redo)
        self.actions["Reset thresholds"].setEnabled(bool(state.edits))
        self.actions["Pause"].setChecked(state.paused)
        self.actions["Hold this digit"].setChecked(state.cues.hold)

    def _key_in(self, digit: int) -> None:
        if len(self._host.state.model.labels) <= 10:  # of more, a key would name an arbitrary one
            self._host.state.key_in(digit)

    def _paste(self) -> None:
        if data := QApplication.clipboard().mimeData():
            self._host.documents.receive(data)

    def _choose_seed(self) -> None:
        state = self._host.state
        if (
            seed := dialogs.number(
                self._window, "Seed", "The same seed gives the same noise.", state.scene.seed
            )
        ) is not None:
            state.update(seed=seed)

    def _escape(self) -> None:
        self._host.present(False)
        self._host.notice.hide()

    def _list_shortcuts(self) -> None:
        dialogs.inform(self._window, "Shortcuts", shortcut_table(self.actions))
