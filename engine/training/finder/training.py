"""Trains the finder's four networks."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from engine.common.arrays import Picture
from engine.noise.injector import seeded
from engine.preparation.digits.finder import Finder
from engine.sources.mnist import Dataset
from engine.training.descent import descend, finish, half_precision
from engine.training.finder.glyphs import make_glyphs
from engine.training.finder.sizing_up import gate_batches, gate_loss, gauge_batches, gauge_loss
from engine.training.finder.spotting import Shot, shots, spotting_loss
from engine.training.finder.tracing import Example, examples, tracing_loss
from engine.training.recipe import Recipe

_PEAK_RATE = 6e-3
_WEIGHT_DECAY = 0.05
_CLOSE_UPS_A_STEP = 56


def train_finder(data: Dataset, clutter: Sequence[Picture], recipe: Recipe) -> Finder:
    """A finder for writing like that of `data`. `clutter` is grey photos with no handwriting."""
    seed, scenes = recipe.seed, max(recipe.share(0.5), 50)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        finder = Finder().to(memory_format=torch.channels_last)
    glyphs = make_glyphs(data, recipe.share(2.5), seeded(seed, "glyphs"))

    rng = seeded(seed, "scenes")
    loss = partial(_finding_loss, finder, deque(maxlen=4000), rng)
    both = nn.ModuleList([finder.spotter, finder.tracer])
    _fit(both, loss, shots(glyphs, clutter, rng), recipe.steps)

    thumbnails = gate_batches(data, glyphs, clutter, scenes, seeded(seed, "gate"))
    _fit(finder.gate, partial(gate_loss, finder.gate), thumbnails, recipe.share(0.3))

    statistics = gauge_batches(glyphs, clutter, scenes, seeded(seed, "gauge"))
    _fit(finder.gauge, partial(gauge_loss, finder.gauge), statistics, recipe.share(0.75))
    return finder


def _finding_loss(
    finder: Finder, recent: deque[Example], rng: Generator, batch: list[Shot]
) -> Tensor:
    """The spotter's loss on the shots, and the tracer's on what the spotter lately proposed."""
    with half_precision(torch.device("cpu")):
        answers = finder.spotter(
            torch.from_numpy(np.stack([shot.planes for shot in batch]))
        ).float()
    for shot, answer in zip(batch, answers.detach().numpy()):
        recent.extend(examples(shot, answer, rng))
    loss = spotting_loss(answers, batch)
    if not recent:
        return loss
    close_ups = [recent[row] for row in rng.integers(len(recent), size=_CLOSE_UPS_A_STEP)]
    return loss + tracing_loss(finder.tracer, close_ups)


def _fit[Batch](
    network: nn.Module, loss: Callable[[Batch], Tensor], batches: Iterator[Batch], steps: int
) -> None:
    finish(descend(network.parameters(), loss, batches, steps, _PEAK_RATE, _WEIGHT_DECAY))
