import shutil

import numpy as np
import pytest
from PIL import Image

from engine.sources.pictures import grey, read_picture
from engine.storage.loading import load_model
from engine.storage.parts import read_part
from tests.helpers import contents, run, save_transformer


@pytest.mark.parametrize("family", ["ResNet", "ConvNext", "EfficientNet", "ViT", "grey"])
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
    given = Image.fromarray(grey(picture) if family == "grey" else picture)
    inputs = transformers.AutoImageProcessor.from_pretrained(network)(given, return_tensors="pt")
    with torch.inference_mode():
        expected = transformers.AutoModelForImageClassification.from_pretrained(network)(
            **inputs
        ).logits.softmax(1)
    np.testing.assert_allclose(
        tuned.sets["zero"].probabilities(tuned.preparation("auto")(picture).inputs),
        expected,
        atol=1e-5,
    )
    network = tuned.sets["zero"]
    pixels = np.atleast_3d(tuned.preparation("auto")(picture).inputs[0]) / 255
    own = inputs["pixel_values"][0].permute(1, 2, 0)
    np.testing.assert_allclose((pixels - network.mean) / network.std, own, atol=1e-4)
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
    assert [(row["method"], row["n"]) for row in records] == [("adaptive", 21), ("zero", 21)]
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


def test_a_second_run_makes_new_tables_and_keeps_the_kinds_and_methods(
    photo_model, photos, tmp_path
):
    out = shutil.copytree(photo_model, tmp_path / "out")
    arguments = ["tune", out, "--model", photo_model.parent / "network", "--data", photos]
    before = read_part(out / "tables/zero.safetensors").tensors
    done = run(*arguments, "--noise", "fog", "--method", "mixed", "--steps", 2, "--json")
    after, tuned = read_part(out / "tables/zero.safetensors").tensors, load_model(str(out))
    assert any(not after[name].equal(tensor) for name, tensor in before.items())
    assert list(tuned.ranges) == ["gaussian", "fog"]
    assert {"adaptive", "mixed", "zero+bias", "bn-adapt"} <= set(tuned.method_names)
    rows = done.json[0]["agreement"]
    assert [(row["method"], row["n"]) for row in rows] == [("zero", 4)] * 3 + [("adaptive", 4)] * 3
    assert rows[0]["agreement"] == 1


def test_tune_never_replaces_what_was_tuned_on_other_photos(photo_model, photos, tmp_path):
    out = shutil.copytree(photo_model, tmp_path / "out")
    others = shutil.copytree(photos, tmp_path / "others", ignore=shutil.ignore_patterns("0.png"))
    done = run("tune", out, "--model", photo_model.parent / "network", "--data", others)
    assert done.status == 1
    assert "other data" in done.err
    assert contents(out) == contents(photo_model)


def test_a_network_and_its_tables_can_move_together(photos, tmp_path):
    network = save_transformer(tmp_path / "old/network", "ResNet")
    run(
        "tune",
        tmp_path / "old/out",
        "--model",
        network,
        "--data",
        photos,
        "--noise",
        "fog",
        "--steps",
        1,
    )
    (tmp_path / "old").rename(tmp_path / "new")
    assert load_model(str(tmp_path / "new/out")).name == str(tmp_path / "new/network")
