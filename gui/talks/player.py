"""Steps through the user's talk or the tour, and never asks a question on the way."""

from dataclasses import replace
from functools import cache

from PySide6.QtCore import QObject, Signal

from engine.common.errors import UserError
from engine.live.references import Request
from engine.live.scene_loading import TOUR
from engine.scenes.contest import contenders
from engine.scenes.scene import CAMERA, Scene
from engine.scenes.talk import Talk
from engine.sources.camera import ask_permission
from gui.runner import Runner
from gui.state import State, Work
from gui.talks.models import LoadedModels


@cache
def tour_scenes() -> tuple[Scene, ...]:
    """The scenes of the tour."""
    from engine.scenes.files import read_talk  # pydantic would slow every start

    return read_talk(TOUR)


class Player(QObject):
    """Holds the user's talk and, while it is being taken, the tour."""

    changed = Signal()

    def __init__(self, state: State, runner: Runner) -> None:
        super().__init__(state)
        self._state, self._runner = state, runner
        self.models = LoadedModels(self, state.model)
        self.talk = Talk()
        self.tour: Talk | None = None
        # Work with unsaved edits that a step has replaced, oldest first.
        self.set_aside: list[Work] = []
        self._before_tour: Work | None = None
        self._awaited: Scene | None = None
        self._was_presenting = state.presenting
        self.models.settled.connect(self._resume)
        state.model_changed.connect(lambda: self.models.keep(state.model))
        state.requested.connect(self._stop_waiting)
        state.changed.connect(self._follow_the_view)

    @property
    def running(self) -> Talk:
        """The talk that the keys step through."""
        return self.tour or self.talk

    @property
    def counter(self) -> str:
        """Such as "2/8". Empty outside a talk."""
        at, count = self.running.at, len(self.running.scenes)
        return f"{at + 1}/{count}" if at is not None and count > 1 else ""

    def set_talk(self, talk: Talk, show: bool) -> None:
        """Takes the user's talk, and with `show` its present scene."""
        self.talk = talk
        if show:
            self.tour = self._before_tour = None
            self._show()
        self._look_ahead()

    def step(self, direction: int) -> None:
        """Shows the next scene or the one before. With no talk, going on starts the tour."""
        if len(self.running.scenes) < (1 if self._state.presenting else 2):
            if direction > 0:
                self.start_tour()
        elif (moved := self.running.stepped(direction)).at != self.running.at:
            if self.tour:
                self.tour = moved
            else:
                self.talk = moved
            self._show()
            self._look_ahead()

    def start_tour(self) -> None:
        """Shows the tour's first scene. Leaving the audience view brings the earlier work back."""
        self._before_tour = self._before_tour or self._state.work
        self._state.mark_saved(self._state.edits)
        self._state.set_presenting(True)
        self.tour = Talk(tour_scenes(), 0)
        self._show()
        self._look_ahead()

    def bring_back(self) -> None:
        """Returns to the edits that were last set aside."""
        work = self.set_aside.pop()
        self.set_edits_aside()
        self._state.open(*work)
        self.changed.emit()

    def set_edits_aside(self) -> None:
        """Keeps unsaved edits for `bring_back`, so that no question need be asked about them."""
        if self._state.has_unsaved_edits:
            self.set_aside.append(self._state.work)

    def _show(self) -> None:
        state, scene = self._state, self.running.scene
        if scene is None:
            return
        name, model = scene.model or "The digit model", self.models.ready.get(scene.model)
        if model is None:
            problem = self.models.problems.get(scene.model)
            state.obstruct(f"{name} is not here. {problem}" if problem else f"{name} is loading…")
            self._awaited = scene
            return
        try:
            scene.check(model)
        except UserError as error:
            state.obstruct(str(error))
            return
        had_edits = state.has_unsaved_edits
        self.set_edits_aside()
        state.open(model, replace(scene, model=model.location))
        if had_edits and not state.presenting:
            state.complain("Your edited thresholds are set aside. The Edit menu brings them back.")

    def _resume(self) -> None:
        if self._awaited and self._awaited is self.running.scene:
            self._show()
        self._warm_next()

    def _stop_waiting(self) -> None:
        self._awaited = None

    def _look_ahead(self) -> None:
        scenes, at = self.running.scenes, self.running.at or 0
        nearest = (*scenes[at:], *reversed(scenes[:at]))
        # A screenshot waits for all work, so it must not load a model that it does not show.
        self.models.prepare(scene.model for scene in nearest[: self._runner.repeatable or None])
        for scene in scenes if self._state.presenting else ():
            if scene.source.partition(":")[0] == CAMERA:
                ask_permission(0)  # now, or the system's question would come in mid-talk
        self._warm_next()
        self.changed.emit()

    def _warm_next(self) -> None:
        """Has the next scene's curves worked out, which also runs its networks once."""
        scene = self.running.stepped(1).scene if self.running.scenes else None
        model, request = scene and self.models.ready.get(scene.model), None
        if scene and model and scene.tab == "live":
            try:
                scene.check(model)
                request = Request(model, scene, [method for _, method in contenders(model, scene)])
            except UserError:
                pass  # it is said when the scene is called
        is_wanted = self._state.presenting and not self._runner.repeatable
        self._runner.references.upcoming = request if is_wanted else None

    def _follow_the_view(self) -> None:
        if self._was_presenting == self._state.presenting:
            return
        self._was_presenting = self._state.presenting
        if self.tour and self._before_tour and not self._state.presenting:
            before, self.tour, self._before_tour = self._before_tour, None, None
            self.set_edits_aside()
            self._state.open(*before)
        self._look_ahead()
