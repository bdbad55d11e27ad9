"""Each method's accuracy at every level, on the model's test images. It is shipped for the usual
comparisons, and worked out piece by piece, between live batches, for the rest."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Flags, Ints
from engine.figures.stored import stored_curve
from engine.live.feeds import shuffled
from engine.scenes.sample_photos import prepared_photos
from engine.scenes.scene import Scene
from engine.scoring.scorer import Scorer, Trial
from engine.switching.methods import Method
from engine.switching.model import Model

MAX_IMAGES = 2000
_PIECE_PIXELS = 256 * 28 * 28
_KEPT = 64


class Request(NamedTuple):
    """The curves that a scene needs."""

    model: Model
    scene: Scene
    methods: list[Method]


class Curves(NamedTuple):
    """For each method, which images were right, as (level, image), at the levels that are done."""

    correct: list[Flags]
    # What they were measured on, such as "10,000 test images". Empty while there are none.
    extent: str


def reference_levels(model: Model, kind: str) -> list[float]:
    """The levels at which curves are known. A large network gets fewer, to be done sooner."""
    return model.levels(kind, 11 if model.abilities.quick else 6)


class References:
    """The curves of recent scenes. Used from one thread at a time, but for `upcoming`."""

    def __init__(self) -> None:
        self._curves: dict[object, tuple[list[Flags], Iterator[None]]] = {}
        # A talk's next scene, which is worked on once the present one is done.
        self.upcoming: Request | None = None

    def known(self, request: Request) -> Curves:
        """The curves as far as they are done. Beside one that is worked out here, a shipped one
        is cut to the same sample, so that they stay comparable."""
        model, curves = request.model, [rows for rows, _ in self._entries(request)]
        done = [np.array(rows) for rows in curves]
        if not any(curves):
            return Curves(done, "")
        if model.samples is None:
            return Curves(done, f"{max(rows.shape[-1] for rows in done)} sample photos")
        whole = len(model.samples("test"))
        if whole <= MAX_IMAGES or all(rows.shape[-1] == whole for rows in done):
            return Curves(done, f"{whole:,} test images")
        sample = _sample(whole)
        return Curves(
            [rows[:, sample] if rows.shape[-1] == whole else rows for rows in done],
            f"a random {len(sample):,} of {whole:,} test images",
        )

    def work(self, request: Request) -> bool:
        """Does one small piece. False when there is none left."""
        for each in filter(None, (request, self.upcoming)):
            shortest_first = sorted(self._entries(each), key=lambda entry: len(entry[0]))
            if any(next(pieces, False) is None for _, pieces in shortest_first):
                return True
        return False

    def _entries(self, request: Request) -> Iterator[tuple[list[Flags], Iterator[None]]]:
        model, scene, methods = request
        is_shipped = model.location is None and model.reads_digits
        usual = is_shipped and len(scene.noise) == 1 and not scene.sensor
        for method in methods:
            key = model, method, scene.at_level(0).noise, scene.sensor
            if key not in self._curves:
                if len(self._curves) >= _KEPT:
                    self._curves.clear()
                shipped = stored_curve(method.name, scene.noise[0].kind) if usual else None
                rows = [] if shipped is None else list(shipped)
                self._curves[key] = rows, _compute(model, replace(scene, pasted=b""), method, rows)
            yield self._curves[key]


def _sample(whole: int) -> Ints:
    return shuffled(whole, 0)[:MAX_IMAGES]


def _compute(model: Model, scene: Scene, method: Method, rows: list[Flags]) -> Iterator[None]:
    """Appends the missing levels to `rows`, and yields after each piece of the work."""
    levels = reference_levels(model, scene.noise[0].kind)[len(rows) :]
    data = levels and (model.samples("test") if model.samples else prepared_photos(model))
    if not data:
        return
    data = data[_sample(len(data))] if len(data) > MAX_IMAGES else data
    for level in levels:
        scorer, trial = Scorer(model, data), Trial(scene.at_level(level).noise, scene.sensor)
        yield None
        for _ in scorer.steps([method], [trial], pixels=_PIECE_PIXELS):
            yield None
        rows.append(scorer.correct(method, trial))
