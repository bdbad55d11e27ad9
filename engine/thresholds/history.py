"""Undo and redo for what the user does in the Thresholds tab."""

from dataclasses import replace
from typing import NamedTuple

from engine.scenes.scene import Scene
from engine.switching.model import Model

DEPTH = 200


class _Step(NamedTuple):
    scene: Scene
    # Whether the action also changed the noise or the method, and not only thresholds.
    whole: bool


class UndoHistory:
    """Earlier scenes. An undo takes back only what its action changed, so a level that the user
    has chosen since an edit stays."""

    def __init__(self) -> None:
        self._past: list[_Step] = []
        self._future: list[_Step] = []

    @property
    def can_undo(self) -> bool:
        """Whether there is an action to take back."""
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        """Whether there is an action that was taken back."""
        return bool(self._future)

    def remember(self, before: Scene, whole: bool = False) -> None:
        """Notes the scene before an edit or, with `whole`, before a change of noise or method."""
        self._past = [*self._past[1 - DEPTH :], _Step(before, whole)]
        self._future.clear()

    def undo(self, model: Model, scene: Scene) -> Scene:
        """`scene` without the last action."""
        return _swap(model, scene, self._past, self._future)

    def redo(self, model: Model, scene: Scene) -> Scene:
        """`scene` with the action that was last taken back."""
        return _swap(model, scene, self._future, self._past)


def _swap(model: Model, scene: Scene, source: list[_Step], target: list[_Step]) -> Scene:
    then, whole = source.pop()
    target.append(_Step(scene, whole))
    if not whole:
        return scene.with_edits(model, then.chosen(model).edits)
    fields = "noise", "on_frame", "sweep", "method", "baseline", "layer", "neuron"
    return replace(scene, **{name: getattr(then, name) for name in fields})
