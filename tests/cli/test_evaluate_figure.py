import csv
import shlex

import numpy as np
import pytest
from PIL import Image

from engine.common.version import program_version
from engine.storage.loading import model_fingerprint
from tests.helpers import run

QUICK = ("evaluate", "--method", "zero,switch", "--noise", "gaussian", "--levels", "0.2,0.7")


@pytest.fixture
def data(tmp_path, digits, monkeypatch):
    """A data set in the user's home folder."""
    home = tmp_path / "ada"
    (home / "my data").mkdir(parents=True)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    np.savez(home / "my data/digits.npz", x=digits.images[:80], y=digits.labels[:80])
    return home / "my data/digits.npz"


def test_a_figure_is_the_mean_over_seeds_and_its_recipe_makes_it_again(data, tmp_path, monkeypatch):
    title = """It's "$HOME" & 50%"""
    figure = ("--figure", tmp_path / "out/v1.2", "--title", title)
    done = run(*QUICK, "--data", data, "--seeds", "0,4", "--json", *figure)
    alone = [run(*QUICK, "--data", data, "--seed", seed, "--json").json for seed in (0, 4)]
    with (tmp_path / "out/v1.2.csv").open() as file:
        rows = list(csv.DictReader(file))
    for row, mean, *each in zip(rows, done.json, *alone, strict=True):
        assert mean["accuracy"] == pytest.approx(np.mean([one["accuracy"] for one in each]))
        assert (row["panel"], row["series"], mean["n"]) == (title, mean["method"], 80)
        numbers = [100 * mean[key] for key in ("low", "accuracy", "high")]
        assert [float(row[key]) for key in ("low", "y", "high")] == pytest.approx(numbers, 1e-5)

    assert not any(b"/ada" in path.read_bytes() for path in (tmp_path / "out").iterdir())
    with Image.open(tmp_path / "out/v1.2.png") as image:
        command, version, fingerprint = image.text["Description"].splitlines()
    assert version.endswith(program_version())
    assert fingerprint.endswith(model_fingerprint(None))
    monkeypatch.chdir(tmp_path)
    assert run(*shlex.split(command)[2:]).status == 0
    again = tmp_path / "it-s-home-50.csv"
    assert again.read_bytes() == (tmp_path / "out/v1.2.csv").read_bytes()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--title T", "needs a figure"),
        ("--seeds 0,x", "not a list of seeds"),
        ("--seeds=-1", "A seed goes from"),
        ("--seeds 0,1 --seed 2", "not both"),
        ("--figure f --name mixed=Ours", "no series 'mixed'"),
        ("--figure f --y-limits 90", "not two limits"),
        ("--figure f --y-limits 90,10", "cannot go from 90"),
        ("--figure .", "needs a name"),
        ("--figure digits --data digits.csv", "would replace the data"),
    ],
)
def test_a_mistake_is_refused_before_the_work(options, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "digits.csv").write_text("".join(f"{label}{',0' * 784}\n" for label in (1, 2)))
    assert run(*QUICK, *options.split()).refused(cause)
    assert len(list(tmp_path.iterdir())) == 1


def test_a_photo_model_has_a_figure_too(photo_model, photos, tmp_path):
    for number, label in enumerate(("cat", "dog")):
        (tmp_path / label).symlink_to(sorted(photos.iterdir())[number])
    options = "--noise", "gaussian", "--levels", 0.1, "--figure", tmp_path / ".out/f"
    done = run("evaluate", "--model", photo_model, "--data", tmp_path, *options)
    assert done.status == 0, done.err
    assert "Untouched model (zero)" in (tmp_path / ".out/f.svg").read_text()


def test_the_version_is_printed():
    done = run("--version")
    assert (done.status, done.out) == (0, f"biasswitch {program_version()}\n")
