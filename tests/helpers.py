import io
import json
import subprocess
import sys
import threading
import time
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import cv2
import numpy as np
import pytest
from PIL import Image

from cli.app import main
from engine.noise.injector import Noise
from engine.scoring.evaluation import evaluate
from engine.sources.mnist import bundled_validation
from engine.sources.videos import PlayedVideo
from engine.switching.methods import method_named

ROOT = Path(__file__).parents[1]
AWKWARD_NAMES = ("=1+1", "<i>x" if sys.platform != "win32" else "&lt;x", "é图 $a$")


class Done(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    def refused(self, cause):
        return self.status != 0 and cause in self.err and self.err.count("\n") == 1


def run(*arguments):
    """The program, in this process."""
    out, err = io.StringIO(), io.StringIO()
    with (
        patch.object(sys, "argv", ["biasswitch", *map(str, arguments)]),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as left,
    ):
        main()
    return Done(left.value.code or 0, out.getvalue(), err.getvalue())


def spawn(*arguments, **options):
    command = [sys.executable, ROOT / "main.py", *map(str, arguments)]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def finish(process):
    out, err = process.communicate(timeout=180)
    return Done(process.returncode, out, err)


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("[!.]*.*")}


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def accuracy(model, data, method, *noise, **options):
    chosen = method_named(method) if isinstance(method, str) else method
    stack = tuple(Noise(*pair) for pair in noise)
    return 100 * evaluate(model, data, [chosen], [stack], **options)[0].score.accuracy


def save(path, pixels, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **options)
    return path


def sheet(text, ink=(30, 40, 120), paper=(225, 220, 210)):
    """A shadowed sheet with these digits written on it, off centre."""
    data, cover = bundled_validation(), np.zeros((360, 640), np.float32)
    for row, line in enumerate(text.split("\n")):
        for column, digit in enumerate(line):
            glyph = cv2.resize(
                data.images[data.labels == int(digit)][3], (112, 112), interpolation=cv2.INTER_CUBIC
            )
            top, left = 50 + 130 * row, 60 + 115 * column
            cover[top : top + 112, left : left + 112] = cv2.erode(glyph, np.ones((3, 3))) / 255
    pixels = np.add(paper, cover[..., None] * np.subtract(ink, paper))
    return (pixels * np.linspace(0.6, 1, 640)[:, None]).astype(np.uint8)


def write_video(path, frames):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*"FFV1"), 30, frames[0].shape[1::-1])
    rng = np.random.default_rng(0)
    for frame in frames:  # with grain, since a real sensor never repeats itself
        writer.write(
            cv2.add(frame[..., ::-1].copy(), rng.integers(3, size=frame.shape, dtype=np.uint8))
        )
    writer.release()
    return path


class SimulatedCamera:
    """Plays a video through the code of a real camera. `fault` makes it misbehave."""

    def __init__(self, video):
        self.video, self.fault, self.opened = video, None, []
        self.unblocked, self.released = threading.Event(), 0
        self._lock = threading.Lock()  # two tabs may have it open at once

    def open(self, index):
        self.opened.append(index)
        with self._lock:
            self._played = PlayedVideo(self.video)
            self._last = self._played.read()
        return self

    def read(self):
        if self.fault == "unplugged":
            return False, None
        if self.fault == "blocked":
            self.unblocked.wait()
        if self.fault != "frozen":
            with self._lock:
                self._last = self._played.read()
        return self._last

    def release(self):
        self.released += 1

    def mend(self):
        self.fault = None
        self.unblocked.set()


def save_transformer(folder, family):
    import torch
    import transformers

    torch.manual_seed(0)
    resnet = {"embedding_size": 8, "hidden_sizes": [8, 16], "depths": [1, 1], "layer_type": "basic"}
    cropping = {
        "image_processor_type": "ConvNextImageProcessor",
        "size": {"shortest_edge": 32},
        "crop_pct": 0.875,
    }
    square = {"size": {"height": 32, "width": 32}}
    name, sizes, processor = {
        "ResNet": ("ResNet", resnet, cropping),
        "grey": (
            "ResNet",
            resnet | {"num_channels": 1},
            cropping | {"image_mean": [0.4], "image_std": [0.2]},
        ),
        "ConvNext": (
            "ConvNext",
            {"num_stages": 2, "hidden_sizes": [8, 16], "depths": [1, 1]},
            cropping,
        ),
        "EfficientNet": (
            "EfficientNet",
            {
                "width_coefficient": 0.1,
                "depth_coefficient": 0.1,
                "hidden_dim": 128,
                "image_size": 32,
            },
            square | {"image_processor_type": "EfficientNetImageProcessor", "include_top": True},
        ),
        "ViT": (
            "ViT",
            {
                "hidden_size": 8,
                "num_hidden_layers": 2,
                "num_attention_heads": 2,
                "intermediate_size": 8,
                "image_size": 32,
                "patch_size": 8,
            },
            square | {"image_processor_type": "ViTImageProcessor"},
        ),
    }[family]
    config = getattr(transformers, f"{name}Config")(
        id2label=dict(enumerate(("cat", "dog", "<b>emu"))), **sizes
    )
    getattr(transformers, f"{name}ForImageClassification")(config).save_pretrained(folder)
    (folder / "preprocessor_config.json").write_text(json.dumps(processor))
    return folder
