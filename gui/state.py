"""The one state that every view shows and every control changes."""

from dataclasses import replace
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal

from engine.common.errors import UserError
from engine.live.session import Cues
from engine.scenes.scene import Scene
from engine.switching.methods import Method
from engine.switching.model import Model
from engine.thresholds.edits import Edits
from engine.thresholds.history import UndoHistory
from engine.thresholds.snapshot import Focus


class Work(NamedTuple):
    """What the user was working on, to come back to."""

    model: Model
    scene: Scene
    saved_edits: Edits


class State(QObject):
    """The model, the scene, and what else the user has asked for."""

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
        # While presenting, why the scene that was called cannot be shown.
        self.obstacle = ""

    @property
    def method(self) -> Method:
        """Our method, as the controls show it."""
        return self.scene.chosen(self.model)

    @property
    def edits(self) -> Edits:
        """The thresholds that the user has moved."""
        return self.method.edits

    @property
    def has_unsaved_edits(self) -> bool:
        """Whether there are edits that no file and no talk holds."""
        return bool(self.edits) and self.edits != self.saved_edits

    @property
    def presenting(self) -> bool:
        """Whether the window faces an audience."""
        return self.cues.audience

    @property
    def work(self) -> Work:
        """All that `open` needs to come back here."""
        return Work(self.model, self.scene, self.saved_edits)

    def complain(self, message: str) -> None:
        """Shows a message that blocks nothing."""
        self.complained.emit(message)

    def obstruct(self, reason: str) -> None:
        """Says why a scene cannot be shown. An audience sees that in the scene's place."""
        if self.presenting:
            self._announce(obstacle=reason)
        else:
            self.complain(reason)

    def open(self, model: Model, scene: Scene, saved_edits: Edits | None = None) -> None:
        """Shows a scene from its start, so that it always gives the same numbers."""
        other_model, self.model, self.scene = model is not self.model, model, scene
        self.paused, self.focus, self.history = False, Focus(), UndoHistory()
        self.cues = Cues(resets=self.cues.resets + 1, audience=self.presenting)
        self.saved_edits = self.edits if saved_edits is None else saved_edits
        if other_model:
            self.model_changed.emit()
        self._announce()

    def set_scene(self, scene: Scene, dragging: bool = False) -> None:
        """Takes a changed scene or, if the model cannot show it, says why."""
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
        """Takes over a change that needs no new start, such as one that the engine made."""
        if scene != self.scene:
            self.scene = scene
            self.changed.emit()

    def update(self, **changes: Any) -> None:
        """Changes some of the scene's fields."""
        self.set_scene(replace(self.scene, **changes))

    def set_method(self, method: Method) -> None:
        """Changes our method, and keeps the edits."""
        self.set_scene(self.scene.with_method(self.model, method))

    def set_edits(self, edits: Edits, dragging: bool = False) -> None:
        """Changes the edits, and keeps the method."""
        self.set_scene(self.scene.with_edits(self.model, edits), dragging)

    def mark_saved(self, edits: Edits) -> None:
        """Notes that these edits are kept somewhere."""
        self.saved_edits = edits
        self.changed.emit()

    def remember_edits(self) -> None:
        """Marks the point that the next undo returns to."""
        self.history.remember(self.scene)

    def undo(self) -> None:
        """Takes the last edit back."""
        if self.history.can_undo:
            self.set_scene(self.history.undo(self.model, self.scene))

    def redo(self) -> None:
        """Makes the edit that was last taken back."""
        if self.history.can_redo:
            self.set_scene(self.history.redo(self.model, self.scene))

    def reset_edits(self) -> None:
        """Drops all edits, in a way that can be undone."""
        if self.edits:
            self.remember_edits()
            self.set_edits(())

    def set_paused(self, paused: bool) -> None:
        """Stops or resumes the stream."""
        self.paused = paused
        self._announce()

    def set_presenting(self, presenting: bool) -> None:
        """Enters or leaves the audience view."""
        if presenting != self.presenting:
            self.cue(audience=presenting)

    def cue(self, **changes: Any) -> None:
        """Changes some of the cues."""
        self.cues = replace(self.cues, **changes)
        self._announce()

    def step(self) -> None:
        """Pauses, and takes one more batch or frame."""
        self.paused = True
        self.cue(steps=self.cues.steps + 1)

    def reset_results(self) -> None:
        """Starts the counts afresh."""
        self.cue(resets=self.cues.resets + 1)

    def key_in(self, label: int) -> None:
        """Says what an unlabelled source shows."""
        self.cue(label=label, labellings=self.cues.labellings + 1)

    def look(self, **changes: Any) -> None:
        """Changes what the Thresholds tab points at."""
        self.focus = replace(self.focus, **changes)
        self._announce()

    def _announce(self, dragging: bool = False, obstacle: str = "") -> None:
        self.obstacle = obstacle
        self.requested.emit(dragging)
        self.changed.emit()
