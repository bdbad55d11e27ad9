import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.methods import switched
from engine.noise import Noise
from engine.scene import Scene
from engine.thresholds import panels
from engine.thresholds.edits import with_set
from engine.thresholds.lab import Lab
from engine.thresholds.rescoring import full_pass, rescorer
from engine.thresholds.theory import predicted_shift


@pytest.fixture(scope="module")
def lab(model, digits):
    return Lab(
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
def test_rescoring_equals_the_full_pass_after_any_edits(lab, moves):
    work = lab.network, lab.noisy, lab.settings.biases, lab.settings.scale
    rescore, offsets = (
        rescorer(*work),
        {name: np.zeros_like(own) for name, own in lab.network.biases.items()},
    )
    rescore(offsets)
    for layer, neuron, offset in moves:
        offsets[layer][neuron] = offset
        np.testing.assert_allclose(rescore(offsets), full_pass(*work, offsets), atol=1e-4)


def test_error_rates_match_a_direct_count(lab):
    found, threshold = panels.hypotheses(lab, "conv1", 4, ()), -lab.table_biases("conv1")[4]
    present = lab.clean_responses("conv1")[:, 4] > -lab.network.biases["conv1"][4]
    fires = lab.responses("conv1", ())[:, 4] > threshold
    assert found.rates(threshold) == pytest.approx(
        (100 * fires[~present].mean(), 100 * fires[present].mean()), abs=1
    )


def test_tuning_repairs_bad_thresholds_and_touches_no_weights(lab):
    before = {name: tensor.clone() for name, tensor in lab.network.tensors.items()}
    spoilt = with_set((), "zero", {"conv1": np.full(20, 0.6)})
    *_, tuned = lab.tune(spoilt)
    assert lab.accuracy(tuned) > lab.accuracy(spoilt) + 15
    assert all(tensor.equal(before[name]) for name, tensor in lab.network.tensors.items())


def test_eq_5_gives_the_bayes_threshold():
    equal, rare = np.array([0.0, 2.0]), np.array([0.0, 0.0, 0.0, 2.0])
    assert predicted_shift(equal, 1, 0, 0.5) == 0
    threshold = 1 + predicted_shift(rare, 1, 0.3, 0.5)
    absent, present = (
        prior * np.exp(-((threshold - mean - 0.3) ** 2) / (2 * 0.5))
        for prior, mean in ((0.75, 0), (0.25, 2))
    )
    assert absent == pytest.approx(present)
