"""The window: controls on the left, the tabs or the audience view, and the status line."""

from contextlib import suppress
from functools import partial
from typing import override

from PySide6.QtCore import QSettings, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon, QResizeEvent
from PySide6.QtWidgets import QMainWindow, QProgressBar, QWidget

from engine.common.paths import ASSETS, USER
from engine.scenes.scene import Scene
from engine.switching.model import Model
from gui.appearance import THEMES, Theme, font_for, set_theme
from gui.audience.clicker import Clicker
from gui.controls.panel import Controls
from gui.documents import Documents
from gui.exports import Exports
from gui.menus import Menus
from gui.recording import Recorder
from gui.runner import Runner
from gui.sidebar import Sidebar
from gui.stage import Stage
from gui.state import State
from gui.talks.player import Player
from gui.widgets.basics import Line, holding, row
from gui.worker import Worker

SIZE = QSize(1280, 720)
# Up to this size the type stays the system's, unless there is an audience.
_ROOMY = QSize(1536, 864)


class Window(QMainWindow):
    """Builds the parts, and lays them out."""

    closed = Signal()

    def __init__(self, model: Model, scene: Scene, repeatable: bool = False) -> None:
        """A `repeatable` window takes a fixed number of steps, and keeps no settings."""
        super().__init__()
        self.state = state = State(self, model, scene)
        self.runner = Runner(state, repeatable)
        self.exports, self.player = Exports(self, state), Player(state, self.runner)
        self.documents = Documents(self, state, self.exports, self.player)
        self.recorder = Recorder(self, state, self.exports)
        self.controls = Controls(state, self.documents, self.runner)
        self.sidebar = Sidebar(self.controls, self.documents, self.player, self.present)
        self.stage = Stage(
            state,
            self.runner,
            self.exports,
            self.player,
            self.documents,
            partial(self.present, False),
        )
        self.notice = self.stage.notice
        self.setCentralWidget(holding(row(self.sidebar, (self.stage, 1), margin=6)))
        self.status, self.rate, self._loading = Line(), Line(elided=False), QProgressBar()
        self._build_status_bar()
        self.clicker = Clicker(self, state, self.player.step)
        self.theme: Theme = "system"
        self.menus = Menus(self, self)

        self.setWindowIcon(QIcon(str(ASSETS / "icon.svg")))
        self.setAcceptDrops(True)
        self.resize(SIZE)
        path = str(USER.user_config_path / "window.ini")
        self._settings = None if repeatable else QSettings(path, QSettings.Format.IniFormat, self)
        self.has_own_size = self._restore_settings()

        self.documents.loading.connect(self._show_loading)
        self.exports.wrote.connect(self._show_saved)
        self.runner.streamed.connect(self._show_status)
        self.runner.inspected.connect(self._show_status)
        self.sidebar.pages.currentChanged.connect(self._sync)
        self.recorder.changed.connect(self._sync)
        state.changed.connect(self._sync)
        self._sync()
        self.runner.restart()

    @property
    def busy(self) -> bool:
        """Whether any work is under way."""
        return any(worker.busy for worker in self.findChildren(Worker))

    @property
    def page(self) -> QWidget:
        """The tab or view that is on show."""
        return self.stage.page

    def present(self, on: bool) -> None:
        """Enters the audience view on the full screen, or leaves both."""
        self.state.set_presenting(on)
        full = Qt.WindowState.WindowFullScreen
        self.setWindowState(self.windowState() | full if on else self.windowState() & ~full)

    def set_theme(self, theme: Theme) -> None:
        """Colours the window."""
        self.theme = theme
        set_theme(theme)

    def shut_down(self) -> bool:
        """Ends all work, and finishes files that are being written. False if some goes on."""
        self.recorder.stop()
        writers = self.exports.worker, self.recorder.worker, self.documents.editor.draft.worker
        workers = [worker for worker in self.findChildren(Worker) if worker not in writers]
        for worker in workers:
            worker.stop()
        for worker in writers:
            worker.close(None)
        self.documents.editor.draft.close()
        return all([self.runner.close(), *(worker.close(1) for worker in workers)])

    @override
    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.documents.may_close(self.close))
        if not event.isAccepted():
            self.present(False)
            return
        if self._settings:
            self._settings.setValue("geometry", self.saveGeometry())
            self._settings.setValue("theme", self.theme)
            self._settings.sync()
        self.closed.emit()

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_type()

    @override
    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasImage():
            event.acceptProposedAction()

    @override
    def dropEvent(self, event: QDropEvent) -> None:
        self.documents.receive(event.mimeData())

    def _restore_settings(self) -> bool:
        """Whether there was a size to restore."""
        if not self._settings:
            return False
        if (theme := self._settings.value("theme")) in THEMES[1:]:
            self.set_theme(theme)
        with suppress(TypeError):  # there is none yet, or the file was damaged
            restored = self.restoreGeometry(self._settings.value("geometry"))
            self.setWindowState(self.windowState() & ~Qt.WindowState.WindowFullScreen)
            return restored
        return False

    def _build_status_bar(self) -> None:
        self._loading.setMaximumSize(120, 14)
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().setContentsMargins(6, 0, 6, 0)
        self.statusBar().addWidget(self.status, 1)
        self.statusBar().addPermanentWidget(self._loading)
        self.statusBar().addPermanentWidget(self.rate)
        self._loading.hide()

    def _fit_type(self) -> None:
        font = font_for(self.size(), SIZE if self.state.presenting else _ROOMY)
        if font.pointSizeF() != self.font().pointSizeF():
            for widget in (self, self.menuBar()):
                widget.setFont(font)

    def _sync(self) -> None:
        state, scene = self.state, self.state.scene
        streaming = scene.tab in ("live", "thresholds")
        self.sidebar.setVisible((streaming or self.sidebar.shows_talk) and not state.presenting)
        for bar in (self.menuBar(), self.statusBar()):
            bar.setVisible(not state.presenting)
        self._fit_type()
        marks = " (edited)" * state.has_unsaved_edits + " – recording" * self.recorder.is_on
        self.setWindowTitle(f"BiasSwitch – {state.model.name}{marks}")
        if not streaming:
            self.status.setText(f"model: {state.model.name}")
        if state.paused or scene.tab != "live":
            self.rate.setText("paused" if state.paused and streaming else "")

    def _show_status(self) -> None:
        live = self.state.scene.tab == "live"
        if result := self.runner.snapshot if live else self.runner.view:
            self.status.setText(result.status)
        if live and self.runner.snapshot and not (self.state.paused or self.runner.repeatable):
            self.rate.setText(self.runner.snapshot.rate)

    def _show_loading(self, task: str, done: int, total: int) -> None:
        self._loading.setRange(0, total)
        self._loading.setValue(done)
        self._loading.setVisible(bool(task))
        self.statusBar().showMessage(task and f"{task}…")

    def _show_saved(self, message: str) -> None:
        self.statusBar().showMessage(message, 4000)
