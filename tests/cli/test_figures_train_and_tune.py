import csv

from PIL import Image

from engine.figures.catalogue import FIGURES
from tests.helpers import AWKWARD_NAMES, contents, run


def test_every_figure_is_written_in_every_format(tmp_path):
    done = run("figures", tmp_path, "--limit", 20)
    assert done.status == 0, done.err
    assert {path.name for path in tmp_path.iterdir()} == {
        f"{name}.{suffix}" for name in FIGURES for suffix in ("png", "svg", "pdf", "csv", "tex")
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
