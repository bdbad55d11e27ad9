"""Fronts, self-calibration and batch-norm adaptation, on a small frozen classifier."""

import copy
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from engine.measuring.readings import Readings
from engine.networks.front import MIX, Front
from engine.networks.norm_adaptation import WINDOW, NormAdaptation
from engine.networks.tensors import as_input
from engine.networks.wrapped import WrappedNetwork
from engine.noise.arrival import arrived
from engine.noise.injector import Injector, Noise
from engine.noise.kinds import KINDS, UNKNOWN
from engine.pipeline import Pipeline
from engine.storage.loading import load_model
from engine.switching.methods import method_named
from engine.switching.settings import apply, choose

ADAPTIVE = method_named("adaptive")


@pytest.fixture(scope="module")
def tuned(photo_model):
    return load_model(str(photo_model))


@pytest.fixture(scope="module")
def images():
    return np.random.default_rng(0).integers(256, size=(WINDOW, 32, 32, 3), dtype=np.uint8) // 2


def answers(model, method, images, kind, level):
    return apply(
        model, choose(model, method, Readings.told(Noise(kind, level), len(images))), images
    )


def test_a_clean_picture_skips_the_front(tuned, images, monkeypatch):
    untouched = tuned.sets["zero"].probabilities(images)
    assert not np.allclose(answers(tuned, ADAPTIVE, images, "gaussian", 0.3), untouched)
    monkeypatch.setattr(Front, "forward", pytest.fail)
    np.testing.assert_array_equal(answers(tuned, ADAPTIVE, images, "gaussian", 0), untouched)


def test_the_front_takes_under_a_quarter_of_resnet_18s_operations():
    import transformers

    config = transformers.ResNetConfig(
        depths=[2] * 4, hidden_sizes=[64, 128, 256, 512], layer_type="basic"
    )
    with torch.device("meta"):
        resnet, front, pixels = (
            transformers.ResNetModel(config),
            Front(),
            torch.zeros(1, 3, 224, 224),
        )
        with FlopCounterMode(display=False) as theirs:
            resnet(pixels)
        with FlopCounterMode(display=False) as ours:
            front(pixels, front.biases)
    assert 0 < ours.get_total_flops() < theirs.get_total_flops() / 4


@pytest.mark.parametrize("shape", [(2, 1, 9, 30), (1, 3, 33, 8)])
def test_the_front_takes_any_size_in_grey_or_colour(shape):
    front, pixels = Front.random(0), torch.rand(shape)
    assert front(pixels, front.biases).equal(pixels)
    changed = front(pixels, front.biases | {MIX: torch.ones(4)})
    assert changed.shape == shape
    assert not changed.equal(pixels)


def test_a_row_for_each_picture_equals_each_picture_alone(tuned, images):
    level = np.array([0.1, 0, 0.5, 1])
    readings = replace(Readings.told(Noise(UNKNOWN, 0), 4), level=level, steady=level)
    together = apply(tuned, choose(tuned, ADAPTIVE, readings), images[:4])
    alone = [answers(tuned, ADAPTIVE, images[[at]], UNKNOWN, level[at])[0] for at in range(4)]
    np.testing.assert_allclose(together, alone, atol=1e-5)


class _Block(nn.Module):
    """With `reuses`, it adds a batch norm's input back, as a pre-activation ResNet does."""

    def __init__(self, reuses):
        super().__init__()
        self.reuses, self.first = reuses, nn.Conv2d(3, 4, 3)
        self.norm, self.relu = nn.BatchNorm2d(4), nn.ReLU()
        self.norm.running_mean += 0.3

    def forward(self, pixels):
        maps = self.first(pixels)
        return (self.relu(self.norm(maps)) + (maps if self.reuses else 0)).mean((2, 3))


@pytest.mark.parametrize("reuses", [False, True])
def test_overwriting_used_maps_changes_no_answer(images, reuses):
    torch.manual_seed(0)
    module = _Block(reuses).eval()
    wrapped = WrappedNetwork(module, [0] * 3, [1] * 3, (32, 32))
    assert (type(wrapped.module.norm) is nn.BatchNorm2d) == reuses
    with torch.no_grad():
        wanted = module(as_input(images)).softmax(1)
    np.testing.assert_allclose(wrapped.probabilities(images), wanted, atol=1e-5)


def test_self_calibration_serves_unknown_noise_unless_it_is_off(tuned, images):
    on, off = (
        answers(tuned, replace(ADAPTIVE, calibrate=each), images, UNKNOWN, 1)
        for each in (True, False)
    )
    np.testing.assert_array_equal(off, tuned.sets["zero"].probabilities(images))
    assert not np.allclose(on, off)


def test_earlier_frames_have_no_say_in_adaptive_and_do_in_bn_adapt(tuned, images):
    def last(name, stream):
        return Pipeline(tuned).answer([method_named(name)], stream).answers[0].probabilities[-1]

    held = images[[-1] * WINDOW]
    np.testing.assert_allclose(last("adaptive", held), last("adaptive", images), atol=1e-5)
    assert not np.allclose(last("bn-adapt", held), last("bn-adapt", images), atol=1e-5)


def test_bn_adapt_ignores_how_the_stream_is_cut(tuned, images):
    method, stream = method_named("bn-adapt"), Pipeline(tuned)
    twice = np.concatenate([images, 255 - images])
    parts = [
        stream.answer([method], part).answers[0].probabilities
        for part in np.split(twice, [1, 12, 90])
    ]
    whole = Pipeline(tuned).answer([method], twice).answers[0].probabilities
    np.testing.assert_allclose(np.concatenate(parts), whole, atol=1e-5)


def test_bn_adapt_over_a_full_window_is_torchs_training_mode(images):
    torch.manual_seed(0)
    module = nn.Sequential(
        nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4), nn.ReLU(), nn.Flatten(), nn.Linear(3600, 5)
    )
    for tensor in (module[1].weight.data, module[1].bias.data, module[1].running_mean):
        tensor.normal_()
    adapted = NormAdaptation(WrappedNetwork(module, [0] * 3, [1] * 3, (32, 32))).probabilities(
        images
    )
    expected = copy.deepcopy(module).train()(as_input(images)).softmax(1).detach()
    np.testing.assert_allclose(adapted[-1], expected[-1], atol=1e-4)


@pytest.mark.parametrize("shape", [(8, 8), (28, 40), (30, 17, 3)])
@pytest.mark.parametrize("kind", [UNKNOWN, "low-light", "motion", "snow"])
def test_noise_arrives_in_a_picture_of_any_shape(kind, shape):
    rng = np.random.default_rng(0)
    picture = rng.integers(256, size=shape, dtype=np.uint8)
    noisy = np.array([arrived(picture, [Noise(kind, 0.13)], KINDS, rng) for _ in range(40)])
    assert (noisy.shape[1:], noisy.dtype) == (shape, np.uint8)
    assert (noisy != picture).any()


def test_low_light_grain_has_its_level_and_is_blotchy():
    grain = (
        Injector(0)(np.full((30, 64, 64, 3), 128, np.uint8), [Noise("low-light", 0.1)]) - 128.0
    ) / 255
    assert grain.std() == pytest.approx(0.1, rel=0.15)
    assert np.corrcoef(grain[:, 1:].ravel(), grain[:, :-1].ravel())[0, 1] > 0.4
