"""Trains the digit detector on staged handwriting, against photos that show none."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from engine.common.arrays import Floats, Ints, Picture
from engine.networks.tensors import random_tensors
from engine.noise.injector import seeded
from engine.preparation.digits import detector
from engine.preparation.digits.candidates import patch, propose
from engine.preparation.digits.detector import Detector
from engine.sources.mnist import Dataset
from engine.sources.pictures import resized
from engine.training.descent import descend, finish
from engine.training.recipe import Recipe, rounded
from engine.training.staging import Staged, stage

WHOLE = 0.72
WRONG = 0.55
HALF_BATCH = 64
MAX_NEGATIVES = 30


def train_detector(data: Dataset, clutter: Sequence[Picture], recipe: Recipe) -> dict[str, Tensor]:
    rng = seeded(recipe.seed, "detector")
    digits: list[Floats] = []
    others: list[Floats] = []
    for scene in _scenes(data, clutter, recipe.share(0.6) + 20, rng):
        candidates = propose(scene.picture)
        # The paper round a tightly cropped digit has the digit's box, and is no digit.
        overlaps = [
            max(map(found.box.overlap, scene.boxes), default=0)
            * (found.source.look.light_ink == scene.light_ink)
            for found in candidates
        ]
        wrong = [found for found, overlap in zip(candidates, overlaps) if overlap < WRONG]
        right = [found for found, overlap in zip(candidates, overlaps) if overlap > WHOLE]
        digits += (patch(found).astype(np.float16) for found in right)
        others += (patch(found).astype(np.float16) for found in wrong[:MAX_NEGATIVES])
    patches = torch.from_numpy(np.stack(digits + others))
    is_digit = (torch.arange(len(patches)) < len(digits)).float()
    network = Detector(random_tensors(detector.SHAPES, recipe.seed))
    last_loss = np.ones(len(others))

    def rows() -> Iterator[Ints]:
        """Most clutter is easy, so half of it is picked for having been hard last time."""
        while True:
            pool = rng.integers(len(others), size=8 * HALF_BATCH)
            hard = pool[np.argsort(-last_loss[pool])[: HALF_BATCH // 2]]
            negatives = np.concatenate([hard, pool[: HALF_BATCH // 2]]) + len(digits)
            yield np.concatenate([rng.integers(len(digits), size=HALF_BATCH), negatives])

    def loss(chosen: Ints) -> Tensor:
        down, across = rng.integers(-1, 2, 2).tolist()
        odds = network.log_odds(patches[chosen].float().roll((down, across), (2, 3)))
        losses = functional.binary_cross_entropy_with_logits(
            odds, is_digit[chosen], reduction="none"
        )
        last_loss[chosen[HALF_BATCH:] - len(digits)] = losses[HALF_BATCH:].detach().numpy()
        return losses.mean()

    parameters = network.tensors.values()
    finish(
        descend(parameters, loss, rows(), recipe.share(0.75), recipe.peak_rate, recipe.weight_decay)
    )
    return rounded(network.tensors)


def _scenes(
    data: Dataset, clutter: Sequence[Picture], count: int, rng: Generator
) -> Iterator[Staged]:
    for _ in range(count):
        yield stage(data, clutter, rng)
        if rng.random() < 0.45:
            photo = clutter[int(rng.integers(len(clutter)))]
            height, width = (np.array(photo.shape[:2]) * rng.uniform(0.4, 1)).astype(int) + 1
            top, left = (rng.random(2) * (np.array(photo.shape[:2]) - (height, width))).astype(int)
            crop = photo[top : top + height, left : left + width][:, :: rng.choice([1, -1])]
            factor = rng.uniform(150, 640) / max(height, width)
            yield Staged(
                resized(np.ascontiguousarray(crop), width * factor, height * factor), [], []
            )
