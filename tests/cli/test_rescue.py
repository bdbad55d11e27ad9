"""From a recording to a tuned model, its verdict and its ONNX file."""

import copy
import json
import shutil

import numpy as np
import onnxruntime
import pytest
import torch

from engine.common.errors import UserError
from engine.common.progress import Progress
from engine.export import onnx_file
from engine.export.standalone import Standalone
from engine.noise.injector import Injector, Noise
from engine.pipeline import Pipeline
from engine.rescue import saving
from engine.rescue.job import Request, rescue
from engine.rescue.verdict import headline
from engine.sources.mnist import Dataset
from engine.storage.loading import load_model
from engine.switching.methods import method_named
from engine.training.frozen.tuning import Tuning
from tests.helpers import accuracy, contents, run, save, sheet, write_video


def banded(pictures, seed=0):
    """A sensor whose columns flicker, which is like none of the built-in kinds."""
    shape = (len(pictures), 1, pictures.shape[2], *[1] * (pictures.ndim - 3))
    noise = np.random.default_rng(seed).normal(0, 70, shape)
    return (pictures + noise).clip(0, 255).astype(np.uint8)


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    scene = sheet("47", paper=(170, 160, 150))[40:168, 50:290]
    return write_video(
        tmp_path_factory.mktemp("clip") / "still.avi", banded(np.stack([scene] * 20))
    )


@pytest.fixture(scope="module")
def rescued(tmp_path_factory, clip):
    out = tmp_path_factory.mktemp("rescued") / "my camera"
    done = run("tune", out, "--recording", clip, "--name", "bands", "--steps", 13, "--json")
    assert done.status == 0, done.err
    return out, done.json[0]


def test_the_digit_model_measures_and_switches_for_a_recorded_noise(rescued, model, digits):
    tuned, noisy = (
        load_model(str(rescued[0])),
        Dataset(banded(digits.images[:600], 1), digits.labels[:600]),
    )
    readings = tuned.meter(stills=True).measure(noisy.images)
    assert (np.take(readings.kind_names, readings.kind) == "bands").mean() > 0.9
    assert np.median(readings.level) == pytest.approx(1, abs=0.2)
    assert accuracy(tuned, noisy, "zero+bias") > accuracy(model, noisy, "zero") + 1
    for noise in [("gaussian", 0), ("gaussian", 0.8), ("fog", 0.7)]:
        before, after = (accuracy(each, digits[:600], "adaptive", noise) for each in (model, tuned))
        assert after == pytest.approx(before, abs=1)
    assert not tuned.lacks_table(method_named("adaptive"), Noise("bands", 1))
    with pytest.raises(UserError, match="no noise kind 'bands'"):
        model.check_noise([Noise("bands", 1)])


def test_the_verdict_names_its_rivals_and_is_one_page(rescued):
    out, record = rescued
    scores = {row["method"]: row["noisy"] for row in record["methods"]}
    assert {"zero", "median", "nlm", "mixed-all", "adaptive"} <= set(scores)
    assert scores["adaptive"]["low"] > scores["zero"]["high"]
    page = (out / "verdict.html").read_text()
    assert f"{scores['adaptive']['score']:.1%}" in page
    assert "src=" not in page
    assert str(out.parent) not in page


@pytest.mark.parametrize(
    ("zero", "median", "ours", "start"),
    [
        (95, 90, 96, "The tuning does not help"),
        (10, 78, 80, "A median filter would do"),
        (10, 90, 70, "A median filter would do"),
        (10, 30, 80, "It helps"),
    ],
)
def test_bad_news_comes_first(zero, median, ours, start):
    scores = {"zero": zero, "median": median, "nlm": 5, "ours": ours}
    right = {key: np.arange(100) < [[score], [96]] for key, score in scores.items()}
    helps, text = headline(right, "accuracy")
    assert text.startswith(start)
    assert helps == (start == "It helps")


@pytest.mark.parametrize("fault", ["cancel", "full disk"])
def test_a_run_that_does_not_end_leaves_the_earlier_model(
    fault, rescued, clip, tmp_path, monkeypatch
):
    out = shutil.copytree(rescued[0], tmp_path / "out")
    write, written = saving.write_part, []

    class Cancelling(Progress):
        def begin(self, task, total):
            if fault == "cancel" and task == "Training the estimator":
                raise KeyboardInterrupt

    def failing(path, part):
        written.append(path)
        if len(written) > 1:
            raise OSError(28, "No space left on device")
        write(path, part)

    monkeypatch.setattr(saving, "write_part", failing)
    monkeypatch.setattr("engine.rescue.job._JUDGED_DIGITS", 20)
    with pytest.raises(KeyboardInterrupt if fault == "cancel" else UserError):
        rescue(Request(None, clip, None, out, "bands", Tuning(steps=2)), Cancelling())
    assert contents(out) == contents(rescued[0])


