import csv
import shutil

import numpy as np
import pytest
from PIL import Image

from engine.figures.catalogue import FIGURES
from engine.sources.pictures import read_picture
from engine.storage.loading import load_model
from tests.helpers import AWKWARD_NAMES, contents, run, save_transformer


def test_every_figure_is_written_in_four_formats(tmp_path):
    done = run("figures", tmp_path, "--limit", 20)
    assert done.status == 0, done.err
    assert {path.name for path in tmp_path.iterdir()} == {
        f"{name}.{suffix}" for name in FIGURES for suffix in ("png", "svg", "pdf", "csv")
    }
    with Image.open(tmp_path / "fig07.png") as image:
        assert (image.width, round(image.info["dpi"][0])) == (1020, 300)
    with (tmp_path / "fig12.csv").open() as file:
        assert all(
            float(row["low"]) <= float(row["y"]) <= float(row["high"])
            for row in csv.DictReader(file)
        )
    run("figures", tmp_path / "again", "fig07", "--limit", 20)
    assert all(
        (tmp_path / name).read_bytes() == content
        for name, content in contents(tmp_path / "again").items()
    )


def test_figures_refuses_before_it_starts(tmp_path):
    assert run("figures", tmp_path / "out", "fig07", "fig99").refused("no figure 'fig99'")
    assert not (tmp_path / "out").exists()
    (tmp_path / "file").touch()
    assert run("figures", tmp_path / "file/out").refused("Cannot write")


def test_an_own_model_answers_with_the_users_names(own_model, classes, tmp_path):
    texts = [
        row["text"]
        for row in run("predict", classes / AWKWARD_NAMES[2], "--model", own_model, "--json").json
    ]
    assert texts.count(AWKWARD_NAMES[2]) > 30
    assert run("evaluate", "--model", own_model, "--json").json[0]["accuracy"] > 0.7
    assert run("figures", tmp_path, "kinds", "--model", own_model).status == 0
    assert run("figures", tmp_path, "fig14", "--model", own_model).refused("dae-zero")


def test_training_never_replaces_another_model(own_model, classes):
    before = contents(own_model)
    assert run("train", own_model, "--data", classes, "--steps", 31).refused(
        "other data or settings"
    )
    assert contents(own_model) == before


@pytest.mark.parametrize("family", ["ResNet", "ConvNext"])
def test_a_tuned_model_keeps_its_own_preprocessing_and_labels(family, photos, tmp_path):
    import torch
    import transformers

    network = save_transformer(tmp_path / "network", family)
    arguments = (
        "tune",
        tmp_path / "out",
        "--model",
        network,
        "--data",
        photos,
        "--steps",
        2,
        "--noise",
    )
    assert run(*arguments, "fog").status == 0
    tuned, picture = load_model(str(tmp_path / "out")), read_picture(photos / "0/0.png")
    inputs = transformers.AutoImageProcessor.from_pretrained(network)(picture, return_tensors="pt")
    with torch.inference_mode():
        expected = transformers.AutoModelForImageClassification.from_pretrained(network)(
            **inputs
        ).logits.softmax(1)
    np.testing.assert_allclose(
        tuned.sets["zero"].probabilities(tuned.preparation("auto")(picture).inputs),
        expected,
        atol=1e-5,
    )
    assert (tuned.labels, list(tuned.ranges)) == (("cat", "dog", "<b>emu"), ["fog"])


def test_a_photo_model_works_in_every_command(photo_model, photos, tmp_path):
    records = run(
        "evaluate",
        "--model",
        photo_model,
        "--data",
        photos,
        "--noise",
        "gaussian",
        "--levels",
        0.2,
        "--json",
    ).json
    assert [(row["method"], row["n"]) for row in records] == [("zero+bias", 21), ("zero", 21)]
    assert run("predict", photos / "0/0.png", "--model", photo_model, "--json").json[0]["text"] in (
        "cat",
        "dog",
        "<b>emu",
    )
    assert (
        run(
            "figures", tmp_path, "kinds", "--model", photo_model, "--data", photos, "--limit", 3
        ).status
        == 0
    )
    levels = [f"--levels={kind}=0.2" for kind in ("gaussian", "poisson", "salt-pepper")]
    records = run(
        "study", photos, tmp_path, "--model", photo_model, "--workers", 1, "--json", *levels
    ).json
    assert {row["descriptor"] for row in records} == {"lbp", "hog", "cnn", "cnn+bias"}


def test_tune_never_unpickles(photo_model, photos, tmp_path):
    import safetensors.torch
    import torch

    network = shutil.copytree(photo_model.parent / "network", tmp_path / "network")
    torch.save(
        safetensors.torch.load_file(network / "model.safetensors"), network / "pytorch_model.bin"
    )
    (network / "model.safetensors").unlink()
    assert run("tune", tmp_path / "out", "--model", network, "--data", photos).refused(
        "safetensors"
    )
    assert run("tune", tmp_path / "out", "--model", photos, "--data", photos).refused("not a model")
