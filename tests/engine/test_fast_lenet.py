"""The fast forward pass gives what the readable network gives."""

from concurrent.futures import ThreadPoolExecutor
from itertools import repeat

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_info, threadpool_limits

from engine.networks.fast_lenet import CHUNK
from engine.networks.lenet import LeNet
from engine.networks.network import Network, with_offsets
from engine.networks.tensors import as_input
from engine.training.descent import finish
from engine.training.light_descent import descend_lightly

SEEDS = st.integers(0, 2**32 - 1)
TOLERANCE = 1e-4


def any_setting(network, digits, count, seed):
    """Noisy digits, each with biases, a gain and a polarity of its own."""
    rng = np.random.default_rng(seed)
    noise = rng.normal(0, 255 * rng.random(), (count, 28, 28))
    images = np.clip(digits.images[:count] + noise, 0, 255).astype(np.uint8)
    biases = {
        layer: (own + rng.normal(0, rng.random(), (count, len(own)))).astype(np.float32)
        for layer, own in network.biases.items()
    }
    return images, biases, rng.uniform(-3, 3, count).astype(np.float32)


@given(data=st.data(), count=st.sampled_from([0, 1, 7, 30, CHUNK + 1]), seed=SEEDS)
def test_it_agrees_with_the_definition_in_every_setting(model, digits, data, count, seed):
    name = data.draw(st.sampled_from([*model.set_names, None]))
    network = model.sets[name] if name else LeNet.random(seed, classes=2 + seed % 40)
    images, biases, scale = any_setting(network, digits, count, seed)
    biases = {layer: rows for layer, rows in biases.items() if data.draw(st.booleans())}
    setting = images, biases, data.draw(st.sampled_from([scale, None]))
    np.testing.assert_allclose(
        network.probabilities(*setting), Network.probabilities(network, *setting), atol=TOLERANCE
    )


@given(cuts=st.lists(st.integers(1, CHUNK + 9), unique=True, max_size=4), seed=SEEDS)
def test_an_images_answer_does_not_depend_on_its_batch(model, digits, cuts, seed):
    network = model.sets["zero"]
    images, biases, scale = any_setting(network, digits, CHUNK + 10, seed)
    parts = [
        network.probabilities(
            images[rows], {layer: each[rows] for layer, each in biases.items()}, scale[rows]
        )
        for rows in np.split(np.arange(len(images)), sorted(cuts))
    ]
    whole = network.probabilities(images, biases, scale)
    np.testing.assert_allclose(np.concatenate(parts), whole, atol=TOLERANCE / 10)


@given(moves=st.lists(st.sets(st.integers(0, 69), max_size=3), max_size=4), seed=SEEDS)
def test_rescoring_agrees_with_the_definition_after_any_edits(model, digits, moves, seed):
    network, rng = model.sets["zero"], np.random.default_rng(seed)
    images, biases, scale = any_setting(network, digits, CHUNK + 1, seed)
    rescore, both = network.rescorer(images, biases, scale), np.zeros(70, np.float32)
    for neurons in [set(), *moves]:
        both[list(neurons)] = rng.normal(0, 1, len(neurons))
        offsets = {"conv1": both[:20], "conv2": both[20:]}
        expected = Network.probabilities(network, images, with_offsets(biases, offsets), scale)
        np.testing.assert_allclose(rescore(offsets), expected, atol=TOLERANCE)


def test_a_network_that_is_trained_further_answers_with_its_new_weights(digits):
    network, images = LeNet.random(0), digits.images[:4]
    before = network.probabilities(images)
    finish(
        descend_lightly(
            network.parameters(),
            lambda pixels: network(pixels)[:, 0].sum(),
            repeat(as_input(images)),
            5,
            0.001,
        )
    )
    after = network.probabilities(images)
    assert np.abs(after - before).max() > 10 * TOLERANCE
    np.testing.assert_allclose(after, Network.probabilities(network, images), atol=TOLERANCE)


def test_callers_on_several_threads_leave_numpys_threads_as_they_were(model, digits):
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(3) as pool:
        before = threadpool_info()
        list(pool.map(model.sets["zero"].probabilities, [digits.images[:100]] * 6))
        assert threadpool_info() == before
