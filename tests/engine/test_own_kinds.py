"""Noise kinds that belong to one model."""

import shutil

import numpy as np
import pytest

from engine.common.errors import UserError
from engine.noise.injector import Injector, Noise
from engine.noise.recorded import recorded_kind
from engine.storage.loading import load_model
from engine.storage.part_coding import encode_kind
from engine.storage.parts import part_path, write_part
from tests.helpers import run


def test_a_recording_travels_with_its_model_and_no_other(own_model, model, tmp_path):
    folder = shutil.copytree(own_model, tmp_path / "model")
    stripes = np.tile([0.25, -0.25], (1, 4, 2))[..., None]
    write_part(
        part_path(folder, "kinds/stripes"), encode_kind(recorded_kind("stripes", stripes, 2))
    )
    noisy = Injector(0, load_model(str(folder)).kinds)(
        np.full((1, 9, 9), 100, np.uint8), [Noise("stripes", 1)]
    )
    assert set(noisy[0, 0, :2]) == {36, 164}
    done = run("evaluate", "--model", folder, "--noise", "stripes", "--levels", "0,2", "--json")
    assert [row["level"] for row in done.json[:2]] == [0, 2]
    assert "no table for stripes" in done.err
    with pytest.raises(UserError, match="no noise kind 'stripes'"):
        model.check_noise([Noise("stripes", 1)])
