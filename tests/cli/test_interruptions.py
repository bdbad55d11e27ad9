"""Long commands under Ctrl-C, a kill and a full disk."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from functools import partial

import pytest
from PIL import Image

from engine.scenes.files import read_scene, write_scene
from engine.scenes.scene import Scene
from engine.storage.parts import read_part
from tests.helpers import ROOT, contents, finish, run, spawn, wait_for

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and file limits")
each_signal = pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
FEW_LEVELS = [f"--levels={kind}=0.2" for kind in ("gaussian", "poisson", "salt-pepper")]


def stop_partway(how, started, *arguments):
    """The signal goes to the workers too, as a terminal sends it."""
    # A test run in the background would hand down its deafness to Ctrl-C.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    process = spawn(*arguments, start_new_session=True, preexec_fn=listen)
    wait_for(started)
    os.killpg(process.pid, getattr(signal, how))
    done = finish(process)  # which waits for every worker, since they hold its output open
    assert done.status == (130 if how == "SIGINT" else -signal.SIGKILL)
    assert "Traceback" not in done.err


@each_signal
def test_training_resumes_to_the_same_model(own_model, classes, tmp_path, how):
    arguments = ["train", tmp_path, "--data", classes, "--steps", 30]
    arguments += ["--parts", "sets/mixed*,sets/zero,sets/max"]
    stop_partway(how, lambda: any(tmp_path.glob("sets/*.safetensors")), *arguments, "--workers", 2)
    assert run("evaluate", "--model", tmp_path).refused("unfinished")
    assert run(*arguments, "--workers", 1).status == 0
    assert contents(tmp_path).items() <= contents(own_model).items()


@each_signal
def test_tuning_is_not_taken_for_whole_and_resumes(photo_model, photos, tmp_path, monkeypatch, how):
    arguments = ["tune", tmp_path, "--model", photo_model.parent / "network", "--data", photos]
    arguments += ["--noise", "gaussian", "--steps", 3]
    stop_partway(how, (tmp_path / "fronts/adaptive.safetensors").exists, *arguments)
    assert run("predict", photos, "--model", tmp_path).refused("unfinished")
    monkeypatch.setattr("engine.training.frozen.tuning.Front", None)  # the front is done
    assert run(*arguments).status == 0
    assert contents(tmp_path) == contents(photo_model)


@pytest.fixture(scope="module")
def unbroken_study(photos, tmp_path_factory):
    out = tmp_path_factory.mktemp("study")
    return run("study", photos, out, "--json", *FEW_LEVELS, "--cache", out, "--workers", 1).json


@each_signal
def test_a_study_keeps_earlier_results_and_resumes(photos, unbroken_study, tmp_path, how):
    out, database = tmp_path / "out", tmp_path / "cache/study.sqlite"
    out.mkdir()
    (out / "results.csv").write_text("earlier")

    def has_described_some():
        with (
            suppress(sqlite3.Error),
            closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as cache,
        ):
            return cache.execute("SELECT count(*) FROM arrays").fetchone()[0] > 100

    arguments = ["study", photos, out, "--json", *FEW_LEVELS, "--cache", database.parent]
    stop_partway(how, has_described_some, *arguments, "--workers", 2)
    assert (out / "results.csv").read_text() == "earlier"
    assert run(*arguments, "--workers", 1).json == unbroken_study


@each_signal
def test_figures_leaves_only_whole_files(tmp_path, how):
    (tmp_path / "kinds.csv").write_text("earlier")
    stop_partway(how, (tmp_path / "fig06.png").exists, "figures", tmp_path)
    assert (tmp_path / "kinds.csv").read_text() == "earlier"
    for name in ("fig05.png", "fig06.png"):
        with Image.open(tmp_path / name) as image:
            image.verify()


def test_a_kill_during_a_scene_save_leaves_the_old_scene(tmp_path):
    write_scene(path := tmp_path / "scene.json", Scene(seed=1))
    program = (
        "import os, pathlib, sys; from engine.scenes.files import Scene, write_scene;"
        "os.fsync = lambda file: os.kill(os.getpid(), 9);"
        "write_scene(pathlib.Path(sys.argv[1]), Scene(seed=2))"
    )
    assert subprocess.run([sys.executable, "-c", program, path], cwd=ROOT).returncode == -9
    assert [read_scene(each) for each in tmp_path.glob("*.json")] == [Scene(seed=1)]


@pytest.mark.parametrize("command", ["figures", "train", "tune", "study"])
def test_a_full_disk_damages_no_earlier_file(command, tmp_path, classes, photos, photo_model):
    import resource

    out, network = tmp_path / "out", photo_model.parent / "network"
    out.mkdir()
    for name in ("fig05.png", "results.csv"):
        (out / name).write_text("earlier")
    arguments = {
        "figures": [out, "fig05"],
        "train": [out, "--data", classes, "--steps", 10, "--workers", 1],
        "tune": [out, "--model", network, "--data", photos, "--noise", "fog", "--steps", 1],
        "study": [photos, out, "--workers", 1],
    }

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))

    done = finish(spawn(command, *arguments[command], preexec_fn=limit_files))
    assert done.status == 1
    assert "Traceback" not in done.err
    assert {path.read_text() for path in (out / "fig05.png", out / "results.csv")} == {"earlier"}
    assert all(read_part(path) for path in out.rglob("*.safetensors"))
    assert not list(out.rglob("*.partial"))
