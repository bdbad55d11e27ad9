"""The list of a talk's scenes, with its caption box and buttons."""

from collections.abc import Callable

from PySide6.QtCore import QModelIndex, QSignalBlocker, Qt
from PySide6.QtWidgets import QAbstractItemView, QListWidget, QPlainTextEdit, QWidget

from engine.scenes.talk import summary_of
from gui.talks.editor import TalkEditor
from gui.talks.player import Player
from gui.widgets.basics import Line, Paragraph, button, column, plain_tip, row

_HELP = (
    "Set up a scene with the controls, then add it. Each scene keeps its model, source, noise, "
    "method, edits and tab."
)


class TalkPanel(QWidget):
    """Shows the user's talk, and hands every change to the editor."""

    def __init__(self, player: Player, editor: TalkEditor, save: Callable[[], object]) -> None:
        super().__init__()
        self._player, self._editor = player, editor
        self.help, self.scenes, self.caption = Paragraph(_HELP), QListWidget(), QPlainTextEdit()
        self.scenes.setAccessibleName("Scenes")
        self.scenes.setToolTip(plain_tip("Click a scene to show it. Drag it to another place."))
        self.scenes.setDragDropMode(QAbstractItemView.DragDropMode.InternalMove)
        self.scenes.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.scenes.setAlternatingRowColors(True)
        self.scenes.currentRowChanged.connect(self._select)
        self.scenes.model().rowsMoved.connect(self._dropped, Qt.ConnectionType.DirectConnection)
        self.caption.setAccessibleName("Caption")
        self.caption.setPlaceholderText("What should the audience notice?")
        self.caption.setTabChangesFocus(True)
        self.caption.textChanged.connect(lambda: editor.set_caption(self.caption.toPlainText()))
        self.earlier = button("Earlier", "Move this scene up.", lambda: self._move(-1))
        self.later = button("Later", "Move this scene down.", lambda: self._move(1))
        self.delete = button("Delete", "Take this scene out of the talk.", editor.delete)
        self.overwrite = button(
            "Update", "Make this scene what is on screen now.", editor.overwrite
        )
        self.undo = button("Undo", "Take back the last change to the talk.", editor.undo)
        self.save = button("Save…", "Save the whole talk as one file (Ctrl+S).", save)
        buttons = self.earlier, self.later, self.delete, self.overwrite, self.undo, self.save
        for each in buttons:
            each.setMinimumWidth(40)
        self.setLayout(
            column(
                self.help,
                (self.scenes, 4),
                Line("Caption", bold=True),
                (self.caption, 1),
                row(*buttons[:3]),
                row(*buttons[3:]),
            )
        )
        player.changed.connect(self._sync)
        self._sync()

    def _sync(self) -> None:
        talk, scene = self._player.talk, self._player.talk.scene
        with QSignalBlocker(self.scenes):
            while self.scenes.count() > len(talk.scenes):
                self.scenes.takeItem(0)
            self.scenes.addItems([""] * (len(talk.scenes) - self.scenes.count()))
            for index, each in enumerate(talk.scenes):
                caption = " ".join(each.caption[:200].split()) or "(no caption)"
                self.scenes.item(index).setText(f"{index + 1}.  {caption}\n{summary_of(each)}")
            self.scenes.setCurrentRow(-1 if talk.at is None else talk.at)
        if (caption := scene.caption if scene else "") != self.caption.toPlainText():
            with QSignalBlocker(self.caption):
                self.caption.setPlainText(caption)
        self.help.setVisible(not talk.scenes)
        for widget in (self.caption, self.delete, self.overwrite):
            widget.setEnabled(scene is not None)
        self.earlier.setEnabled(bool(talk.at))
        self.later.setEnabled(talk.at not in (None, len(talk.scenes) - 1))
        self.undo.setEnabled(self._editor.can_undo)
        self.save.setEnabled(bool(talk.scenes))

    def _select(self, index: int) -> None:
        if index >= 0 and index != self._player.talk.at:
            self._editor.select(index)

    def _move(self, direction: int) -> None:
        if (at := self._player.talk.at) is not None:
            self._editor.move(at, at + direction)

    def _dropped(
        self, parent: QModelIndex, source: int, end: int, target_parent: QModelIndex, before: int
    ) -> None:
        self._editor.move(source, before - (before > source))
