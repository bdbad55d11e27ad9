"""Scores the photo model's tables beside the plain model and batch-norm adaptation.

Usage: python scripts/compare_on_photos.py TUNING_FOLDER TEST_FOLDER
"""

import sys
from pathlib import Path

import numpy as np
import torch
import transformers
from torch import nn

from engine.common.arrays import Images, Ints
from engine.common.progress import SILENT
from engine.networks.wrapped import WrappedNetwork
from engine.noise.injector import Injector, Noise
from engine.pipeline import Framing, Pipeline
from engine.scoring.evaluation import as_dataset, open_labelled
from engine.storage.loading import load_model
from engine.switching.methods import method_named

NAME = "microsoft/resnet-18"
ADAPTATION_PHOTOS = 64


@torch.no_grad()
def adapted_answers(network: WrappedNetwork, examples: Images, images: Images) -> Ints:
    """Batch-norm adaptation: every layer takes its statistics from `examples`."""
    module = transformers.AutoModelForImageClassification.from_pretrained(NAME)
    for layer in module.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.momentum = 1.0
    pixels = (examples / 255 - network.mean) / network.std
    module.train()(torch.from_numpy(pixels).float().permute(0, 3, 1, 2))
    return np.asarray(
        WrappedNetwork(module, network.mean, network.std).probabilities(images).argmax(1)
    )


def main(tuning_folder: Path, test_folder: Path) -> None:
    model = load_model(NAME)
    network = model.sets["zero"]
    assert isinstance(network, WrappedNetwork)
    examples = as_dataset(
        model, open_labelled(model, tuning_folder, ADAPTATION_PHOTOS), Framing(), SILENT
    )
    test = as_dataset(model, open_labelled(model, test_folder), Framing(), SILENT)
    methods = [method_named("zero"), method_named("zero+bias")]
    print("noise, plain, zero+bias, batch-norm adaptation")
    for noise in [
        Noise("gaussian", 0),
        Noise("gaussian", 0.18),
        *(Noise(*top) for top in model.ranges.items()),
    ]:
        outcome = Pipeline(model).run(methods, test.images, [noise])
        answers = [each.probabilities.argmax(1) for each in outcome.answers]
        answers.append(
            adapted_answers(network, Injector(1)(examples.images, [noise]), outcome.noisy)
        )
        print(
            noise,
            *(f"{(each == test.labels).mean():.1%}" for each in answers),
            sep=", ",
            flush=True,
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
