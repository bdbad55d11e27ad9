"""The engine, with no window."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import count

import numpy as np
import torch
from torch import Tensor

from cli.benchmarks import baselines
from cli.benchmarks.baselines import Forward, best_batch, in_batches, pixels_of, with_setting
from cli.benchmarks.rows import Row, race, require_same
from engine.measuring.readings import Readings
from engine.networks.network import with_offsets
from engine.noise.injector import Injector, Noise
from engine.pipeline import Pipeline
from engine.scoring.evaluation import evaluate
from engine.sources.mnist import bundled_test, bundled_validation
from engine.storage.loading import load_model
from engine.switching.methods import method_named, switched
from engine.switching.settings import apply, choose
from engine.thresholds.samples import SAMPLE_SIZE

_PLAIN, _ONNX = "channels-last PyTorch", "ONNX Runtime"
_MIDDLE = Noise("gaussian", 0.5)


def forward_pass(seed: int) -> Iterator[Row]:
    """LeNet alone. The baseline's pixels are floats already, while ours are still bytes."""
    network = load_model().sets["zero"]
    images = Injector(seed)(bundled_test().images[:4000], [_MIDDLE])
    forward, pixels = baselines.onnx_runtime(network.tensors), pixels_of(images)
    require_same("forward", network.probabilities(images), forward(pixels))
    ours, theirs = race(
        partial(network.probabilities, images),
        partial(in_batches, forward, pixels, best_batch(forward, pixels)),
        rounds=9,
    )
    yield Row("forward", "images/s", len(images) / ours, len(images) / theirs, _ONNX)


def _evaluation(
    name: str,
    methods: list[str],
    levels: list[float],
    images: int,
    build: Callable[[Mapping[str, Tensor]], Forward],
    rival: str,
    seed: int,
) -> Iterator[Row]:
    """The baseline is handed each level's finished network, while ours must measure and switch."""
    model, data = load_model(), bundled_test()[:images]
    noises, chosen = (
        [Noise("gaussian", level) for level in levels],
        list(map(method_named, methods)),
    )
    networks: list[list[Forward]] = []
    for noise in noises:
        sample = Injector(seed)(data.images[:100], [noise])
        settings = [choose(model, method, Readings.told(noise, len(sample))) for method in chosen]
        networks.append([build(with_setting(model, each)) for each in settings])
        require_same(
            name,
            [apply(model, each, sample) for each in settings],
            [forward(pixels_of(sample)) for forward in networks[-1]],
        )
    size = best_batch(networks[0][0], pixels_of(data.images))

    def theirs() -> None:
        for noise, forwards in zip(noises, networks):
            pixels = pixels_of(Injector(seed)(data.images, [noise]))
            for forward in forwards:
                (in_batches(forward, pixels, size).argmax(1) == data.labels).mean()

    seconds = race(
        partial(evaluate, model, data, chosen, [(noise,) for noise in noises], seed),
        theirs,
        rounds=3,
    )
    passes = len(data) * len(noises) * len(chosen)
    yield Row(name, "images/s", passes / seconds[0], passes / seconds[1], rival)


_SWEEP = ["adaptive", "mixed"], [level / 10 for level in range(11)], 1500
one_level = partial(
    _evaluation, "evaluate", ["switch", "mixed"], [0.5], 6000, baselines.plain_pytorch, _PLAIN
)
sweep = partial(_evaluation, "sweep", *_SWEEP, baselines.plain_pytorch, _PLAIN)
sweep_ort = partial(_evaluation, "sweep-ort", *_SWEEP, baselines.onnx_runtime, _ONNX)


def threshold_edit(seed: int) -> Iterator[Row]:
    """Scoring the Thresholds tab's sample again after one edit, beside a whole pass."""
    model = load_model()
    images = Injector(seed)(bundled_validation().images[:SAMPLE_SIZE], [_MIDDLE])
    settings = choose(model, switched("zero"), Readings.told(_MIDDLE, len(images)))
    rescore, turns = model.sets["zero"].rescorer(images, settings.biases, settings.scale), count(1)
    rescore({})

    def moved() -> dict[str, np.ndarray]:
        return {
            "conv1": np.float32(0.02 * next(turns))
            * (np.arange(model.layer_widths["conv1"]) == seed % 20)
        }

    offsets, pixels = moved(), pixels_of(images)
    forward = baselines.onnx_runtime(
        with_setting(model, settings._replace(biases=with_offsets(settings.biases, offsets)))
    )
    require_same("threshold-edit", rescore(offsets), forward(pixels))
    size = best_batch(forward, pixels)
    ours, theirs = race(
        lambda: rescore(moved()), lambda: in_batches(forward, pixels, size), rounds=25
    )
    yield Row("threshold-edit", "ms", 1000 * ours, 1000 * theirs, _ONNX)


@torch.inference_mode()
def measuring(seed: int) -> Iterator[Row]:
    """Measuring and switching, beside the forward pass."""
    model, method = load_model(), method_named("adaptive")
    images, pipeline = Injector(seed)(bundled_test().images[:2000], [_MIDDLE]), Pipeline(model)

    def measure_and_switch() -> object:
        return choose(model, method, pipeline.read(images, [])[1])

    seconds = race(measure_and_switch, lambda: model.sets["zero"].probabilities(images), rounds=9)
    yield Row(
        "measure",
        "ms",
        1000 * seconds[0],
        1000 * seconds[1],
        "our forward pass on the same 2,000 images",
    )
