"""Trains a frozen network's estimator, on the same noise as its tables."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from engine.common.progress import Progress
from engine.measuring.photo_estimator import PhotoEstimator
from engine.networks.noise_reader import NoiseReader
from engine.networks.tensors import as_input
from engine.noise.injector import seeded
from engine.training.descent import descend_at_rates, half_precision
from engine.training.frozen.lessons import Lesson, Lessons
from engine.training.recipe import rounded

_BATCH = 24
_CLEAN_SHARE = 0.2
# Drawing the noise takes longer than learning from it, so each batch is used this many times.
_USES = 3
_KEPT_BATCHES = 30
# Faint noise looks clean, and does little harm. So the doubt goes to "clean": the bar is set where
# only this share of clean views falls under it, within these bounds.
_MISREAD_CLEAN, _CLEAN_VIEWS, _CLEAN_ABOVE = 0.03, 400, (0.1, 0.5)


def train_photo_estimator(
    lessons: Lessons,
    start: PhotoEstimator | None,
    steps: int,
    seed: int,
    device: torch.device,
    progress: Progress,
) -> PhotoEstimator:
    """An estimator of the lessons' kinds. It goes on from what `start` knows, if there is one."""
    kinds = tuple(lessons.tops)
    network = _starting_network(kinds, start, seed).to(device).train()

    def loss(lesson: Lesson) -> Tensor:
        kind, share = (torch.from_numpy(each).to(device) for each in (lesson.kind, lesson.share))
        with half_precision(device):
            scores, shares = network(as_input(lesson.noisy, device))
        error = shares.gather(1, kind[:, None])[:, 0] - share
        # Readings are clamped, so overshooting the top costs nothing.
        counted = (share > 0) & ~((share == 1) & (error > 0))
        wanted = torch.where(share > 0, kind, len(kinds))
        return functional.cross_entropy(scores, wanted) + 3 * (error.abs() * counted).mean()

    progress.begin("Training the estimator", steps)
    batches = _reused(lessons.batches(_BATCH, _CLEAN_SHARE, heavy=False), seed)
    # With no new kind to learn, a short run at a high rate would only lose what `start` knows.
    rate = 5e-3 if start is None else 2e-3 if set(kinds) - set(start.kinds) else 3e-4
    filters = [
        network.get_parameter(f"convolutions.{at}.weight") for at in range(len(network.norms))
    ]
    rest = [each for each in network.parameters() if each not in set(filters)]
    for _ in descend_at_rates([(rest, rate)], loss, batches, steps, 0.02, (filters, 2 * rate)):
        progress.advance()
    finished = NoiseReader.of(rounded(network.cpu().state_dict()))
    estimator = PhotoEstimator(finished, kinds, tuple(lessons.tops.values()))
    rng = seeded(seed, "clean views")
    views = np.stack([lessons.view(rng) for _ in range(min(_CLEAN_VIEWS, 4 * steps))])
    # A front that is tuned for one camera does a clean picture more harm, so it is spared more.
    care = 0.2 if lessons.focus else 1
    least = float(np.quantile(estimator.clean_chances(views), care * _MISREAD_CLEAN))
    lowest, highest = _CLEAN_ABOVE
    return replace(estimator, clean_above=float(np.clip(least, care * lowest, highest)))


def _starting_network(
    kinds: tuple[str, ...], start: PhotoEstimator | None, seed: int
) -> NoiseReader:
    tensors = NoiseReader.random(len(kinds), seed).state_dict()
    for name, known in (start.network.state_dict() if start else {}).items():
        if start and name.startswith(("scores", "shares")):
            for row, kind in enumerate(kinds):
                if like := next(
                    (each for each in (kind, "low-light") if each in start.kinds), None
                ):
                    tensors[name][row] = known[start.kinds.index(like)]
        else:
            tensors[name] = known
    return NoiseReader.of(tensors)


def _reused(batches: Iterator[Lesson], seed: int) -> Iterator[Lesson]:
    """Each new batch, followed by a few recent ones, flipped."""
    rng, recent = np.random.default_rng(seed), deque[Lesson](maxlen=_KEPT_BATCHES)
    for lesson in batches:
        recent.append(lesson._replace(clean=lesson.clean[:0].copy()))
        yield lesson
        for index in rng.integers(len(recent), size=_USES - 1):
            down, across = rng.choice([1, -1], 2)
            yield recent[index]._replace(
                noisy=np.ascontiguousarray(recent[index].noisy[:, ::down, ::across])
            )
