"""The live stream: what carries on, and what starts afresh, when the scene changes."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from engine.common.progress import Wait
from engine.live.comparison import Comparison
from engine.live.feeds import CameraFeed, Feed, Frame, StillFeed, open_feed
from engine.live.labelling import KeyedLabel
from engine.live.pace import Pace
from engine.live.references import References, Request
from engine.live.snapshot import Snapshot, take_snapshot
from engine.live.sweep import STOPS, Sweep
from engine.live.tally import TICK, Tally
from engine.scenes.contest import contenders
from engine.scenes.scene import Compared, Scene
from engine.sources.folders import NO_LABEL
from engine.sources.mnist import Dataset
from engine.switching.model import Model

BATCH = 128
FIRST_BATCH = 32  # small, so that a change shows at once
_FRAMES_IN_A_TICK = 4


class Tempo(NamedTuple):
    """The seconds that a picture, a plot and a level of the sweep each stay, and the levels."""

    picture: float
    plots: float
    level: float
    stops: int


LIVE_TEMPO, AUDIENCE_TEMPO = Tempo(0.9, 0.2, 0.5, STOPS), Tempo(2.0, 0.4, 1.25, 11)


@dataclass(frozen=True)
class Cues:
    """The presenter's key presses. They are counted, so that none is lost or taken twice."""

    label: int = NO_LABEL
    labellings: int = 0
    resets: int = 0
    steps: int = 0
    hold: bool = False
    # Whether the audience view is on, which has its own methods and a slower tempo.
    audience: bool = False


