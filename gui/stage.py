"""The main part of the window: the tabs or the audience view, under a caption."""

from collections.abc import Callable
from typing import override

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from engine.scenes.contest import contenders, usual_caption
from engine.scenes.rules import missing_tables
from engine.scenes.scene import TABS
from gui.audience.captions import LargeText
from gui.audience.steps import Steps
from gui.audience.view import AudienceView
from gui.documents import Documents
from gui.exports import Exports
from gui.live.tab import LiveTab
from gui.rescue.tab import RescueTab
from gui.runner import Runner
from gui.state import State
from gui.study import StudyTab
from gui.talks.player import Player
from gui.thresholds.tab import ThresholdsTab
from gui.widgets.basics import WRONG, Banner, column, holding, row

_AUDIENCE = "audience"
_HEADLINE_SHARE = 0.115


class Stage(QWidget):
    """Each page is built when it is first shown, which keeps the start short."""

    def __init__(
        self,
        state: State,
        runner: Runner,
        exports: Exports,
        player: Player,
        documents: Documents,
        leave: Callable[[], object],
    ) -> None:
        super().__init__()
        self._state, self._runner, self._player = state, runner, player
        self._makers: dict[str, Callable[[], QWidget]] = {
            "live": lambda: LiveTab(state, runner, exports),
            "thresholds": lambda: ThresholdsTab(state, runner, exports),
            "figures": lambda: _figures_tab(state, exports),
            "study": lambda: StudyTab(state, exports),
            "rescue": lambda: RescueTab(state, exports, documents.adopt_scene),
            _AUDIENCE: lambda: AudienceView(state, runner),
        }
        self.notice, self.caveat = Banner(WRONG), Banner("#E69F00", closable=False)
        self.caption, self.headline = Banner("#1E88D2", large=True), LargeText(29, bold=True)
        self.steps = Steps(player.step, leave)
        self._top = holding(row((self.headline, 88), (self.steps, 12), spacing=0))
        self.tabs = QTabWidget(documentMode=True)
        self._holders = {name: holding(column()) for name in self._makers}
        for name in TABS:
            self.tabs.addTab(self._holders[name], name.title())
        self._pages: dict[str, QWidget] = {}
        banners = self._top, self.notice, self.caveat, self.caption
        self.setLayout(column(*banners, (self.tabs, 1), (self._holders[_AUDIENCE], 1)))

        self.tabs.currentChanged.connect(self._choose_tab)
        self.caption.dismissed.connect(lambda: state.update(caption=""))
        state.complained.connect(self.notice.say)
        state.requested.connect(self.notice.hide)
        for signal in (state.changed, player.changed, runner.streamed):
            signal.connect(self._show_headline)
        state.changed.connect(self._sync)
        self._sync()

    @property
    def page(self) -> QWidget:
        """The tab or view that is on show."""
        name = self._name
        if name not in self._pages:
            self._pages[name] = self._makers[name]()
            layout = self._holders[name].layout()
            assert layout
            layout.addWidget(self._pages[name])
        return self._pages[name]

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        self._top.setFixedHeight(round(_HEADLINE_SHARE * 720 * self.headline.unit))

    @property
    def _name(self) -> str:
        state = self._state
        faces_audience = state.presenting and (state.scene.tab == "live" or state.obstacle)
        return _AUDIENCE if faces_audience else state.scene.tab

    def _sync(self) -> None:
        state, scene = self._state, self._state.scene
        self.page.show()
        self.tabs.setCurrentIndex(TABS.index(scene.tab))
        self.tabs.setVisible(self._name != _AUDIENCE)
        self._holders[_AUDIENCE].setVisible(self._name == _AUDIENCE)
        self.tabs.tabBar().setVisible(not state.presenting)
        self.caption.say("" if state.presenting else scene.caption)
        compared = {
            "live": scene.compared,
            "thresholds": lambda model: scene.compared(model)[:2],
            _AUDIENCE: lambda model: [] if state.obstacle else contenders(model, scene),
        }.get(self._name, lambda model: [])
        self.caveat.say(missing_tables(state.model, scene, compared(state.model)))

    def _show_headline(self) -> None:
        state, scene, snapshot = self._state, self._state.scene, self._runner.snapshot
        text, counter = scene.caption, self._player.counter
        if state.presenting and self._name == _AUDIENCE:
            text = text or usual_caption(state.model, contenders(state.model, scene))
            onward = " PageDown goes on, and Esc leaves." * bool(counter)
            if state.obstacle:
                text = f"This scene cannot be shown now.{onward}"
            elif snapshot and snapshot.trouble and not snapshot.showcase:
                needs = "a camera" if scene.camera_index is not None else "pictures"
                text = f"This scene needs {needs}.{onward}"
        self.headline.say(text)
        self.steps.show_counter(counter)
        self._top.setVisible(state.presenting)

    def _choose_tab(self, index: int) -> None:
        if TABS[index] != self._state.scene.tab:
            self._state.update(tab=TABS[index])


def _figures_tab(state: State, exports: Exports) -> QWidget:
    from gui.figures.tab import FiguresTab  # it brings in every experiment

    return FiguresTab(state, exports)
