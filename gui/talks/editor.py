"""Changes the user's talk, and keeps track of what is not yet saved."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject

from engine.scenes.scene import Scene
from engine.scenes.talk import Talk
from gui.state import State
from gui.talks.drafts import Draft
from gui.talks.player import Player

_UNDO_DEPTH = 100


class TalkEditor(QObject):
    """Every change can be undone, and goes to the draft on disk."""

    def __init__(self, state: State, player: Player) -> None:
        super().__init__(state)
        self._state, self._player = state, player
        self.draft = Draft(self, state.complain)
        self._saved: tuple[Scene, ...] = ()
        self._earlier: list[Talk] = []
        self._is_captioning = False

    @property
    def is_unsaved(self) -> bool:
        """Whether the talk has scenes that differ from its file's."""
        return self._player.talk.scenes not in ((), self._saved)

    @property
    def can_undo(self) -> bool:
        """Whether there is a change to take back."""
        return bool(self._earlier)

    def open(self, scenes: tuple[Scene, ...], show: bool = True) -> None:
        """Starts on a talk as its file has it."""
        self._saved, self._earlier = scenes, []
        self._set(Talk(scenes, 0 if scenes else None), show)

    def recover(self, scenes: tuple[Scene, ...], draft: Path) -> None:
        """Takes over the unsaved talk in another window's `draft`."""
        self._saved, self._earlier = (), []
        self.draft.keep(scenes, replacing=draft)
        self._player.set_talk(Talk(scenes), show=False)

    def mark_saved(self, scenes: tuple[Scene, ...]) -> None:
        """Notes that these scenes are safe in a file, or may be lost."""
        self._saved = scenes
        self._set(self._player.talk, show=False)

    def select(self, index: int) -> None:
        """Shows one of the talk's scenes."""
        self._is_captioning = False
        self._player.set_talk(replace(self._player.talk, at=index), show=True)

    def add(self) -> None:
        """Adds what is on screen, after the present scene. Its caption is yet to be written."""
        self._change(self._player.talk.with_added(self._on_screen("")))

    def overwrite(self) -> None:
        """Puts what is on screen in the present scene's place, under the same caption."""
        if scene := self._player.talk.scene:
            self._change(self._player.talk.with_replaced(self._on_screen(scene.caption)))

    def set_caption(self, caption: str) -> None:
        """Changes the present scene's caption. A run of typing is one step to undo."""
        talk = self._player.talk
        if talk.scene and caption != talk.scene.caption:
            before = self._earlier.pop() if self._is_captioning and self._earlier else talk
            self._change(talk.with_replaced(replace(talk.scene, caption=caption)), before=before)
            self._state.follow(replace(self._state.scene, caption=caption))
            self._is_captioning = True

    def move(self, source: int, target: int) -> None:
        """Moves a scene to another place."""
        self._change(self._player.talk.with_moved(source, target))

    def delete(self) -> None:
        """Deletes the present scene, and shows its neighbour."""
        self._change(self._player.talk.without_current(), show=True)

    def undo(self) -> None:
        """Takes the last change back."""
        if self._earlier:
            self._set(self._earlier.pop(), show=True)

    def _on_screen(self, caption: str) -> Scene:
        state = self._state
        state.mark_saved(state.edits)  # the talk holds them now
        state.follow(replace(state.scene, caption=caption))
        # The Live tab and the audience view have different defaults. The talk shows this one's.
        return state.scene if state.presenting else replace(state.scene, method=state.method)

    def _change(self, talk: Talk, show: bool = False, before: Talk | None = None) -> None:
        self._earlier = [*self._earlier[1 - _UNDO_DEPTH :], before or self._player.talk]
        self._set(talk, show)

    def _set(self, talk: Talk, show: bool) -> None:
        self._is_captioning = False
        self._player.set_talk(talk, show)
        self.draft.keep(talk.scenes if self.is_unsaved else ())
