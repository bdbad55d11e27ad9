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
    return biasswitch.tune(module, list(digits.images[:300]), noises=["glare"], steps=100, **GREY)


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


def test_a_kind_with_no_table_is_refused(switched, digits):
    with pytest.raises(biasswitch.UserError, match="no table for fog"):
        switched(digits.images[:2], 0.5, "fog")


def test_one_picture_alone_gets_one_answer(switched, digits):
    grey = digits.images[0]
    for picture in (grey, np.dstack([grey] * 3), grey[..., None]):
        np.testing.assert_array_equal(switched(picture), switched([grey]))


class Foreign(nn.Module):
    """A small classifier, written in one of the ways that people write them."""

    def __init__(self, ending=lambda logits: logits, classes=4, grouped=False):
        super().__init__()
        torch.manual_seed(0)
        self.features = nn.Sequential(
            nn.Conv2d(3, 4, 3, 2, bias=not grouped),
            nn.GroupNorm(2, 4) if grouped else nn.Identity(),
            nn.AdaptiveAvgPool2d(2),
        )
        self.head, self.ending = nn.Linear(16, classes), ending

    def forward(self, pixels):
        return self.ending(9 * self.head(self.features(pixels).view(len(pixels), -1)))


def binary(chance):
    return torch.stack([1 - chance.flatten(), chance.flatten()], 1)


@pytest.mark.parametrize(
    ("module", "own"),
    [
        (Foreign(grouped=True), lambda out: out.softmax(1)),
        (Foreign(lambda logits: logits.softmax(1)), lambda out: out),
        (Foreign(lambda logits: logits.log_softmax(1)), torch.exp),
        (Foreign(torch.sigmoid), lambda out: out),
        (Foreign(classes=1), lambda out: binary(out.sigmoid())),
        (Foreign(lambda logits: logits.sigmoid().squeeze(), 1), binary),
        (Foreign(lambda logits: (logits, logits.sum())), lambda out: out[0].softmax(1)),
        (
            Foreign(lambda logits: {"logits": logits, "extra": -logits}),
            lambda out: out["logits"].softmax(1),
        ),
    ],
    ids=["group norm", "softmax", "log", "sigmoids", "one logit", "one chance", "tuple", "dict"],
)
def test_a_module_of_any_make_tunes_saves_and_keeps_its_own_probabilities(module, own, tmp_path):
    pictures = np.random.default_rng(0).integers(256, size=(8, 16, 24, 3), dtype=np.uint8)
    options = {"size": (16, 24), "mean": torch.tensor([0.4, 0.5, 0.6]), "std": 0.25}
    with torch.no_grad():
        biasswitch.tune(module, pictures, noises=["fog"], steps=1, **options).save(tmp_path)
        inputs = (torch.from_numpy(pictures) / 255 - options["mean"]) / 0.25
        expected = own(module(inputs.permute(0, 3, 1, 2).contiguous()))
    loaded = biasswitch.load(module, tmp_path)
    np.testing.assert_allclose(loaded(pictures, 0), expected, atol=1e-5)
    assert np.isfinite(loaded(pictures[0], 0.5, "fog")).all()


@pytest.mark.parametrize(
    ("module", "options", "cause"),
    [
        (Foreign(lambda logits: logits.argmax(1)), {}, "not a tensor of class scores"),
        (Foreign(lambda logits: {"a": logits, "b": logits}), {}, "which holds the class scores"),
        (Foreign(torch.Tensor.detach), {}, "no gradient"),
        (Foreign().features, {}, "one row of class scores"),
        (Foreign(), {"std": 0}, "std is above 0"),
        (Foreign(), {"size": (8, 8, 8)}, "size is a side"),
        (Foreign(), {"labels": list("abc")}, "3 labels"),
        (nn.Conv2d(5, 4, 3), {}, "does not run on 16x16"),
    ],
)
def test_what_cannot_work_is_refused_before_the_pictures_are_read(module, options, cause):
    with pytest.raises(biasswitch.UserError, match=cause):
        biasswitch.tune(module, "nowhere", **{"size": 16} | options)
