"""Endless batches of clean pictures and their noisy twins. No labels are needed."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from engine.common.arrays import Floats, Images, Ints, Picture
from engine.noise.arrival import arrived
from engine.noise.injector import Noise
from engine.noise.kinds import UNKNOWN, Kinds, smooth_field
from engine.sources.pictures import resized

# Kinds get equal shares of the pictures, but for these, which have more or less to learn.
_WEIGHTS = {"gaussian": 2.5, "low-light": 1.5, "salt-pepper": 1.3, "poisson": 0.6, "glare": 0.5}
# One batch in this many is all of unknown noise. Self-calibration would slow the others down.
_UNKNOWN_EVERY = 5
_MIXTURES = 0.2
# A focus's share of the pictures, for the estimator and for the tables. The rest keep what the
# other kinds have learned.
_FOCUS_SHARES = 0.35, 0.7


class Lesson(NamedTuple):
    """One batch."""

    clean: Images
    noisy: Images
    kind: Ints  # index into `Lessons.tops`
    share: Floats  # of that kind's highest level; 0 for a clean picture


class Lessons:
    """Draws views of some pictures, in noise as it arrives."""

    def __init__(
        self,
        pictures: Sequence[Picture],
        size: tuple[int, int],
        tops: Mapping[str, float],
        kinds: Kinds,
        rng: Generator,
        focus: str | None = None,
    ) -> None:
        """`size` is the network's height and width. `tops` has the highest level of each kind to
        draw, with UNKNOWN last. `focus` is a recorded kind, which gets most of the pictures."""
        self._pictures, self._size, self._kinds, self._rng = pictures, size, kinds, rng
        self.tops, self._named = tops, [kind for kind in tops if kind != UNKNOWN]
        self.focus = focus
        weights = np.array([_WEIGHTS.get(kind, 1) for kind in self._named])
        self._chances = weights / weights.sum()

    def batches(self, count: int, clean: float = 0, heavy: bool = True) -> Iterator[Lesson]:
        """Batches of `count`, of which the share `clean` has no noise. With `heavy`, high levels
        are the most common, and unknown noise comes in batches of its own."""
        rng, unknown = self._rng, len(self._named)
        every = _UNKNOWN_EVERY * (2 if self.focus and heavy else 1)
        for turn in itertools.count():
            kind = rng.choice(unknown, count, p=self._chances if heavy else None)
            apart = turn % every == 1 if heavy else rng.random(count) < 1 / every
            kind = np.where(apart, unknown, kind)
            share = np.minimum(
                1.1 * rng.uniform(0.01 if heavy else 0.08, 1, count) ** (0.55 if heavy else 1), 1
            )
            share = np.where(kind == unknown, 0.3 + 0.7 * share, share)
            if self.focus:
                focused = (kind != unknown) & (rng.random(count) < _FOCUS_SHARES[heavy])
                kind = np.where(focused, self._named.index(self.focus), kind)
                as_recorded = (rng.uniform(0.8, 1.2, count) / self.tops[self.focus]).clip(0, 1)
                share = np.where(focused & (rng.random(count) < 0.5), as_recorded, share)
            share *= rng.random(count) >= clean
            views = [self.view() for _ in range(count)]
            noisy = [self._noisy(*each) for each in zip(views, kind, share.tolist())]
            yield Lesson(np.stack(views), np.stack(noisy), kind, share.astype(np.float32))

    def view(self) -> Picture:
        """A clean input. No two are the same, or a small folder would be learned by heart."""
        rng, (height, width) = self._rng, self._size
        view = self._crop()
        if rng.random() < 0.35:
            part = smooth_field((1, height, width), 3, rng)[0] < rng.uniform(0.3, 0.5)
            view = np.where(part if view.ndim == 3 else part[..., 0], self._crop(), view)
        if view.ndim == 3 and rng.random() < 0.15:
            view = view[..., rng.permutation(3)]
        return np.ascontiguousarray(view)

    def _crop(self) -> Picture:
        rng = self._rng
        picture = self._pictures[int(rng.integers(len(self._pictures)))]
        room, size = np.array(picture.shape[:2]), np.array(self._size)
        sides = np.ceil(size * (room / size).min() * rng.uniform(0.78, 1)).astype(int).clip(1, room)
        top, left = rng.integers(room - sides + 1)
        crop = picture[top : top + sides[0], left : left + sides[1]]
        return resized(crop, size[1], size[0])[:, :: rng.choice([1, -1])]

    def _noisy(self, view: Picture, index: int, share: float) -> Picture:
        rng, kind = self._rng, list(self.tops)[index]
        stack = [Noise(kind, share * self.tops[kind])] * (share > 0)
        if kind != UNKNOWN and self._kinds[kind].data and rng.random() < 0.7:
            return arrived(view, stack, self._kinds, rng, direct=1)  # it was recorded as it arrives
        if stack and kind == UNKNOWN and len(self._named) > 1 and rng.random() < _MIXTURES:
            # Two kinds of like strength fit neither's row.
            pair = rng.choice(self._named, 2, replace=False).tolist()
            stack = [Noise(name, share * rng.uniform(0.5, 0.8) * self.tops[name]) for name in pair]
        elif stack and rng.random() < _MIXTURES:
            other = self._named[rng.integers(len(self._named))]
            weaker = Noise(other, share * rng.uniform(0, 0.3) * self.tops[other])
            stack.insert(int(rng.integers(2)), weaker)
        return arrived(view, stack, self._kinds, rng)


def cropped(lesson: Lesson, side: int, rng: Generator) -> Lesson:
    """The same square of every picture, which is quicker to learn from than the whole."""
    top, left = rng.integers(np.maximum(np.array(lesson.clean.shape[1:3]) - side, 0) + 1)
    square = np.s_[:, top : top + side, left : left + side]
    return lesson._replace(clean=lesson.clean[square], noisy=lesson.noisy[square])