class Session:
    """One model's stream, used from one thread at a time. Without `real_time`, every step takes
    a fixed time on its clock, so that a run can be repeated exactly."""

    def __init__(
        self, model: Model, real_time: bool = True, references: References | None = None
    ) -> None:
        self.model, self._real_time = model, real_time
        self.pace = Pace()
        self._references, self._keyed, self._cues = references or References(), KeyedLabel(), Cues()
        self._feed, self._source = Feed(), object()
        self._comparison: Comparison | None = None
        self._setup, self._swept, self._pictured = object(), object(), object()
        self._held: Frame | None = None
        # The seconds for which the present comparison has run.
        self.clock = self._sweep_due = self._picture_due = 0.0

    @property
    def tally(self) -> Tally | None:
        """The present comparison's counts."""
        return self._comparison.tally if self._comparison else None

    @property
    def feed(self) -> Feed:
        """The source that is open."""
        return self._feed

    @property
    def tempo(self) -> Tempo:
        """How fast the present view moves on."""
        return AUDIENCE_TEMPO if self._cues.audience else LIVE_TEMPO

    def stream(
        self, scene: Scene, cues: Cues = Cues(), steps: int | None = None
    ) -> Iterator[Snapshot | Wait]:
        """Snapshots of the scene, until it is closed or `steps` batches or frames are done."""
        comparison = self._settle(scene, cues)
        self.pace.restart()
        if self._pictured != (scene, cues):
            self._picture_due = 0
        last, plots_due, done = time.monotonic(), 0.0, 0
        snapshot: Snapshot | None = None
        try:
            for turn in count():
                feed = self._feed_in_use
                item = feed.take((BATCH if done else FIRST_BATCH) if self._real_time else 2 * BATCH)
                now = time.monotonic()
                self.clock += now - last if self._real_time else _fixed_time(item)
                last = now
                if scene.sweep and self.clock >= self._sweep_due and item:
                    scene = self._sweep_on(scene)
                    if cues.audience:  # picture, thresholds and scores move together
                        self._picture_due = plots_due = 0
                show = self.clock >= self._picture_due or (done > 0 and done + 1 == steps)
                if item:
                    done += 1
                    self._score(comparison, scene, feed, item, show)
                    if comparison.label != self._keyed.label:  # it has cleared itself
                        shown, comparison = comparison.shown, self._restart(scene)
                        comparison.shown, plots_due = shown, 0
                    self._work_on_references(scene, comparison)

                finished = done == steps or bool(
                    steps and not item and not feed.is_collection and feed.trouble() and turn > 5
                )
                if snapshot is None or self.clock >= plots_due or finished:
                    snapshot = self._snapshot(scene, comparison)
                    plots_due = self.clock + self.tempo.plots
                    yield snapshot
                elif item and (show or not feed.is_collection):
                    snapshot = snapshot.with_pictures_of(comparison)
                    yield snapshot
                if finished:
                    break
                # One picture needs no more than a screen's rate of fresh noise.
                yield Wait(0.02 * (self._real_time and isinstance(feed, StillFeed)))
            while not self._real_time and self._references.work(self._request(scene, comparison)):
                yield Wait(0)
            yield self._snapshot(scene, comparison)
        finally:
            self._pictured = scene, cues
            self._feed.rest()

    def feed_for(self, scene: Scene) -> Feed:
        """The scene's source, opened if it was not."""
        self._settle(scene, self._cues)
        return self._feed

    def close(self) -> None:
        """Lets go of the source."""
        self._feed.close()

    @property
    def _feed_in_use(self) -> Feed:
        return StillFeed(self._held) if self._cues.hold and self._held else self._feed

    def _compared(self, scene: Scene) -> Compared:
        return contenders(self.model, scene) if self._cues.audience else scene.compared(self.model)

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
        self._cues = cues
        # Results are kept by level, so the level alone may change without starting afresh.
        setup = (
            source,
            scene.framing,
            scene.at_level(0).noise,
            scene.seed,
            scene.sensor,
            self._compared(scene),
            cues.resets,
            cues.hold,
        )
        current = self._comparison
        if current and setup == self._setup and current.label == self._keyed.label:
            return current
        self._feed.rewind(scene.seed)
        self._setup = setup
        return self._restart(scene)

    def _open(self, scene: Scene) -> None:
        feed = open_feed(scene, self.model, self._real_time)
        self._feed.close()
        self._feed, self._comparison = feed, None

    def _restart(self, scene: Scene) -> Comparison:
        self._comparison = Comparison(
            self.model, scene, self._compared(scene), self._keyed, self._feed.labelled
        )
        self.clock = self._picture_due = 0.0
        self._sweep_due, self._swept = self._level_seconds, None
        self.pace.restart()
        return self._comparison

    @property
    def _level_seconds(self) -> float:
        """How long a sweep stays at a level. A large network needs longer to count enough."""
        is_slow = self._real_time and not self.model.abilities.quick
        return self.tempo.level * (3 if is_slow else 1)

    def _sweep_on(self, scene: Scene) -> Scene:
        if self._swept != scene.noise:
            self._sweep = Sweep(self.model, scene, self.tempo.stops)
        scene = scene.at_level(self._sweep.advance())
        self._swept, self._sweep_due = scene.noise, self.clock + self._level_seconds
        return scene

    def _score(
        self, comparison: Comparison, scene: Scene, feed: Feed, item: Frame | Dataset, show: bool
    ) -> None:
        if isinstance(item, Dataset):
            comparison.score_batch(scene, item, self.clock, show)
        else:
            shown = comparison.score_frame(scene, item, self.clock, show)
            # An audience cannot read answers that change with each of one picture's noise draws.
            is_paced = feed.is_collection or (self._cues.audience and not item.taken)
            if show or not is_paced:
                comparison.shown = shown
                self._held = item if shown.verdicts else self._held
        if show:
            self._picture_due = self.clock + self.tempo.picture
        self.pace.add(len(item) if isinstance(item, Dataset) else 1)

    def _work_on_references(self, scene: Scene, comparison: Comparison) -> None:
        # A camera's frames come first: it gets a piece of this work only now and then.
        if (
            self._real_time
            and comparison.frames % (8 if isinstance(self._feed, CameraFeed) else 1) == 0
            and self.pace.rate
        ):
            # For a large network a piece is one photo, and the curves would take minutes.
            hurried = not (self.model.abilities.quick or isinstance(self._feed, CameraFeed))
            for _ in range(6 if hurried else 1):
                self._references.work(self._request(scene, comparison))

    def _request(self, scene: Scene, comparison: Comparison) -> Request:
        is_plotted = self._cues.audience or comparison.tally.labelled
        return Request(self.model, scene, comparison.methods if is_plotted else [])

    def _snapshot(self, scene: Scene, comparison: Comparison) -> Snapshot:
        references = self._references.known(self._request(scene, comparison))
        return take_snapshot(
            scene, comparison, self._feed_in_use, references, self.pace.rate, self._cues.audience
        )


def _fixed_time(item: Frame | Dataset | None) -> float:
    return TICK / _FRAMES_IN_A_TICK if isinstance(item, Frame) else TICK * bool(item)
