import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import repeat

import numpy as np
import pytest
import torch

from engine.common.errors import UserError
from engine.measuring.meter import Meter
from engine.networks.lenet import LeNet
from engine.networks.tensors import as_input
from engine.noise.injector import Noise, corrupt, seeded
from engine.noise.recorded import Recording, recorded_kind
from engine.sources import mnist
from engine.switching.methods import Method, switched
from engine.switching.model import Model
from engine.switching.tables import Depth, SetTables, TableKey
from engine.training.descent import descend, finish
from engine.training.estimators import train_estimator
from engine.training.gradient_pass import training_logits
from engine.training.light_descent import descend_lightly
from engine.training.recipe import Recipe, Span
from engine.training.sets import train_set
from engine.training.switch_points import accuracies
from engine.training.tuning import tune_table


@pytest.mark.parametrize("steps", [1, 2, 10, 57])
def test_the_windows_optimiser_takes_the_same_steps_as_torchs(steps):
    def loss(tensor):
        return (tensor.sin() * torch.arange(5)).sum()

    ours, theirs = torch.ones(5), torch.ones(5)
    finish(descend_lightly([ours], loss, repeat(ours), steps, 0.1, 0.2))
    finish(descend([theirs], loss, repeat(theirs), steps, 0.1, 0.2))
    assert not ours.equal(torch.ones(5))
    torch.testing.assert_close(ours, theirs)


def test_a_set_learns_and_its_table_helps_with_all_else_frozen(digits):
    network = train_set(digits[:1500], [Span("gaussian", 0, 0)], Recipe(steps=60), "cpu")
    before = {name: tensor.clone() for name, tensor in network.tensors.items()}
    table = tune_table(
        network, digits[:1500], Noise("glare", 0), [0, 0.6], Depth.ALL_LAYERS, 1, Recipe(steps=800)
    )
    assert all(tensor.equal(before[name]) for name, tensor in network.tensors.items())
    model = Model(
        tuple("0123456789"), {"set": network}, {"set": SetTables({TableKey("glare"): table})}
    )
    plain, tuned = (
        accuracies(model, method, digits[1500:], [Noise("glare", 0), Noise("glare", 0.6)])
        for method in (Method("set"), switched("set"))
    )
    assert plain[0] > 0.85
    assert tuned[1] > plain[1] + 0.2


def test_the_download_is_checked_and_a_failure_says_what_to_put_where(tmp_path, monkeypatch):
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            monkeypatch.setenv("no_proxy", "127.0.0.1")
            monkeypatch.setattr(mnist, "MIRROR", f"http://127.0.0.1:{server.server_port}/")
            monkeypatch.setattr(
                mnist, "TRAINING_MD5", {"digits.gz": hashlib.md5(b"right").hexdigest()}
            )
            with pytest.raises(UserError, match="Put that file in"):
                mnist.download_training_set()
            (tmp_path / "digits.gz").write_bytes(b"wrong")
            with pytest.raises(UserError, match="checksum"):
                mnist.download_training_set()
            (tmp_path / "digits.gz").write_bytes(b"right")
            assert (mnist.download_training_set() / "digits.gz").read_bytes() == b"right"
        finally:
            server.shutdown()


@pytest.mark.parametrize("each_image", [False, True])
def test_the_training_pass_has_the_networks_own_gradients(model, digits, each_image):
    images = corrupt(digits.images[:9], "fog", 0.3, seeded(0, "test"))
    images[:4] = np.maximum(digits.images[:4], 90)  # flat ground, where the pooling has ties
    network = LeNet.of(model.sets["zero"].tensors)
    rows = {
        name: torch.tensor(own) + torch.arange(9)[:, None] / 9
        for name, own in network.biases.items()
    }
    biases, scale = (rows, torch.linspace(-2, 3, 9)) if each_image else ({}, torch.ones(1))
    tensors = [network.conv1.weight, network.conv2.weight, network.hidden.weight, scale]
    tensors += biases.values() or [network.conv1.bias, network.conv2.bias]
    for tensor in tensors:
        tensor.requires_grad_()
    ours = training_logits(network, images, biases, scale)
    plain = network(as_input(images), biases, scale)
    torch.testing.assert_close(ours, plain, atol=5e-3, rtol=0)
    gradients = (torch.autograd.grad(each.square().sum(), tensors) for each in (ours, plain))
    for found, wanted in zip(*gradients):
        assert (found - wanted).norm() < 0.02 * wanted.norm()


def test_a_models_own_kind_gets_a_table_and_an_estimator(model, digits):
    grain = seeded(0, "test").normal(0, 1, (4, 40, 40, 1)).astype(np.float32)
    spreads, colours = np.full((256, 1), 0.3, np.float32), np.zeros((3, 1), np.float32)
    grain = Recording(grain, spreads, colours, np.zeros((), np.float32))
    kinds, recipe = {"mine": recorded_kind("mine", grain, 2)}, Recipe(steps=64)
    table = tune_table(
        model.sets["zero"],
        digits,
        Noise("mine", 0),
        [0, 2],
        Depth.ALL_LAYERS,
        1,
        recipe,
        kinds=kinds,
    )
    assert table.biases["conv1"][1].std() != table.biases["conv1"][0].std()
    estimator = train_estimator(digits, {"mine": 2}, recipe, 2000, kinds)
    noisy = corrupt(digits.images[:100], "mine", 1, seeded(1, "test"), kinds)
    assert Meter(estimator, None).measure(noisy).level.mean() == pytest.approx(1, abs=0.15)
