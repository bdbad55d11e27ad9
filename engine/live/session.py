"""The live stream: what carries on, and what starts afresh, when the scene changes."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from engine.common.progress import Wait
from engine.live.comparison import Comparison
from engine.live.feeds import CameraFeed, Feed, Frame, StillFeed, open_feed
from engine.live.labelling import KeyedLabel
from engine.live.pace import Pace
from engine.live.references import References
from engine.live.snapshot import Snapshot, take_snapshot
from engine.live.sweep import Sweep
from engine.live.tally import TICK, Tally
from engine.scenes.scene import Scene
from engine.sources.folders import NO_LABEL
from engine.sources.mnist import Dataset
from engine.switching.model import Model

BATCH = 128
FIRST_BATCH = 32  # small, so that a change shows at once
PICTURE_SECONDS = 0.9
PLOT_SECONDS = 0.2
SWEEP_SECONDS = 0.5


@dataclass(frozen=True)
class Cues:
    """The presenter's key presses. They are counted, so that none is lost or taken twice."""

    label: int = NO_LABEL
    labellings: int = 0
    resets: int = 0
    steps: int = 0
    hold: bool = False


class Session:
    """Used from one thread at a time. Without `real_time`, every step takes one tick of the
    clock, so that a run can be repeated exactly."""

    def __init__(self, model: Model, real_time: bool = True) -> None:
        self.model, self._real_time = model, real_time
        self.pace = Pace()
        self._references, self._keyed, self._cues = References(model), KeyedLabel(), Cues()
        self._feed, self._source = Feed(), object()
        self._comparison: Comparison | None = None
        self._compared, self._swept = object(), object()
        self._held: Frame | None = None
        self._clock = self._sweep_due = 0.0

    @property
    def tally(self) -> Tally | None:
        return self._comparison.tally if self._comparison else None

    @property
    def feed(self) -> Feed:
        return self._feed

    def stream(
        self, scene: Scene, cues: Cues = Cues(), steps: int | None = None
    ) -> Iterator[Snapshot | Wait]:
        """Runs until it is closed, or for `steps` batches or frames."""
        comparison = self._settle(scene, cues)
        self.pace.restart()
        last, picture_due, plots_due, done = time.monotonic(), 0.0, 0.0, 0
        snapshot: Snapshot | None = None
        try:
            for turn in count():
                feed = StillFeed(self._held) if cues.hold and self._held else self._feed
                item = feed.take((BATCH if done else FIRST_BATCH) if self._real_time else 2 * BATCH)
                now = time.monotonic()
                self._clock += now - last if self._real_time else TICK * bool(item)
                last = now
                if scene.sweep and self._clock >= self._sweep_due and item:
                    scene = self._sweep_on(scene)
                    picture_due = picture_due if self._real_time else 0
                show = self._clock >= picture_due or done + 1 == steps
                if item:
                    done += 1
                    self._score(comparison, scene, feed, item, show)
                    picture_due = self._clock + PICTURE_SECONDS if show else picture_due
                    if comparison.label != self._keyed.label:  # it has cleared itself
                        shown, comparison = comparison.shown, self._restart(scene)
                        comparison.shown, picture_due, plots_due = shown, 0, 0
                    self._work_on_references(scene, comparison)

                finished = done == steps or bool(
                    steps and not item and not feed.is_collection and feed.trouble() and turn > 5
                )
                if snapshot is None or self._clock >= plots_due or finished:
                    snapshot = self._snapshot(scene, comparison, feed)
                    plots_due = self._clock + PLOT_SECONDS
                    yield snapshot
                elif item and (show or not feed.is_collection):
                    snapshot = snapshot.with_pictures_of(comparison)
                    yield snapshot
                if finished:
                    break
                # One picture needs no more than a screen's rate of fresh noise.
                yield Wait(0.02 * (self._real_time and isinstance(feed, StillFeed)))
            while not self._real_time and self._references.work(scene, comparison.methods):
                yield Wait(0)
            yield self._snapshot(scene, comparison, feed)
        finally:
            self._feed.rest()

    def feed_for(self, scene: Scene) -> Feed:
        self._settle(scene, self._cues)
        return self._feed

    def close(self) -> None:
        self._feed.close()

    def _settle(self, scene: Scene, cues: Cues) -> Comparison:
        source = scene.source, scene.strokes, scene.pasted
        # Reset also picks up files that were added to a folder, or mended.
        if source != self._source or (
            cues.resets != self._cues.resets and self._feed.is_collection
        ):
            self._open(scene)
            self._source, self._held = source, None
            self._keyed.set(NO_LABEL)
        if cues.labellings != self._cues.labellings and not self._feed.labelled:
            self._keyed.set(cues.label if cues.label < len(self.model.labels) else NO_LABEL)
        # Results are kept by level, so the level alone may change without starting afresh.
        compared = (
            source,
            scene.framing,
            scene.at_level(0).noise,
            scene.seed,
            scene.sensor,
            scene.compared(self.model),
            cues.resets,
        )
        self._cues = cues
        current = self._comparison
        if current and compared == self._compared and current.label == self._keyed.label:
            return current
        self._feed.rewind(scene.seed)
        self._compared = compared
        return self._restart(scene)

    def _open(self, scene: Scene) -> None:
        feed = open_feed(scene, self.model, self._real_time)
        self._feed.close()
        self._feed, self._comparison = feed, None

    def _restart(self, scene: Scene) -> Comparison:
        self._comparison = Comparison(self.model, scene, self._keyed)
        self._clock, self._sweep_due, self._swept = 0.0, SWEEP_SECONDS, None
        self.pace.restart()
        return self._comparison

    def _sweep_on(self, scene: Scene) -> Scene:
        if self._swept != scene.noise:
            self._sweep = Sweep(self.model, scene)
        scene = scene.at_level(self._sweep.advance())
        slow = 1 if self.model.abilities.quick else 3
        self._swept, self._sweep_due = scene.noise, self._clock + slow * SWEEP_SECONDS
        return scene

    def _score(
        self, comparison: Comparison, scene: Scene, feed: Feed, item: Frame | Dataset, show: bool
    ) -> None:
        if isinstance(item, Dataset):
            comparison.score_batch(scene, item, self._clock, show)
        else:
            shown = comparison.score_frame(scene, item, self._clock, show)
            if show or not feed.is_collection:
                comparison.shown = shown
                self._held = item if shown.verdicts else self._held
        self.pace.add(len(item) if isinstance(item, Dataset) else 1)

    def _work_on_references(self, scene: Scene, comparison: Comparison) -> None:
        # A camera's frames come first: it gets a piece of this work only now and then.
        if (
            self._real_time
            and comparison.frames % (8 if isinstance(self._feed, CameraFeed) else 1) == 0
            and self.pace.rate
        ):
            self._references.work(scene, comparison.methods)

    def _snapshot(self, scene: Scene, comparison: Comparison, feed: Feed) -> Snapshot:
        references = self._references.known(scene, comparison.methods)
        return take_snapshot(scene, comparison, feed, references, self.pace.rate)
