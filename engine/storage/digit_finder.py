"""Loads the digit finder, and builds a digit model's preparations around it."""

from pathlib import Path

import torch

from engine.common.paths import WEIGHTS
from engine.preparation.digits.finder import Finder
from engine.preparation.digits.networks import for_inference
from engine.preparation.digits.preparations import DigitPreparation, Redrawing
from engine.preparation.frames import Preparation, Resize
from engine.sources.mnist import SIDE
from engine.storage.model_files import read_as
from engine.storage.parts import Part, part_path
from engine.switching.model import Model

FINDER = "finder"


def digit_preparations(model: Model, folder: Path) -> dict[str, Preparation]:
    """Each preparation by its mode. A folder with no finder of its own gets the shipped one."""
    home = folder if part_path(folder, FINDER).exists() else WEIGHTS
    finder = read_as(part_path(home, FINDER), _decode_finder)
    # Fixed sets pick the style, so that every method is given the same image.
    judges = [model.sets[name] for name in ("zero", "mixed-all") if name in model.sets]
    return {
        "auto": Redrawing(finder, judges),
        "light": DigitPreparation(finder),
        "raw": Resize(SIDE, SIDE, colour=False),
    }


def encode_finder(finder: Finder, photos: int) -> Part:
    """The part for a finder that was trained against this many photos of clutter."""
    # Batch norm's statistics can be beyond float16's range, and are few.
    tensors = {
        name: tensor.half() if tensor.ndim > 1 else tensor.float()
        for name, tensor in finder.state_dict().items()
    }
    return Part(tensors, {"clutter photos": photos})


def _decode_finder(part: Part) -> Finder:
    with torch.random.fork_rng(devices=[]):  # its start values are not the host program's to lose
        finder = Finder()
    finder.load_state_dict(part.tensors)
    for_inference(finder)
    return finder
