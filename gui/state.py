"""The one state that every view shows and every control changes."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from engine.common.errors import UserError
from engine.live.session import Cues
from engine.scenes.scene import Scene
from engine.switching.methods import Method
from engine.switching.model import Model
from engine.thresholds.edits import Edits
from engine.thresholds.history import UndoHistory
from engine.thresholds.snapshot import Focus


class State(QObject):
    # The engine must start again. True while a drag is under way.
    requested = Signal(bool)
    # The views must show the state again.
    changed = Signal()
    model_changed = Signal()
    complained = Signal(str)

    def __init__(self, parent: QObject, model: Model, scene: Scene) -> None:
        super().__init__(parent)
        self.model, self.scene = model, scene
        self.paused, self.cues, self.focus = False, Cues(), Focus()
        self.history, self.saved_edits = UndoHistory(), self.edits

    @property
    def method(self) -> Method:
        return self.scene.chosen(self.model)

    @property
    def edits(self) -> Edits:
        return self.method.edits

    @property
    def has_unsaved_edits(self) -> bool:
        return bool(self.edits) and self.edits != self.saved_edits

    def complain(self, message: str) -> None:
        self.complained.emit(message)

    def open(self, model: Model, scene: Scene) -> None:
        """Everything starts afresh, so that a scene always gives the same numbers."""
        other_model, self.model, self.scene = model is not self.model, model, scene
        self.paused, self.focus, self.cues = False, Focus(), Cues(resets=self.cues.resets + 1)
        self.history, self.saved_edits = UndoHistory(), self.edits
        if other_model:
            self.model_changed.emit()
        self._announce()

    def set_scene(self, scene: Scene, dragging: bool = False) -> None:
        try:
            scene.check(self.model)
        except UserError as error:
            self.changed.emit()  # puts the control back
            self.complain(str(error))
            return
        if scene.source != self.scene.source:
            self.cues = replace(self.cues, hold=False)
        self.scene = scene
        self._announce(dragging)

    def follow(self, scene: Scene) -> None:
        """Takes over a change that the engine itself made."""
        if scene != self.scene:
            self.scene = scene
            self.changed.emit()

    def update(self, **changes: Any) -> None:
        self.set_scene(replace(self.scene, **changes))

    def set_method(self, method: Method) -> None:
        self.set_scene(self.scene.with_method(self.model, method))

    def set_edits(self, edits: Edits, dragging: bool = False) -> None:
        self.set_scene(self.scene.with_edits(self.model, edits), dragging)

    def remember_edits(self) -> None:
        self.history.remember(self.scene)

    def undo(self) -> None:
        if self.history.can_undo:
            self.set_scene(self.history.undo(self.model, self.scene))

    def redo(self) -> None:
        if self.history.can_redo:
            self.set_scene(self.history.redo(self.model, self.scene))

    def reset_edits(self) -> None:
        if self.edits:
            self.remember_edits()
            self.set_edits(())

    def set_paused(self, paused: bool) -> None:
        self.paused = paused
        self._announce()

    def cue(self, **changes: Any) -> None:
        self.cues = replace(self.cues, **changes)
        self._announce()

    def step(self) -> None:
        self.paused = True
        self.cue(steps=self.cues.steps + 1)

    def reset_results(self) -> None:
        self.cue(resets=self.cues.resets + 1)

    def key_in(self, label: int) -> None:
        self.cue(label=label, labellings=self.cues.labellings + 1)

    def look(self, **changes: Any) -> None:
        self.focus = replace(self.focus, **changes)
        self._announce()

    def _announce(self, dragging: bool = False) -> None:
        self.requested.emit(dragging)
        self.changed.emit()
