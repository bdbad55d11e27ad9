"""The shipped ResNet-18 parts on real photos. The network is downloaded if need be."""

import numpy as np
import pytest

from engine.figures.stored import stored_chart
from engine.noise.camera import compressed
from engine.noise.injector import corrupt, seeded, through_camera
from engine.sources.mnist import Dataset
from engine.sources.pictures import read_picture
from engine.storage.loading import load_model
from engine.storage.tuned_folders import PHOTO_MODEL
from tests.helpers import accuracy


@pytest.fixture(scope="module")
def resnet(shared):
    return load_model(PHOTO_MODEL)


@pytest.fixture(scope="module")
def unseen(shared, resnet):
    """A fifth of the test photos."""
    folders = sorted(path for path in (shared / "imagenet_sample").iterdir() if path.is_dir())
    paths = [next(folder.iterdir()) for folder in folders[2::15]]
    inputs = [resnet.preparation("auto")(read_picture(path)).inputs for path in paths]
    labels = [int(path.parent.name.split("_")[0]) for path in paths]
    return Dataset(np.concatenate(inputs), np.array(labels))


def test_clean_photos_are_left_alone(resnet, unseen):
    assert (resnet.estimator.measure(unseen.images).level == 0).mean() >= 0.9


def test_noise_that_came_in_a_jpeg_is_measured_and_mended(resnet, unseen):
    noisy = corrupt(unseen.images, "gaussian", 0.38, seeded(0, "file"))
    stored = through_camera(noisy, lambda batch: np.stack([compressed(each, 85) for each in batch]))
    data = Dataset(stored, unseen.labels)
    assert accuracy(resnet, data, "adaptive") > accuracy(resnet, data, "zero") + 10


def test_a_point_of_the_stored_figure_recomputes(resnet, unseen):
    (panel,) = (each for each in stored_chart("photos").panels if each.title == "snow")
    (stored,) = (curve.y[-1] for curve in panel.curves if curve.name == "adaptive")
    # On a fifth of the photos, so it is only as near as chance allows.
    assert accuracy(resnet, unseen, "adaptive", ("snow", 0.3)) == pytest.approx(stored, abs=14)
