"""Trains the calibrator: which anchor serves a frame that no table covers.

Labels are used here, to see which anchor would have worked. In use there are none.
"""

from dataclasses import replace

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from engine.common.arrays import Floats, Images, Ints
from engine.measuring.calibration import Anchor, Calibrator
from engine.measuring.estimator import Estimator
from engine.measuring.features import describe
from engine.measuring.meter import Meter
from engine.measuring.readings import NO_ANCHOR
from engine.networks.perceptron import Perceptron
from engine.noise.conditions import defocused, random_light, random_noise
from engine.noise.injector import Noise, corrupt, seeded
from engine.sources.mnist import Dataset
from engine.switching.methods import Method
from engine.switching.model import Model
from engine.switching.settings import apply, choose
from engine.training.descent import descend, finish
from engine.training.estimators import WIDTHS, covered_spans, random_rows, some_hardened
from engine.training.recipe import Recipe, draw

ANCHOR_NOISES = [
    Noise("gaussian", 0.1),
    Noise("gaussian", 0.5),
    Noise("gaussian", 0.9),
    Noise("salt-pepper", 0.21),
    Noise("salt-pepper", 0.42),
    Noise("fog", 0.81),
    Noise("rain", 0.3),
    Noise("snow", 0.25),
]
_GROUP = 64


def train_calibrator(model: Model, method: Method, data: Dataset, recipe: Recipe) -> Calibrator:
    """A calibrator for one of the model's methods."""
    rng = seeded(recipe.seed, "calibrator")
    anchors = tuple(
        Anchor(*noise, polarity, *_light_of(corrupt(data.images[:2000], *noise, rng)))
        for noise in ANCHOR_NOISES
        for polarity in (1, -1)
    )
    strange = data[rng.integers(len(data), size=recipe.share(10))]
    groups = np.array_split(strange.images, max(1, len(strange) // _GROUP))
    strange = Dataset(np.concatenate([_distorted(group, rng) for group in groups]), strange.labels)
    familiar = draw(
        some_hardened(data[rng.integers(len(data), size=len(strange))], rng),
        covered_spans(model.ranges),
        rng,
    )
    strange_features, familiar_features = describe(strange.images), describe(familiar.noisy)

    network = Perceptron.random(strange_features.values, [*WIDTHS, 2 + len(anchors)], recipe.seed)
    calibrator = Calibrator(network, anchors)
    risks = torch.from_numpy(_risks(replace(model, calibrator=calibrator), method, strange))

    def loss(rows: Ints) -> Tensor:
        odds = network(strange_features.values[rows])
        false_alarms = functional.softplus(network(familiar_features.values[rows])[:, 0])
        misses = functional.softplus(-odds[:, 0])
        ranking = functional.binary_cross_entropy_with_logits(odds[:, 1:], risks[rows])
        # Mild distortions look like covered noise, and a tie should go to the tables.
        return (3 * false_alarms + misses).mean() + 20 * ranking

    rows = random_rows(len(strange), recipe.seed)
    finish(descend(network.parameters(), loss, rows, recipe.share(1), 4e-3, 0.1))
    return calibrator


def _light_of(images: Images) -> tuple[float, float]:
    """The mean pixel, and the typical standard deviation within one image."""
    pixels = images.reshape(len(images), -1) / 255
    return float(pixels.mean()), float(pixels.std(axis=1).mean())


def _distorted(images: Images, rng: Generator) -> Images:
    """Noise in the scene, then the light and the lens, then noise in the camera."""
    relit = rng.random() < 0.75
    if not relit or rng.random() < 0.4:
        images = random_noise(images, rng, first=True)
    if rng.random() < 0.15:
        images = defocused(images, rng.uniform(0.5, 1.5))
    if relit:
        images = random_light(images, rng)
    if not relit or rng.random() < 0.5:
        images = random_noise(images, rng, first=False)
    return images


def _risks(model: Model, method: Method, data: Dataset) -> Floats:
    """For each image, the chance of a wrong answer with no anchor, then with each anchor."""
    assert isinstance(model.estimator, Estimator) and model.calibrator
    readings = Meter(model.estimator, None, window=1).measure(data.images)
    columns = []
    for anchor in range(NO_ANCHOR, len(model.calibrator.anchors)):
        forced = replace(readings, anchor=np.full(len(data), anchor))
        answers = apply(model, choose(model, replace(method, calibrate=True), forced), data.images)
        columns.append(1 - answers[np.arange(len(data)), data.labels])
    return np.stack(columns, 1)
