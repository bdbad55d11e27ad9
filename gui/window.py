"""The window: controls on the left, four tabs, and the status line."""

from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import QSettings, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QFont, QIcon
from PySide6.QtWidgets import QMainWindow, QProgressBar, QTabWidget, QWidget

from engine.common.paths import ASSETS, USER
from engine.scenes.scene import TABS, Scene
from engine.switching.model import Model
from gui.controls.panel import Controls
from gui.documents import Documents
from gui.exports import Exports
from gui.live.tab import LiveTab
from gui.menus import Menus
from gui.runner import Runner
from gui.state import State
from gui.study import StudyTab
from gui.thresholds.tab import ThresholdsTab
from gui.widgets.basics import Banner, Line, column, holding, row
from gui.worker import Worker

SIZE = QSize(1280, 720)


class Window(QMainWindow):
    def __init__(self, model: Model, scene: Scene, repeatable: bool = False) -> None:
        """A `repeatable` window takes a fixed number of steps, and keeps no settings."""
        super().__init__()
        self.state = state = State(self, model, scene)
        self.runner = Runner(state, repeatable)
        self.exports = Exports(self, state)
        self.documents = Documents(self, state, self.exports)
        self.controls = Controls(state, self.documents)
        self.caption, self.notice = Banner("#1E88D2", large=True), Banner("#D55E00")
        self.tabs = QTabWidget()
        self.tabs.setDocumentMode(True)
        self._holders = {name: column() for name in TABS}
        for name, layout in self._holders.items():
            self.tabs.addTab(holding(layout), name.title())
        self._pages: dict[str, QWidget] = {}
        self._stage = holding(column(self.notice, self.caption, (self.tabs, 1)))
        self.setCentralWidget(holding(row(self.controls, (self._stage, 1), margin=6)))
        self.status, self.rate, self._loading = Line(), Line(elided=False), QProgressBar()
        self._build_status_bar()
        self.menus = Menus(self, self)

        self.setWindowIcon(QIcon(str(ASSETS / "icon.svg")))
        self.setAcceptDrops(True)
        self.resize(SIZE)
        path = str(USER.user_config_path / "window.ini")
        self._settings = None if repeatable else QSettings(path, QSettings.Format.IniFormat, self)
        if self._settings:
            with suppress(TypeError):  # there is none yet, or the file was damaged
                self.restoreGeometry(self._settings.value("geometry"))
            self.setWindowState(self.windowState() & ~Qt.WindowState.WindowFullScreen)

        self.tabs.currentChanged.connect(self._choose_tab)
        self.caption.dismissed.connect(self.documents.end_tour)
        self.documents.loading.connect(self._show_loading)
        self.exports.wrote.connect(self._show_saved)
        self.runner.streamed.connect(self._show_status)
        self.runner.inspected.connect(self._show_status)
        state.complained.connect(self.notice.say)
        state.requested.connect(self.notice.hide)
        state.changed.connect(self._sync)
        self._sync()
        self.runner.restart()

    @property
    def busy(self) -> bool:
        return any(worker.busy for worker in self.findChildren(Worker))

    @property
    def page(self) -> QWidget:
        """The current tab. Each is built when it is first shown, which keeps the start short."""
        makers: dict[str, Callable[[], QWidget]] = {
            "live": lambda: LiveTab(self.state, self.runner, self.exports),
            "thresholds": lambda: ThresholdsTab(self.state, self.runner, self.exports),
            "figures": self._figures_tab,
            "study": lambda: StudyTab(self.state, self.exports),
        }
        name = self.state.scene.tab
        if name not in self._pages:
            self._pages[name] = makers[name]()
            self._holders[name].addWidget(self._pages[name])
        return self._pages[name]

    def present(self, on: bool) -> None:
        font = QFont()
        if on:
            font.setPointSizeF(
                self.font().pointSizeF() * max(1.2, self.screen().size().height() / SIZE.height())
            )
        for widget in (self._stage, self.statusBar()):
            widget.setFont(font)
        self.menuBar().setVisible(not on)
        self.caption.say(self.state.scene.caption)
        full = Qt.WindowState.WindowFullScreen
        self.setWindowState(self.windowState() | full if on else self.windowState() & ~full)

    def shut_down(self) -> bool:
        """False if some work could not be stopped. Files that were being written are finished."""
        workers = [
            worker for worker in self.findChildren(Worker) if worker is not self.exports.worker
        ]
        for worker in workers:
            worker.stop()
        self.exports.worker.close(None)
        return all([self.runner.close(), *(worker.close(1) for worker in workers)])

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.documents.may_leave(self.close))
        if event.isAccepted() and self._settings:
            self._settings.setValue("geometry", self.saveGeometry())
            self._settings.sync()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasImage():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.documents.receive(event.mimeData())

    def _figures_tab(self) -> QWidget:
        from gui.figures import FiguresTab  # it brings in every experiment

        return FiguresTab(self.state, self.exports)

    def _build_status_bar(self) -> None:
        self._loading.setMaximumSize(120, 14)
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().setContentsMargins(6, 0, 6, 0)
        self.statusBar().addWidget(self.status, 1)
        self.statusBar().addPermanentWidget(self._loading)
        self.statusBar().addPermanentWidget(self.rate)
        self._loading.hide()

    def _sync(self) -> None:
        state, scene = self.state, self.state.scene
        self.page.show()
        self.tabs.setCurrentIndex(TABS.index(scene.tab))
        streaming = scene.tab in ("live", "thresholds")
        self.controls.setVisible(streaming)
        self.caption.say(scene.caption)
        self.setWindowTitle(
            f"BiasSwitch – {state.model.name}{' (edited)' * state.has_unsaved_edits}"
        )
        if not streaming:
            self.status.setText(f"model: {state.model.name}")
        if state.paused or scene.tab != "live":
            self.rate.setText("paused" if state.paused and streaming else "")

    def _choose_tab(self, index: int) -> None:
        if TABS[index] != self.state.scene.tab:
            self.state.update(tab=TABS[index])

    def _show_status(self) -> None:
        live = self.state.scene.tab == "live"
        if result := self.runner.snapshot if live else self.runner.view:
            self.status.setText(result.status)
        if live and self.runner.snapshot and not self.state.paused:
            self.rate.setText(self.runner.snapshot.rate)

    def _show_loading(self, task: str, done: int, total: int) -> None:
        self._loading.setRange(0, total)
        self._loading.setValue(done)
        self._loading.setVisible(bool(task))
        self.statusBar().showMessage(task and f"{task}…")

    def _show_saved(self, message: str) -> None:
        self.statusBar().showMessage(message, 4000)
