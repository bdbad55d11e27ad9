"""Learning a noise from a recording: what is taken from it, and what is left behind."""

import cv2
import numpy as np
import pytest
from skimage import data

from engine.common.errors import UserError
from engine.common.progress import SILENT
from engine.noise.injector import Injector, Noise
from engine.noise.recorded import recorded_kind
from engine.rescue.extraction import extract
from engine.rescue.footage import Footage

SCENE = cv2.resize(data.astronaut(), (96, 96), interpolation=cv2.INTER_AREA) * 0.6 + 50


def filmed(scenes, deviation=0.05, seed=0):
    scenes = np.asarray(scenes, float)
    noisy = scenes + 255 * deviation * np.random.default_rng(seed).normal(size=scenes.shape)
    return np.rint(noisy).clip(0, 255).astype(np.uint8)


def shifted(across, down):
    move = np.array([[1, 0, across], [0, 1, down]], float)
    return cv2.warpAffine(SCENE, move, (96, 96), None, cv2.INTER_CUBIC, cv2.BORDER_REFLECT)


def on_grey(recording, shade=128, level=1):
    """What a recording adds to flat pictures, in 8-bit steps."""
    kinds = {"own": recorded_kind("own", recording, 2)}
    flat = np.full((8, 96, 96, 3), shade, np.uint8)
    return Injector(0, kinds)(flat, [Noise("own", level)]) - flat.astype(float)


def test_a_still_scene_gives_its_noise_and_nothing_of_itself():
    found = extract(Footage(filmed([SCENE] * 30)), 0, SILENT)
    assert on_grey(found.tuning).std() / 255 == pytest.approx(0.05, rel=0.1)
    assert on_grey(found.tuning, level=2).std() / 255 == pytest.approx(0.1, rel=0.1)
    assert (len(found.tuning.residuals), len(found.aside.residuals)) == (24, 6)
    spectrum = np.fft.rfft2(SCENE.mean(2) - SCENE.mean()).conj()
    for frame in found.tuning.residuals.mean(3)[:5]:  # at no shift is a frame like the scene
        likeness = np.fft.irfft2(np.fft.rfft2(frame) * spectrum) / frame.size
        assert np.abs(likeness).max() / frame.std() / SCENE.mean(2).std() < 0.06


def test_shakes_and_a_passing_object_are_not_taken_for_noise():
    scenes = [shifted(*by) for by in np.random.default_rng(0).uniform(-3, 3, (20, 2))]
    for step, scene in enumerate(scenes):
        scene[30:55, 4 * step : 4 * step + 18] = 255
    found = extract(Footage(filmed(scenes, 0.02)), 0, SILENT)
    assert on_grey(found.tuning).std() / 255 == pytest.approx(0.02, rel=0.25)
    assert any("was left out" in note for note in found.notes)


@pytest.mark.parametrize("step", [3, 17])
def test_a_pan_is_refused(step):
    scenes = [np.roll(SCENE, step * number, 1) for number in range(20)]
    with pytest.raises(UserError, match="Too much moved"):
        extract(Footage(filmed(scenes, 0.02)), 0, SILENT)


def test_grain_that_grows_with_the_light_and_flickering_bands_are_kept():
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(20, 96, 96, 3)) * SCENE / 10 + rng.normal(0, 6, (20, 96, 1, 1))
    found = extract(Footage(filmed(SCENE + noise, 0)), 0, SILENT)
    dark, light = on_grey(found.tuning, 60), on_grey(found.tuning, 190)
    assert light.std() > 1.8 * dark.std()
    assert on_grey(found.tuning).mean(2).std() > 4
    assert not any("left out" in note for note in found.notes)


def test_a_fixed_pattern_needs_pairs_or_a_covered_lens():
    stripes = np.random.default_rng(0).normal(0, 10, (1, 96, 1))
    with pytest.raises(UserError, match="pairs, or a clip with the lens covered"):
        extract(Footage(filmed([SCENE + stripes] * 10, 0)), 0, SILENT)
    covered = Footage(filmed([np.full_like(SCENE, 30) + stripes] * 10, 0.004))
    scenes = [np.rot90(SCENE, turn) for turn in range(4)]
    pairs = Footage(filmed(np.add(scenes, stripes), 0.004), filmed(scenes, 0))
    for footage in (covered, pairs):
        columns = on_grey(extract(footage, 0, SILENT).tuning).mean(1)
        assert columns.std() == pytest.approx(stripes.std(), rel=0.2)


def test_the_blur_and_tint_of_pairs_are_learned_as_such_and_not_as_the_scene():
    scenes = [np.rot90(SCENE, turn).copy() for turn in range(4)]
    seen = [cv2.GaussianBlur(scene, (0, 0), 1.4) * (0.7, 1, 1) for scene in scenes]
    found = extract(Footage(filmed(seen, 0.02), filmed(scenes, 0)), 0, SILENT).tuning
    assert found.blur == pytest.approx(1.4, abs=0.01)
    assert on_grey(found).mean((0, 1, 2)) == pytest.approx([-0.3 * 128, 0, 0], abs=3)
    assert found.deviation == pytest.approx(0.02, rel=0.15)


def test_rolling_bands_are_not_taken_for_a_shake():
    phases = np.random.default_rng(0).uniform(0, 7, (20, 1, 1, 1))
    bands = 40 * np.sin(np.arange(96)[:, None, None] / 1.3 + phases)
    found = extract(Footage(filmed(0.3 * SCENE + 90 + bands, 0.02)), 0, SILENT)
    assert on_grey(found.tuning).mean(2).std() == pytest.approx(bands.std(), rel=0.15)
