"""The photo model, beside the same classifier in plain PyTorch."""

import copy
from collections.abc import Iterator

import numpy as np

from cli.benchmarks.baselines import best_batch, channels_last, in_batches
from cli.benchmarks.rows import Row, race, require_same
from cli.benchmarks.staged import photos
from engine.common.arrays import Floats
from engine.networks.wrapped import WrappedNetwork
from engine.noise.injector import Injector, Noise
from engine.pipeline import Pipeline
from engine.storage.loading import load_model
from engine.storage.tuned_folders import PHOTO_MODEL
from engine.switching.methods import method_named

_PHOTOS = 16


def photo(seed: int) -> Iterator[Row]:
    """Untouched and `adaptive` in heavy noise. Ours must also measure each photo alone, switch
    and run the front, while the baseline only runs the classifier twice."""
    model, methods = load_model(PHOTO_MODEL), [method_named("zero"), method_named("adaptive")]
    network = model.sets["zero"]
    assert isinstance(network, WrappedNetwork)
    images = Injector(seed)(photos(_PHOTOS, *network.size, seed), [Noise("gaussian", 0.38)])
    pixels = np.float32((images / 255 - network.mean) / network.std).transpose(0, 3, 1, 2)
    classifier = channels_last(copy.deepcopy(network.module))

    def forward(pixels: Floats) -> Floats:
        probabilities: Floats = classifier(pixels).logits.softmax(1).numpy()
        return probabilities

    def ours() -> Floats:
        return Pipeline(model, stills=True).answer(methods, images).answers[0].probabilities

    require_same("photo", ours(), forward(pixels))
    size = best_batch(forward, pixels, (1, 2, 4, 8))
    seconds = race(ours, lambda: [in_batches(forward, pixels, size) for _ in methods], rounds=5)
    our_rate, their_rate = (_PHOTOS / each for each in seconds)
    yield Row("photo", "photos/s", our_rate, their_rate, "two passes of channels-last PyTorch")
