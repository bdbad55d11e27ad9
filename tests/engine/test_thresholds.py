from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.networks.network import Network
from engine.noise.injector import Noise
from engine.scenes.scene import Scene
from engine.switching.methods import method_named, switched
from engine.switching.theory import predicted_shift
from engine.thresholds import panels
from engine.thresholds.edits import with_set
from engine.thresholds.noisy_sample import NoisySample
from tests.helpers import accuracy


@pytest.fixture(scope="module")
def sample(model, digits):
    return NoisySample(
        model,
        Scene(noise=(Noise("gaussian", 0.6),), method=switched("zero")),
        digits[:200],
        digits[1000:],
    )


@given(
    moves=st.lists(
        st.tuples(st.sampled_from(["conv1", "conv2"]), st.integers(0, 19), st.floats(-2, 2)),
        min_size=1,
        max_size=5,
    )
)
def test_rescoring_equals_the_full_pass_after_any_edits(sample, moves):
    work = sample.network, sample.noisy, sample.settings.biases, sample.settings.scale
    rescore, offsets = (
        sample.network.rescorer(*work[1:]),
        {name: np.zeros_like(own) for name, own in sample.network.biases.items()},
    )
    rescore(offsets)
    for layer, neuron, offset in moves:
        offsets[layer][neuron] = offset
        np.testing.assert_allclose(rescore(offsets), Network.rescorer(*work)(offsets), atol=1e-4)


@pytest.mark.parametrize(("name", "level"), [("zero+bias", 0.6), ("adaptive", 0.67)])
def test_the_sample_scores_as_evaluate_does(model, digits, name, level):
    scene = Scene(noise=(Noise("gaussian", level),), method=method_named(name))
    sample = NoisySample(model, scene, digits[:300], digits[1000:])
    edits = with_set((), sample.set_name, {"conv1": np.full(20, 0.3)})
    for each in ((), edits):
        method = replace(scene.method, edits=each)
        assert sample.accuracy(each) == accuracy(model, digits[:300], method, ("gaussian", level))


def test_error_rates_match_a_direct_count(sample):
    found, threshold = panels.hypotheses(sample, "conv1", 4, ()), -sample.table_biases("conv1")[4]
    present = sample.clean_responses("conv1")[:, 4] > -sample.network.biases["conv1"][4]
    fires = sample.responses("conv1", ())[:, 4] > threshold
    assert found.rates(threshold) == pytest.approx(
        (100 * fires[~present].mean(), 100 * fires[present].mean()), abs=1
    )


def test_tuning_repairs_bad_thresholds_and_touches_no_weights(sample):
    before = {name: tensor.clone() for name, tensor in sample.network.tensors.items()}
    spoilt = with_set((), "zero", {"conv1": np.full(20, 0.6)})
    *_, tuned = sample.tune(spoilt)
    assert sample.accuracy(tuned) > sample.accuracy(spoilt) + 15
    assert all(tensor.equal(before[name]) for name, tensor in sample.network.tensors.items())


def test_eq_5_gives_the_bayes_threshold():
    equal, rare = np.array([0.0, 2.0]), np.array([0.0, 0.0, 0.0, 2.0])
    assert predicted_shift(equal, 1, 0, 0.5) == 0
    threshold = 1 + predicted_shift(rare, 1, 0.3, 0.5)
    absent, present = (
        prior * np.exp(-((threshold - mean - 0.3) ** 2) / (2 * 0.5))
        for prior, mean in ((0.75, 0), (0.25, 2))
    )
    assert absent == pytest.approx(present)
