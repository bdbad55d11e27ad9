"""Keeps the engine at work on whatever the Live or the Thresholds tab is showing."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from engine.common.arrays import Picture
from engine.common.progress import Progress
from engine.live.references import References
from engine.live.session import Cues, Session
from engine.live.snapshot import Snapshot
from engine.scenes.rules import with_source
from engine.scenes.scene import PAD, TEST_SET, Scene
from engine.scoring.parallel import leave_a_core
from engine.sources.camera import ask_permission
from engine.switching.model import Model
from engine.thresholds.session import ThresholdsSession
from engine.thresholds.snapshot import Focus, ThresholdsSnapshot
from gui.state import State
from gui.worker import Job, Worker


class Runner(QObject):
    """Starts the engine again whenever the state asks, and keeps its newest results."""

    streamed = Signal(object)
    inspected = Signal(object)
    # What is on screen no longer belongs to the state, and nothing has come in its place.
    outdated = Signal()

    def __init__(self, state: State, repeatable: bool) -> None:
        """A `repeatable` run takes a fixed number of steps, whatever the clock says."""
        super().__init__(state)
        self._state, self.repeatable = state, repeatable
        # The steps of a repeatable run, where they are not to be the usual number.
        self.steps: int | None = None
        self.worker, self.references = Worker(self), References()
        self.session = Session(state.model, not repeatable, self.references)
        self._thresholds = ThresholdsSession(self.session)
        self.snapshot: Snapshot | None = None
        self.view: ThresholdsSnapshot | None = None
        self.tuning = False
        # What the Live tab's last result belongs to.
        self._shown: tuple[Scene, Cues] | None = None
        self._working_source: Scene | None = None
        state.requested.connect(self.restart)
        state.model_changed.connect(self._forget)

    def restart(self, dragging: bool = False) -> None:
        """Drops the work in hand, and starts on the state as it is now."""
        state, scene, self.tuning = self._state, self._state.scene, False
        at_rest = state.paused and self._shown == (scene, state.cues)
        if at_rest or state.obstacle or scene.tab not in ("live", "thresholds"):
            self.worker.stop()
            return
        if scene.camera_index is not None:
            ask_permission(scene.camera_index)
        if scene.tab == "live":
            usual = 64 if state.model.abilities.quick else 24
            steps = (self.steps or usual) if self.repeatable else None
            stream = partial(
                self._stream, state.model, scene, state.cues, 1 if state.paused else steps
            )
            job = Job(stream, self._fail, partial(self._show_snapshot, state.cues))
        else:
            moving = not (state.paused or self.repeatable)
            inspect = partial(
                self._inspect, state.model, scene, state.focus, moving, state.cues.steps
            )
            job = Job(inspect, self._fail, self._show_view)
        self.worker.start(job, gently=dragging)

    def tune(self) -> None:
        """Has the optimiser move the thresholds, as edits that can be undone."""
        state = self._state
        state.remember_edits()
        state.follow(replace(state.scene, sweep=False))
        run = partial(self._tune, state.model, state.scene, state.focus)
        self.worker.start(Job(run, self._fail, self._show_tuned, self.restart))
        self.tuning = True

    def newest_picture(self) -> Picture | None:
        """A camera's latest picture, even one that no method has answered yet."""
        return self.session.feed.newest()

    def close(self) -> bool:
        """Ends the work and closes the source. False if the thread goes on."""
        self.worker.stop()
        stopped = self.worker.close(1.5)
        self.session.close()
        return stopped

    def _stream(
        self, model: Model, scene: Scene, cues: Cues, steps: int | None, progress: Progress
    ) -> Iterator[object]:
        self._use(model)
        return self.session.stream(scene, cues, steps)

    def _inspect(
        self, model: Model, scene: Scene, focus: Focus, moving: bool, steps: int, progress: Progress
    ) -> Iterator[object]:
        self._use(model)
        return self._thresholds.stream(scene, focus, moving, steps)

    def _tune(
        self, model: Model, scene: Scene, focus: Focus, progress: Progress
    ) -> Iterator[object]:
        self._use(model)
        return self._thresholds.tune(scene, focus)

    def _use(self, model: Model) -> None:
        """On the worker's thread, where the old model's job has ended by now."""
        leave_a_core(model.abilities.quick and not self.repeatable)
        if self.session.model is not model:
            self.session.close()
            self.session = Session(model, not self.repeatable, self.references)
            self._thresholds = ThresholdsSession(self.session)

    def _show_snapshot(self, cues: Cues, snapshot: Snapshot) -> None:
        self._follow_sweep(snapshot.scene.level)
        self.snapshot, self._working_source = snapshot, snapshot.scene
        self._shown = snapshot.scene, cues
        self.streamed.emit(snapshot)
        if snapshot.is_prepared and snapshot.scene.framing.on_frame:  # there is no frame
            self._state.update(on_frame=False)

    def _show_view(self, view: ThresholdsSnapshot) -> None:
        self._follow_sweep(view.level)
        self.view, self._shown = view, None
        self.inspected.emit(view)

    def _show_tuned(self, view: ThresholdsSnapshot) -> None:
        self._state.follow(self._state.scene.with_edits(self._state.model, view.edits))
        self._show_view(view)

    def _follow_sweep(self, level: float) -> None:
        if self._state.scene.sweep:
            self._state.follow(self._state.scene.at_level(level))

    def _fail(self, message: str) -> None:
        """Says why. A source that does not open gives way to the last one that did, but an
        audience is never shown another source under the same caption."""
        state, self.tuning = self._state, False
        scene, good = state.scene, self._working_source
        self._forget()
        if state.presenting:
            state.obstruct(message)
            return
        if good and (good.source, good.pasted) != (scene.source, scene.pasted):
            state.set_scene(replace(with_source(scene, good.source), pasted=good.pasted))
        elif scene.tab == "live" and scene.source not in (TEST_SET, PAD):
            state.set_scene(with_source(scene, TEST_SET if state.model.samples else PAD))
        state.complain(message)

    def _forget(self) -> None:
        self.snapshot = self.view = self._shown = self._working_source = None
        self.outdated.emit()
