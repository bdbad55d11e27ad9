"""The Thresholds tab."""

from PySide6.QtWidgets import QGridLayout, QSizePolicy, QTabWidget, QWidget

from engine.scenes.scene import Scene
from engine.thresholds.guide import RULE
from engine.thresholds.opening import after_visit
from engine.thresholds.snapshot import Page, ThresholdsSnapshot
from gui.exports import Exports
from gui.runner import Runner
from gui.state import State
from gui.thresholds.board_panel import BoardPanel
from gui.thresholds.detail_pages import MapsPage, MistakesPage, PaperPage
from gui.thresholds.editor import Editor
from gui.thresholds.guide_lines import GuideLines
from gui.thresholds.neuron_panel import NeuronPanel
from gui.thresholds.reversal_page import ReversalPage
from gui.thresholds.scoreboard import Scoreboard
from gui.thresholds.why_page import WhyPage
from gui.widgets.basics import button, column, row
from gui.widgets.exportable import Exportable

_PAGES: dict[Page, tuple[str, str]] = {
    "why": ("Why?", "Which answers your edits changed, and why."),
    "reversal": ("Reversal", "What happens when the first layer fires the other way round."),
    "maps": ("Maps", "What every neuron of the layer makes of the chosen picture."),
    "mistakes": ("Mistakes", "Which class is taken for which."),
    "paper": ("Theory", "The paper's terms, the ROC curve, Eq. 5 and the bias table."),
}


class ThresholdsTab(QWidget):
    """A guide and the scores at the top, the thresholds on the left, and pages on the right."""

    def __init__(self, state: State, runner: Runner, exports: Exports) -> None:
        super().__init__()
        self._state, self._steps = state, state.cues.steps
        # The scene that the user came with, the lesson made of it, and which opening that was.
        self._visit: tuple[Scene, Scene, int] | None = None
        self.editor = editor = Editor(self, state, runner)
        self.guide, self.scores = GuideLines(), Scoreboard()
        self.retake = button(
            "New frames",
            "Take other frames from the source.",
            lambda: state.look(takes=state.focus.takes + 1, picture=None),
        )
        self.neuron, self.board = NeuronPanel(editor), BoardPanel(editor)
        self.why, self.reversal = WhyPage(state), ReversalPage(state, editor)
        self.maps, self.mistakes, self.paper = MapsPage(editor), MistakesPage(state), PaperPage()
        self._pages = self.why, self.reversal, self.maps, self.mistakes, self.paper
        self.pages = QTabWidget()
        for index, (page, (title, tip)) in enumerate(zip(self._pages, _PAGES.values())):
            self.pages.addTab(page, title)
            self.pages.setTabToolTip(index, tip)
        self._arrange()

        for plot in self.findChildren(Exportable):
            plot.export_wanted.connect(exports.chart)
        self.pages.currentChanged.connect(self._choose_page)
        editor.ended.connect(self._show_edits)
        runner.inspected.connect(self.show_view)
        runner.outdated.connect(self._show_edits)
        state.changed.connect(self._sync)
        self._show_edits()

    def show_view(self, view: ThresholdsSnapshot) -> None:
        """Shows the engine's newest view, and takes over the lesson if that is what it is."""
        state = self._state
        if state.scene.neuron is None:
            if self._visit is None or self._visit[2] != state.cues.resets:
                self._visit = state.scene, view.scene, state.cues.resets
            state.follow(view.scene)
        self.guide.say(view.note, view.next_step)
        caption = f"Right answers on {view.scored_on}, with 95% intervals."
        self.scores.show_readings(view.readings, caption)
        self._pages[list(_PAGES).index(view.page)].show_view(view)
        self._show_edits()

    def _arrange(self) -> None:
        editor, buttons = self.editor, QGridLayout()
        buttons.setSpacing(4)
        for at, each in enumerate((editor.undo, editor.redo, editor.reset, editor.tune)):
            buttons.addWidget(each, *divmod(at, 2))
        # Its pages give way, so that a caption or large type never makes the window grow.
        self.pages.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        guide = row((self.guide, 1), self.retake)
        left = column((self.neuron, 3), (self.board, 2), spacing=6)
        self.setLayout(
            column(
                guide,
                row((self.scores, 1), column(buttons, None)),
                (row((left, 3), (self.pages, 2), spacing=8), 1),
                margin=4,
                spacing=5,
            )
        )

    def _sync(self) -> None:
        state, view = self._state, self.editor.view
        stepped, self._steps = state.cues.steps > self._steps, state.cues.steps
        if state.scene.tab != "thresholds":
            visit, self._visit = self._visit, None
            if visit and visit[2] == state.cues.resets:
                state.set_scene(after_visit(state.model, *visit[:2], state.scene))
        elif stepped and view:
            order = view.changes.by_interest.tolist()
            state.look(picture=order[(order.index(view.picture) + 1) % len(order)])
        else:
            self._show_edits()

    def _show_edits(self) -> None:
        """Shows what the hand has done at once, ahead of the engine's next view."""
        state, ready = self._state, self.editor.view is not None
        self.editor.sync()
        self.neuron.show_edits(state.edits)
        self.board.show_edits(state.edits)
        self.pages.setCurrentIndex(list(_PAGES).index(state.focus.page))
        self.retake.setVisible(state.model.samples is None)
        self.pages.currentWidget().setVisible(ready)
        if not ready:
            self.guide.say(RULE, "Scoring the pictures…")
            self.scores.show_readings([])

    def _choose_page(self, index: int) -> None:
        if (page := list(_PAGES)[index]) != self._state.focus.page:
            self._state.look(page=page)
