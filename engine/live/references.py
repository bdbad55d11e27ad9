"""Each method's accuracy at every level, on the model's test images. It is shipped for the usual
comparisons, and worked out piece by piece, between live batches, for the rest."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.common.arrays import Flags
from engine.figures.stored import stored_curve
from engine.scenes.scene import Scene
from engine.scoring.scorer import Scorer, Trial
from engine.switching.methods import Method
from engine.switching.model import Model

MAX_IMAGES = 2000
_PIECE_PIXELS = 256 * 28 * 28
_KEPT = 64


class References:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._curves: dict[object, tuple[list[Flags], Iterator[None]]] = {}

    def known(self, scene: Scene, methods: list[Method]) -> list[Flags]:
        """For each method (level, image), for as many levels as are done. A shipped curve is cut
        to the images of one that is worked out here, so that they stay comparable."""
        curves = [self._entry(scene, method)[0] for method in methods]
        images = min((len(rows[0]) for rows in curves if rows), default=0)
        return [np.array([row[:images] for row in rows]) for rows in curves]

    def work(self, scene: Scene, methods: list[Method]) -> bool:
        """Does one small piece. False when there is none left."""
        return any(next(self._entry(scene, method)[1], False) is None for method in methods)

    def _entry(self, scene: Scene, method: Method) -> tuple[list[Flags], Iterator[None]]:
        key = method, scene.at_level(0).noise, scene.sensor
        if key not in self._curves:
            if len(self._curves) >= _KEPT:
                self._curves.clear()
            usual = self._model.location is None and len(scene.noise) == 1 and not scene.sensor
            shipped = stored_curve(method.name, scene.noise[0].kind) if usual else None
            rows = [] if shipped is None else list(shipped)
            self._curves[key] = rows, self._compute(replace(scene, pasted=b""), method, rows)
        return self._curves[key]

    def _compute(self, scene: Scene, method: Method, rows: list[Flags]) -> Iterator[None]:
        if self._model.samples is None:
            return
        data = self._model.samples("test")[:MAX_IMAGES]
        for level in self._model.levels(scene.noise[0].kind)[len(rows) :]:
            scorer, trial = (
                Scorer(self._model, data),
                Trial(scene.at_level(level).noise, scene.sensor),
            )
            yield None
            for _ in scorer.steps([method], [trial], pixels=_PIECE_PIXELS):
                yield None
            rows.append(scorer.correct(method, trial))
