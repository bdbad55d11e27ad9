import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ["QT_QPA_PLATFORM"] = "offscreen"
# On a busy machine, threads that spin while they wait make torch many times slower.
os.environ["OMP_WAIT_POLICY"] = "passive"

from cli.app import set_up_process
from engine.sources.mnist import bundled_validation
from engine.storage.loading import load_model
from tests import helpers

# Any test that runs a command does this, so without it the others would depend on their order.
set_up_process()
settings.register_profile(
    "quick",
    max_examples=25,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def user_folders(tmp_path_factory, monkeypatch):
    """Settings, caches and logs stay out of the real user's folders."""
    home = tmp_path_factory.mktemp("user")
    for kind in ("config", "data", "state", "cache"):
        monkeypatch.setenv(f"XDG_{kind.upper()}_HOME", str(home / kind))
    for kind in ("config", "data", "log", "cache"):
        monkeypatch.setattr(f"platformdirs.PlatformDirs.user_{kind}_path", home / kind)
    return home


@pytest.fixture(scope="session")
def model():
    return load_model()


@pytest.fixture(scope="session")
def digits():
    return bundled_validation()


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the shared data")
    return folder


@pytest.fixture(scope="session")
def classes(tmp_path_factory, digits):
    """Class folders with awkward names, and the litter that real folders have."""
    folder = tmp_path_factory.mktemp("classes")
    for label, name in enumerate(helpers.AWKWARD_NAMES):
        for number, image in enumerate(digits.images[digits.labels == label][:40]):
            helpers.save(folder / name / f"{number}.png", image)
        (folder / name / ".DS_Store").write_bytes(b"\0")
        (folder / name / "notes.txt").write_text("notes")
    return folder


@pytest.fixture(scope="session")
def own_model(tmp_path_factory, classes):
    folder = tmp_path_factory.mktemp("models") / "own"
    done = helpers.run("train", folder, "--data", classes, "--steps", 30, "--workers", 1)
    assert done.status == 0, done.err
    return folder


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    from cli.benchmarks.staged import write_classes

    folder = tmp_path_factory.mktemp("photos")
    write_classes(folder, 3, 7, (48, 64), seed=0)
    return folder


@pytest.fixture(scope="session")
def photo_model(tmp_path_factory, photos):
    """Tables for a small Hugging Face model with random weights, which needs no download."""
    folder = tmp_path_factory.mktemp("photo")
    network = helpers.save_transformer(folder / "network", "ResNet")
    done = helpers.run(
        "tune",
        folder / "tables",
        "--model",
        network,
        "--data",
        photos,
        "--noise",
        "gaussian",
        "--steps",
        3,
    )
    assert done.status == 0, done.err
    return folder / "tables"
