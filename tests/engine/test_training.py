import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import repeat

import pytest
import torch

from engine.common.errors import UserError
from engine.noise.injector import Noise
from engine.sources import mnist
from engine.switching.methods import Method, switched
from engine.switching.model import Model
from engine.switching.tables import Depth, SetTables, TableKey
from engine.training.descent import descend, finish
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
