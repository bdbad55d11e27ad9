import copy

import numpy as np
import pytest
import torch
from torch import nn

import biasswitch
from cli.benchmarks.baselines import sequential
from engine.noise.injector import Injector, Noise

GREY = {"size": 28, "mean": [0], "std": [1]}


@pytest.fixture(scope="module")
def module(model):
    return sequential(model.sets["zero"].tensors)[:-1]


@pytest.fixture(scope="module")
def switched(module, digits):
    return biasswitch.tune(module, list(digits.images[:300]), noises=["glare"], steps=120, **GREY)


def test_tuning_without_labels_helps_and_leaves_clean_answers_alone(
    module, switched, digits, model
):
    test = digits[1000:1200]
    noisy = Injector(0)(test.images, [Noise("glare", 0.6)])
    plain, told, blind = (
        (switched(noisy, level, "glare").argmax(1) == test.labels).mean()
        for level in (0, 0.6, None)
    )
    assert min(told, blind) > plain + 0.15
    np.testing.assert_allclose(
        switched(test.images, 0), model.sets["zero"].probabilities(test.images), atol=1e-4
    )
    assert module[0].bias.equal(model.sets["zero"].tensors["conv1.bias"])


def test_tables_load_for_their_own_weights_only(module, switched, digits, tmp_path):
    switched.save(tmp_path)
    images = digits.images[:5] | 100
    np.testing.assert_array_equal(biasswitch.load(module, tmp_path)(images), switched(images))
    other = copy.deepcopy(module)
    with torch.no_grad():
        other[0].weight[0] += 0.01
    with pytest.raises(biasswitch.UserError, match="other weights"):
        biasswitch.load(other, tmp_path)


def test_a_module_with_nothing_to_tune_is_refused(digits):
    with pytest.raises(biasswitch.UserError, match="no convolution biases"):
        biasswitch.tune(
            nn.Sequential(nn.Flatten(), nn.Linear(784, 10)), list(digits.images[:20]), **GREY
        )
