"""Measures the noise of a stream from its recent frames."""

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view

from engine.common.arrays import Floats, Images, Ints
from engine.measuring.calibration import Calibrator
from engine.measuring.estimator import Estimator
from engine.measuring.features import describe
from engine.measuring.readings import NO_ANCHOR, Readings

WINDOW = 8
# An earlier frame whose surround differs by more than this shows another scene, and has no vote.
SAME_SCENE = 0.15


class Meter:
    """Measures one stream. With `window=1`, every image is measured alone."""

    def __init__(
        self, estimator: Estimator, calibrator: Calibrator | None, window: int = WINDOW
    ) -> None:
        self._estimator, self._calibrator, self._window = estimator, calibrator, window
        self._kinds = estimator.kinds
        self._recent: Floats | None = None
        self._held_kind, self._held_level = -1, 0.0

    @torch.inference_mode()
    def measure(self, images: Images) -> Readings:
        """A reading for each of the stream's next images."""
        features = describe(images)
        chances, levels = self._estimator(features.values)
        votes = [features.surround.numpy(), chances, chances * levels]
        if self._calibrator:
            votes.append(self._calibrator(features.values))
        pooled = self._pool(np.concatenate(votes, 1, dtype=np.float32))
        chances, weighted, odds = np.split(pooled, [len(self._kinds), 2 * len(self._kinds)], 1)

        rows, kind = np.arange(len(images)), chances.argmax(1)
        level = (weighted[rows, kind] / chances[rows, kind]).astype(np.float64)
        if self._estimator.floors:
            level[level < np.take(self._estimator.floors, kind)] = 0
        anchor = Calibrator.pick(odds) if self._calibrator else np.full(len(images), NO_ANCHOR)
        return Readings(
            self._kinds,
            kind,
            level,
            self._steady(kind, level) if self._window > 1 else level,
            np.where(np.take(self._estimator.recorded, kind), NO_ANCHOR, anchor),
            features.mean.numpy(),
            features.contrast.numpy(),
        )

    def _pool(self, votes: Floats) -> Floats:
        """Sum each frame's votes with those of the frames before it. Drops the surround."""
        if self._recent is None:
            # A surround that no image has: a fresh stream's missing frames get no vote.
            self._recent = np.full((self._window - 1, votes.shape[1]), -1, np.float32)
        known = np.concatenate([self._recent, votes])
        self._recent = known[len(votes) :].copy()
        windows = sliding_window_view(known, self._window, axis=0)
        near = np.abs(windows[:, :2] - votes[:, :2, None]) < SAME_SCENE
        same_scene = (near[:, 0] & near[:, 1]).astype(np.float32)
        return np.einsum("fvw,fw->fv", windows[:, 2:], same_scene)

    def _steady(self, kinds: Ints, levels: Floats) -> Floats:
        """Follow the level with backlash, which is hysteresis at whatever point a method picks."""
        slack, held_kind, held = self._estimator.slack, self._held_kind, self._held_level
        steady = []
        for kind, level in zip(kinds.tolist(), levels.tolist()):
            if kind != held_kind:
                held_kind, held = kind, level
            elif level - held > slack[kind]:
                held = level - slack[kind]
            elif held - level > slack[kind]:
                held = level + slack[kind]
            steady.append(held)
        self._held_kind, self._held_level = held_kind, held
        return np.array(steady)
