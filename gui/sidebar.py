"""The column on the left: the controls or the talk, above the buttons for presenting."""

from collections.abc import Callable
from typing import override

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from gui.controls.panel import Controls
from gui.documents import Documents
from gui.talks.panel import TalkPanel
from gui.talks.player import Player
from gui.widgets.basics import button, column, row

_WIDTH_IN_DIGITS = 34


class Sidebar(QWidget):
    """Its width follows the type size."""

    def __init__(
        self,
        controls: Controls,
        documents: Documents,
        player: Player,
        present: Callable[[bool], object],
    ) -> None:
        super().__init__()
        self._editor, self._player, self._present = documents.editor, player, present
        self.talk = TalkPanel(player, documents.editor, documents.save_talk)
        self.pages = QTabWidget(documentMode=True)
        self.pages.addTab(controls, "Controls")
        self.pages.addTab(self.talk, "Talk")
        self.tour = button(
            "Tour", "Eight scenes that tell the story. PageDown steps on.", player.start_tour
        )
        self.add = button(
            "Add to talk", "Add what is on screen as a scene (Ctrl+T).", self.add_scene
        )
        self.present = button(
            "Present",
            "The audience view, on the full screen: of what is on show (F5) or, from the Talk "
            "panel, of the talk from its start (Shift+F5).",
            lambda: self.give_talk() if self.shows_talk else present(True),
        )
        for each in (self.tour, self.add, self.present):
            each.setMinimumWidth(40)
        buttons = row((self.tour, 3), (self.add, 5), (self.present, 4))
        self.setLayout(column((self.pages, 1), buttons))
        player.changed.connect(lambda: self._count(len(player.talk.scenes)))
        self._fit_type()

    @property
    def shows_talk(self) -> bool:
        """Whether the talk is in front of the controls."""
        return self.pages.currentWidget() is self.talk

    def show_talk(self, shown: bool = True) -> None:
        """Brings the talk to the front, or the controls."""
        self.pages.setCurrentIndex(int(shown))

    def add_scene(self) -> None:
        """Adds what is on screen to the talk, and waits for its caption."""
        self._editor.add()
        self.show_talk()
        if self.isVisible():
            self.talk.caption.setFocus()

    def give_talk(self) -> None:
        """Presents the talk from its first scene."""
        self._present(True)
        if self._player.talk.scenes:
            self._editor.select(0)

    @override
    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._fit_type()

    def _fit_type(self) -> None:
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * _WIDTH_IN_DIGITS)

    def _count(self, scenes: int) -> None:
        unsaved = ", not saved" * self._editor.is_unsaved
        self.pages.setTabText(1, f"Talk ({scenes}{unsaved})" if scenes else "Talk")
