"""Endless batches of clean pictures and their noisy twins. No labels are needed."""

import gc
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple, override

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch.utils.data import DataLoader, Dataset

from engine.common.arrays import Floats, Images, Ints, Picture
from engine.noise.arrival import arrived
from engine.noise.injector import Noise, seeded
from engine.noise.kinds import UNKNOWN, Kinds, smooth_field
from engine.sources.pictures import resized

# Kinds get equal shares of the pictures, but for these, which have more or less to learn.
_WEIGHTS = {"gaussian": 2.5, "low-light": 1.5, "salt-pepper": 1.3, "poisson": 0.6, "glare": 0.5}
# One batch in this many is all of unknown noise. Self-calibration would slow the others down.
_UNKNOWN_EVERY = 5
_MIXTURES = 0.25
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
        seed: int,
        focus: str | None = None,
        workers: int = 0,
    ) -> None:
        """`size` is the network's height and width. `tops` has the highest level of each kind to
        draw, with UNKNOWN last. `focus` is a recorded kind, which gets most of the pictures.
        `workers` are further processes that draw the batches; they change none of them."""
        self._pictures, self._size, self._kinds, self._seed = pictures, size, kinds, seed
        self.tops, self._named = tops, [kind for kind in tops if kind != UNKNOWN]
        self.focus, self._workers = focus, workers
        weights = np.array([_WEIGHTS.get(kind, 1) for kind in self._named])
        self._chances = weights / weights.sum()

    def batches(self, count: int, clean: float = 0, heavy: bool = True) -> Iterator[Lesson]:
        """Batches of `count`, of which the share `clean` has no noise. With `heavy`, high levels
        are the most common, and unknown noise comes in batches of its own."""
        # Taken back afterwards, so that methods with different shares see the same noisy pictures.
        rng = seeded(self._seed, "clean pictures")
        for lesson in self._all_noisy(count, heavy):
            spared = rng.random(count) < clean
            lesson.noisy[spared], lesson.share[spared] = lesson.clean[spared], 0
            yield lesson

    def view(self, rng: Generator) -> Picture:
        """A clean input. No two are the same, or a small folder would be learned by heart."""
        view = self._crop(rng)
        if rng.random() < 0.35:
            part = smooth_field((1, *self._size), 3, rng)[0] < rng.uniform(0.3, 0.5)
            view = np.where(part if view.ndim == 3 else part[..., 0], self._crop(rng), view)
        if view.ndim == 3 and rng.random() < 0.15:
            view = view[..., rng.permutation(3)]
        return np.ascontiguousarray(view)

    def _all_noisy(self, count: int, heavy: bool) -> Iterator[Lesson]:
        drawn = DataLoader(
            _Turns(partial(self._lesson, count, heavy)),
            batch_size=None,
            sampler=itertools.count(),
            num_workers=self._workers,
            # Forked, since any other start would send each worker a copy of all the pictures.
            multiprocessing_context="fork" if self._workers else None,
            worker_init_fn=_start_worker,
            generator=torch.Generator(),  # or it would draw on the host program's
        )
        return (Lesson(*(field.numpy() for field in lesson)) for lesson in drawn)

    def _lesson(self, count: int, heavy: bool, turn: int) -> Lesson:
        rng, unknown = seeded(self._seed, f"lesson {turn} of {count}"), len(self._named)
        every = _UNKNOWN_EVERY * (2 if self.focus and heavy else 1)
        kind = rng.choice(unknown, count, p=self._chances if heavy else None)
        apart = turn % every == 1 if heavy else rng.random(count) < 1 / every
        kind = np.where(apart, unknown, kind)
        share = rng.uniform(0.01, 1, count) ** 0.55 if heavy else rng.uniform(0.08, 1, count)
        share = np.minimum(1.1 * share, 1)
        share = np.where(kind == unknown, 0.3 + 0.7 * share, share)
        if self.focus:
            focused = (kind != unknown) & (rng.random(count) < _FOCUS_SHARES[heavy])
            kind = np.where(focused, self._named.index(self.focus), kind)
            as_recorded = (rng.uniform(0.8, 1.2, count) / self.tops[self.focus]).clip(0, 1)
            share = np.where(focused & (rng.random(count) < 0.5), as_recorded, share)
        views = [self.view(rng) for _ in range(count)]
        noisy = [self._noisy(*each, rng) for each in zip(views, kind.tolist(), share.tolist())]
        return Lesson(np.stack(views), np.stack(noisy), kind, share.astype(np.float32))

    def _crop(self, rng: Generator) -> Picture:
        picture = self._pictures[int(rng.integers(len(self._pictures)))]
        room, size = np.array(picture.shape[:2]), np.array(self._size)
        sides = np.ceil(size * (room / size).min() * rng.uniform(0.78, 1)).astype(int).clip(1, room)
        # Resizing again softens a picture, and a sharp one would then pass for noisy.
        sides = size if (room >= size).all() and rng.random() < 0.5 else sides
        top, left = rng.integers(room - sides + 1)
        crop = picture[top : top + sides[0], left : left + sides[1]]
        return resized(crop, size[1], size[0])[:, :: rng.choice([1, -1])]

    def _noisy(self, view: Picture, index: int, share: float, rng: Generator) -> Picture:
        kind = list(self.tops)[index]
        stack = [Noise(kind, share * self.tops[kind])]
        if kind != UNKNOWN and self._kinds[kind].data and rng.random() < 0.7:
            return arrived(view, stack, self._kinds, rng, direct=1)  # it was recorded as it arrives
        if kind == UNKNOWN and len(self._named) > 1 and rng.random() < _MIXTURES:
            # Two kinds of like strength fit neither's row.
            pair = rng.choice(self._named, 2, replace=False).tolist()
            stack = [Noise(name, share * rng.uniform(0.5, 0.8) * self.tops[name]) for name in pair]
        elif rng.random() < _MIXTURES:
            other = UNKNOWN if rng.random() < 0.3 else self._named[rng.integers(len(self._named))]
            weaker = Noise(other, share * rng.uniform(0, 0.3) * self.tops[other])
            stack.insert(int(rng.integers(2)), weaker)
        return arrived(view, stack, self._kinds, rng)


class _Turns(Dataset[Lesson]):
    def __init__(self, draw: Callable[[int], Lesson]) -> None:
        self._draw = draw

    @override
    def __getitem__(self, turn: int) -> Lesson:
        return self._draw(turn)


def _start_worker(worker: int) -> None:
    gc.freeze()  # a forked process must not free the accelerator's tensors
    cv2.setNumThreads(0)


def cropped(lesson: Lesson, side: int, rng: Generator) -> Lesson:
    """The same square of every picture, which is quicker to learn from than the whole."""
    top, left = rng.integers(np.maximum(np.array(lesson.clean.shape[1:3]) - side, 0) + 1)
    square = np.s_[:, top : top + side, left : left + side]
    return lesson._replace(clean=lesson.clean[square], noisy=lesson.noisy[square])
