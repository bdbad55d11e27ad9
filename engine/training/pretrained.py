"""Bias tables and an estimator for a frozen classifier. It needs no labels: the network's own
answers on the clean pictures are the targets."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from engine.common.arrays import Floats, Images, Picture
from engine.common.errors import UserError
from engine.common.progress import Progress
from engine.measuring.estimator import Estimator
from engine.measuring.meter import Meter
from engine.networks.network import Network
from engine.networks.tensors import as_input
from engine.noise.injector import Noise, check_noise, corrupt, noise_kind, seeded
from engine.noise.kinds import smooth_field
from engine.sources.mnist import Dataset
from engine.sources.pictures import resized
from engine.switching.model import Model
from engine.switching.tables import BiasTable
from engine.training.descent import descend
from engine.training.estimators import train_estimator
from engine.training.recipe import Recipe

# Gaussian and salt-pepper end at ImageNet-C's worst levels.
PHOTO_LEVELS = {
    "gaussian": (0.08, 0.18, 0.28, 0.38),
    "salt-pepper": (0.03, 0.09, 0.17, 0.27),
    "fog": (0.3, 0.55, 0.75, 0.9),
    "rain": (0.05, 0.12, 0.25, 0.4),
    "snow": (0.03, 0.08, 0.17, 0.3),
}
MIN_PICTURES = 8
MAX_VIEWS = 2000
VIEWS_EACH = 4


@dataclass(frozen=True)
class Tuning:
    steps: int = 200  # for each row, on average; rows in heavier noise get more
    batch: int = 16
    rate: float = 0.006
    # Softened answers also say which wrong classes are near, which few pictures need badly.
    temperature: float = 2.0
    seed: int = 0


def levels_for(kinds: Sequence[str]) -> dict[str, tuple[float, ...]]:
    if not kinds:
        raise UserError("Name at least one noise kind to tune for.")
    check_noise([Noise(kind, 0) for kind in kinds], on_frame=True)
    quarters = {kind: tuple(noise_kind(kind).top * n / 4 for n in range(1, 5)) for kind in kinds}
    return {kind: PHOTO_LEVELS.get(kind, quarters[kind]) for kind in kinds}


def views_of(model: Model, pictures: Iterator[Picture], count: int, seed: int) -> Images:
    """Each of about `count` pictures whole, and in random crops while there is room."""
    rng, each = seeded(seed, "views"), int(np.clip(MAX_VIEWS // max(count, 1), 1, VIEWS_EACH))
    prepare = model.preparation("auto")
    views = [
        prepare(_cropped(picture, rng) if view else picture).inputs[0]
        for picture in pictures
        for view in range(each)
    ]
    if len(views) < each * MIN_PICTURES:
        raise UserError(
            f"Tuning needs {MIN_PICTURES} or more pictures; {len(views) // each} were read."
        )
    return np.stack(views)


def tune_rows(
    network: Network,
    views: Images,
    kind: str,
    levels: Sequence[float],
    tuning: Tuning,
    progress: Progress,
) -> BiasTable:
    """Each row starts from the one before."""
    shares = 2 * np.arange(1, len(levels) + 1) / (len(levels) + 1)
    row_steps = [max(2, round(tuning.steps * share)) for share in shares]
    progress.begin(f"Tuning {kind}", sum(row_steps))
    rng = seeded(tuning.seed, kind)
    rows: list[Mapping[str, Floats]] = [network.biases]
    for level, steps in zip(levels, row_steps):
        biases = {
            name: torch.tensor(bias, device=network.device) for name, bias in rows[-1].items()
        }

        def loss(clean: Images, level: float = level, biases: dict[str, Tensor] = biases) -> Tensor:
            with torch.no_grad():
                targets = (network(as_input(clean, network.device)) / tuning.temperature).softmax(1)
            logits = network(as_input(corrupt(clean, kind, level, rng), network.device), biases)
            return functional.cross_entropy(logits / tuning.temperature, targets)

        batches = (_fresh_views(views, tuning.batch, rng) for _ in range(steps))
        for _ in descend(biases.values(), loss, batches, steps, tuning.rate):
            progress.advance()
        rows.append({name: bias.numpy(force=True) for name, bias in biases.items()})
    columns = {name: np.stack([row[name] for row in rows]) for name in network.biases}
    return BiasTable(np.array([0, *levels]), columns, np.ones(len(rows), np.float32))


def estimator_for(views: Images, tops: Mapping[str, float], seed: int) -> Estimator:
    rng = seeded(seed, "other scenes")
    scenes = views.copy()
    for row in np.flatnonzero(rng.random(len(scenes)) < 0.6):
        scenes[row] = _another_scene(scenes[row], rng)
    unlabelled = Dataset(scenes, np.zeros(len(scenes), np.int64))
    recipe = replace(Recipe(), steps=1500, seed=seed, weight_decay=1.0)
    estimator = train_estimator(unlabelled, tops, recipe, 10 * max(len(views), 100))

    # Clean photos have some grain and haze of their own, which the network is used to.
    clean = Meter(estimator, None, window=1).measure(scenes)
    levels = (clean.level[clean.kind == kind] for kind in range(len(tops)))
    usual = [np.percentile(found, 95) if len(found) else 0 for found in levels]
    floors = np.minimum(usual, 0.1 * np.array(estimator.tops))
    return replace(estimator, floors=tuple(floors.round(4).tolist()))


def _another_scene(view: Picture, rng: Generator) -> Picture:
    """Glare, blank walls and soft focus are no noise, though few photos in a folder show them."""
    height, width = view.shape[:2]
    if rng.random() < 0.5:
        zoom = rng.uniform(0.3, 0.9)
        view = resized(resized(view, zoom * width, zoom * height), width, height)
    view = (view * np.exp(rng.uniform(-0.7, 0.9))).clip(0, 255).astype(np.uint8)
    if rng.random() < 0.5:
        blank = smooth_field((1, height, width), 4, rng)[0, ..., 0] < rng.uniform(0.3, 0.6)
        view[blank] = rng.choice([255, 0, int(rng.integers(256))], p=[0.5, 0.15, 0.35])
    return view


def _fresh_views(views: Images, count: int, rng: Generator) -> Images:
    """Never the same twice, or the biases would learn a small folder of photos by heart."""
    height, width = views.shape[1:3]
    fresh = np.stack(
        [
            resized(_cropped(views[row], rng, 0.7), width, height)
            for row in rng.integers(len(views), size=count)
        ]
    )
    for view, other in zip(fresh, views[rng.integers(len(views), size=count)]):
        if rng.random() < 0.5:
            part = smooth_field((1, height, width), 3, rng)[0, ..., 0] < rng.uniform(0.3, 0.5)
            view[part] = other[part]
        if view.ndim == 3 and rng.random() < 0.3:
            view[:] = view[..., rng.permutation(3)]
    return fresh


def _cropped(picture: Picture, rng: Generator, least: float = 0.55) -> Picture:
    size = np.array(picture.shape[:2])
    height, width = np.ceil(size * rng.uniform(least, 1, 2)).astype(int)
    top, left = rng.integers(size - (height, width) + 1)
    crop = picture[top : top + height, left : left + width]
    return np.ascontiguousarray(crop[:, :: rng.choice([1, -1])])
