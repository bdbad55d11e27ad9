import os
import subprocess
import sys
from dataclasses import replace

import pytest

from engine.common.paths import ASSETS
from engine.noise.injector import Noise
from engine.scenes.files import write_scene
from engine.scenes.scene import Scene
from engine.switching.methods import Edit, switched
from tests.helpers import ROOT, finish, run, save, sheet, spawn, write_video


@pytest.mark.parametrize(
    "command", ["", "evaluate", "predict", "figures", "train", "tune", "study", "bench"]
)
def test_help_has_an_example(command):
    assert f"Example: biasswitch {command}" in run(*command.split(), "--help").out


@pytest.mark.parametrize(
    ("arguments", "unwanted"), [(["--help"], "torch"), (["evaluate", "--limit", "5"], "PySide6")]
)
def test_a_command_loads_only_what_it_needs(arguments, unwanted):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", ROOT / "main.py", *arguments],
        capture_output=True,
        text=True,
        check=True,
    )
    assert "typer" in done.stderr
    assert unwanted not in done.stderr


def test_evaluate_prints_a_record_for_each_method_and_level():
    arguments = (
        "evaluate",
        "--method",
        "zero,switch",
        "--noise",
        "gaussian",
        "--levels",
        "0,0.825",
        "--limit",
        300,
        "--json",
    )
    records = run(*arguments).json
    assert [(row["method"], row["noise"], row["level"], row["n"]) for row in records] == [
        (name, "gaussian", level, 300) for name in ("zero", "switch") for level in (0, 0.825)
    ]
    assert records[1]["accuracy"] < 0.5 < 0.8 < records[3]["accuracy"]
    assert (
        run(*arguments, "--data", ASSETS / "mnist").json
        == records
        != run(*arguments, "--seed", 1).json
    )


def test_a_wrong_sensor_hurts_and_the_result_says_so():
    arguments = (
        "evaluate",
        "--method",
        "switch",
        "--noise",
        "gaussian",
        "--levels",
        0.8,
        "--limit",
        300,
    )
    assert run(*arguments, "--reading", 0, "--json").json[0]["accuracy"] < 0.5
    assert "sensor says 0" in run(*arguments, "--reading", 0).out


def test_an_image_with_no_digit_counts_as_wrong(tmp_path):
    save(tmp_path / "3/a.png", sheet("3"))
    save(tmp_path / "3/blank.png", sheet(""))
    (tmp_path / "3/broken.png").write_bytes(b"")
    done = run("evaluate", "--data", tmp_path, "--json")
    assert [done.json[0][key] for key in ("accuracy", "n", "not_found")] == [0.5, 2, 1]
    assert (done.json[0]["low"], done.json[0]["high"]) == pytest.approx((0.095, 0.905), abs=0.001)
    assert "broken.png" in done.err


def test_evaluate_scores_a_scenes_edits(tmp_path):
    method = replace(switched("zero"), edits=(Edit("zero", "conv1", (1.0,) * 20),))
    write_scene(tmp_path / "s.json", Scene(noise=(Noise("gaussian", 0.4),), method=method))
    edited, untouched, _ = run(
        "evaluate", "--scene", tmp_path / "s.json", "--limit", 300, "--json"
    ).json
    assert (edited["method"], edited["level"]) == ("zero+bias (edited)", 0.4)
    assert edited["accuracy"] < untouched["accuracy"] - 0.2


def test_predict_keeps_the_order_and_goes_past_a_bad_file(tmp_path):
    video = write_video(tmp_path / "v.avi", [sheet("0"), sheet("")])
    done = run(
        "predict",
        save(tmp_path / "z.png", sheet("27\n3")),
        tmp_path / "missing.png",
        video,
        "--json",
    )
    assert done.status == 1
    assert [(row.get("text"), row.get("frame"), "error" in row) for row in done.json] == [
        ("27\n3", None, False),
        (None, None, True),
        ("0", 0, False),
        ("", 1, False),
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("evaluate --method best", "no method 'best'"),
        ("evaluate --noise hail", "no noise kind"),
        ("evaluate --noise fog --levels 2", "0 to 0.9"),
        ("evaluate --noise fog --levels a", "not a list"),
        ("evaluate --levels 0.5", "needs a noise kind"),
        ("evaluate --limit 0", "--limit"),
        ("evaluate --data nowhere", "no folder"),
        ("evaluate --device abacus", "device"),
        ("evaluate --model .", "not a model"),
        ("--seed 1 evaluate", "after the command"),
        ("--tab maps", "no tab"),
        ("--source nowhere.png", "nowhere.png"),
        ("--scene nowhere.json", "nowhere.json"),
        ("bench nothing", "no row"),
    ],
)
def test_a_mistake_gets_one_line(arguments, cause):
    assert run(*arguments.split()).refused(cause)


def test_a_screenshot_needs_no_display_and_keeps_no_settings(tmp_path, user_folders):
    from PIL import Image

    bare = {
        name: value
        for name, value in os.environ.items()
        if name not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    }
    done = finish(
        spawn(
            "--screenshot", tmp_path / "a.png", "--level", 0.5, env=bare | {"QT_SCALE_FACTOR": "2"}
        )
    )
    assert (done.status, done.err) == (0, "")
    with Image.open(tmp_path / "a.png") as image:
        assert image.size == (1280, 720)
    assert not (user_folders / "config").exists()
    if sys.platform == "linux":
        assert finish(spawn(env=bare)).refused("no display")


def test_bench_checks_both_sides_and_prints_ratios():
    forward, edit = run("bench", "forward", "threshold-edit", "--json").json
    assert (forward["name"], edit["name"]) == ("forward", "threshold-edit")
    assert forward["ratio"] == pytest.approx(forward["ours"] / forward["baseline"])
    assert edit["ratio"] == pytest.approx(edit["baseline"] / edit["ours"])
