"""What earlier releases stored opens whole, and gives the numbers that it gave then."""

import json
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
from torch import nn

import biasswitch
from engine.storage.loading import load_model
from tests.helpers import run

RELEASE = Path(__file__).parent / "released" / "0.2.0"
NUMBERS = json.loads((RELEASE / "numbers.json").read_text())


@pytest.mark.parametrize("command", NUMBERS["commands"])
def test_a_command_prints_what_the_release_printed(command, monkeypatch):
    monkeypatch.chdir(RELEASE)
    records = run(*command.split(), "--json").json
    for now, then in zip(records, NUMBERS["commands"][command], strict=True):
        for key, value in then.items():
            # Processors round differently, which can turn a few of 10,000 answers.
            assert now[key] == (pytest.approx(value, abs=5e-4) if type(value) is float else value)


def test_the_folders_keep_their_methods_and_labels():
    trained, tuned = (load_model(str(RELEASE / name)) for name in ("train", "tune"))
    assert (trained.default_method, trained.labels) == ("adaptive", ("nought", "one", "twö"))
    assert (tuned.default_method, list(tuned.ranges)) == ("zero+bias", ["gaussian", "fog"])


def test_the_apis_tables_give_the_same_probabilities(digits):
    module = nn.Sequential(nn.Conv2d(1, 4, 5, 2), nn.ReLU(), nn.Flatten(), nn.Linear(576, 3))
    module.load_state_dict(safetensors.torch.load_file(RELEASE / "module.safetensors"))
    probabilities = biasswitch.load(module, RELEASE / "api")(digits.images[:3] | 100)
    np.testing.assert_allclose(probabilities, NUMBERS["api"], atol=1e-4)
