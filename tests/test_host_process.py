"""The library is a guest in its caller's process."""

import os
import subprocess
import sys

from PIL import Image

from tests.helpers import ROOT

_GUEST = """
import gc, logging, os, random, signal, sys, warnings
from pathlib import Path

# What the libraries do when they are imported is not ours.
import cv2, joblib, numpy as np, pillow_heif, scipy.special, skimage.feature, sklearn.svm
import tifffile, torch
from PIL import Image

Image.init()
module = torch.nn.Sequential(
    torch.nn.Conv2d(3, 4, 3), torch.nn.ReLU(), torch.nn.AdaptiveAvgPool2d(1),
    torch.nn.Flatten(), torch.nn.Linear(4, 2),
)
torch.optim.SGD(module.parameters())


def state():
    return {
        "Pillow": (Image.MAX_IMAGE_PIXELS, sorted(Image.OPEN), sorted(Image.EXTENSION)),
        "warnings": list(warnings.filters),
        "environment": dict(os.environ),
        "OpenCV": (cv2.utils.logging.getLogLevel(), cv2.getNumThreads()),
        "collector": (gc.get_threshold(), gc.get_freeze_count(), gc.isenabled()),
        "torch": (torch.get_num_threads(), torch.is_grad_enabled(), torch.get_default_dtype()),
        "random": (torch.get_rng_state().tolist(), np.random.get_state()[2], random.getstate()),
        "hooks": (sys.excepthook, signal.getsignal(signal.SIGINT), list(logging.root.handlers)),
    }


def check(step):
    print(step, *(name for name, value in state().items() if value != before[name]))


before, folder = state(), Path(sys.argv[1])
import biasswitch
check("import")
tuned = biasswitch.tune(module, folder / "photos", size=32, noises=["gaussian"], steps=2)
check("tune")
tuned.save(folder / "tables")
biasswitch.load(module, folder / "tables")([np.zeros((32, 32, 3), np.uint8)])
check("use")
"""


def test_importing_and_calling_the_library_changes_nothing(tmp_path, digits):
    import pillow_heif

    (tmp_path / "photos").mkdir()
    for number, image in enumerate(digits.images[:8]):
        Image.fromarray(image).save(tmp_path / f"photos/{number}.png")
    pillow_heif.from_pillow(Image.new("RGB", (64, 64))).save(tmp_path / "photos/phone.heic")
    done = subprocess.run(
        [sys.executable, "-c", _GUEST, tmp_path],
        cwd=ROOT,
        capture_output=True,
        text=True,
        env={key: value for key, value in os.environ.items() if "OPENCV" not in key},
    )
    assert done.stdout.splitlines() == ["import", "tune", "use"], done.stderr
