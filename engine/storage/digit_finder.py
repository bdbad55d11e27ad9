"""Loads the digit finder, and builds a digit model's preparations around it."""

from functools import partial
from pathlib import Path

from engine.common.paths import WEIGHTS
from engine.preparation.digits import detector
from engine.preparation.digits.preparations import DigitPreparation, cropped, redrawn
from engine.preparation.frames import Preparation, Resize
from engine.sources.mnist import SIDE
from engine.storage.model_files import read_as
from engine.storage.part_coding import shaped
from engine.storage.parts import part_path
from engine.switching.model import Model


def digit_preparations(model: Model, folder: Path) -> dict[str, Preparation]:
    """Each preparation by its mode. A folder with no finder of its own gets the shipped one."""
    home = folder if part_path(folder, "detector").exists() else WEIGHTS
    tensors = read_as(part_path(home, "detector"), partial(shaped, shapes=detector.SHAPES))
    finder = detector.Detector(tensors)
    # Fixed sets pick the view, so that every method is given the same image.
    judges = [model.sets[name] for name in ("zero", "mixed-all") if name in model.sets]
    return {
        "auto": DigitPreparation(finder, partial(redrawn, judges)),
        "light": DigitPreparation(finder, cropped),
        "raw": Resize(SIDE, SIDE, colour=False),
    }