def test_a_photo_model_learns_from_pairs_and_keeps_its_other_kinds(photo_model, photos, tmp_path):
    for number in range(5):
        scene = sheet(str(number))[50:150, 60:160]
        save(tmp_path / f"pairs/Clean/{number}.png", scene)
        save(tmp_path / f"pairs/noisy/{number}.jpg", banded(scene[None], number)[0])
    arguments = [
        "--recording",
        tmp_path / "pairs",
        "--data",
        photos,
        "--noise",
        "fog",
        "--steps",
        1,
    ]
    done = run("tune", tmp_path / "out", "--model", photo_model, *arguments)
    assert "Real pairs" in done.out, done.err
    tuned = load_model(str(tmp_path / "out"))
    assert list(tuned.ranges) == ["gaussian", "fog", "recorded"]
    assert "zero+bias" in tuned.method_names
    assert run("tune", tmp_path / "out", *arguments).refused("holds another model")


def test_what_cannot_be_a_recording_is_refused_before_any_tuning(
    clip, photos, photo_model, tmp_path
):
    out, picture = tmp_path / "out", save(tmp_path / "one.png", sheet("1"))
    assert run("tune", out, "--recording", picture).refused("8 or more different frames")
    assert run("tune", out, "--recording", tmp_path / "none").refused("no file or folder")
    assert run("tune", out, "--recording", clip, "--name", "../x").refused("name")
    assert run("tune", out, "--recording", clip, "--model", photo_model).refused("--data")
    assert not out.exists()


def exported(path, *arguments):
    done = run("export", path, *arguments)
    assert done.status == 0, done.err
    return onnxruntime.InferenceSession(path.read_bytes())


def assert_same(model, session, images, method=None):
    chosen = method_named(method or model.default_method)
    outcome = Pipeline(model, stills=True).answer([chosen], images)
    inputs = images.reshape(*images.shape[:3], -1)
    module = copy.deepcopy(Standalone(model, chosen))
    for found, level in (session.run(None, {"images": inputs}), module(torch.tensor(inputs))):
        np.testing.assert_allclose(found, outcome.answers[0].probabilities, atol=3e-3)
        np.testing.assert_allclose(level, outcome.measured.level, atol=1e-3)


@pytest.mark.parametrize("method", ["adaptive", "switch"])
def test_an_exported_digit_model_answers_as_the_program_does(method, rescued, digits, tmp_path):
    tuned, clean = load_model(str(rescued[0])), digits.images[-20:]
    session = exported(tmp_path / "a.onnx", "--model", rescued[0], "--method", method)
    noisy = [
        Injector(1, tuned.kinds)(clean, [Noise(kind, 0.9 * top)])
        for kind, top in tuned.ranges.items()
    ]
    assert_same(tuned, session, np.concatenate([*noisy, 200 - clean // 2]), method)
    assert_same(tuned, session, clean[:1], method)
    assert json.loads(session.get_modelmeta().custom_metadata_map["labels"]) == list("0123456789")


def test_an_exported_photo_model_answers_as_the_program_does(photo_model, tmp_path):
    tuned, session = (
        load_model(str(photo_model)),
        exported(tmp_path / "a.onnx", "--model", photo_model),
    )
    clean = np.concatenate([tuned.preparation("auto")(sheet(text)).inputs for text in "1234"])
    noisy = Injector(0)(clean, [Noise("gaussian", 0.3)])
    for images in (clean[:1], noisy, np.concatenate([clean, noisy[:1]])):
        assert_same(tuned, session, images)


def test_a_file_that_answers_differently_is_not_written(tmp_path, monkeypatch):
    class Wrong(Standalone):
        def forward(self, images):
            return super().forward(255 - images)

    monkeypatch.setattr(onnx_file, "Standalone", Wrong)
    (path := tmp_path / "a.onnx").write_bytes(b"earlier")
    assert run("export", path, "--method", "zero").refused("differently")
    assert run("export", path, "--method", "median").refused("cannot be exported")
    assert path.read_bytes() == b"earlier"
