"""Makes a model of a user's own torch module, for the Python API."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from torch import nn

from engine.common.arrays import Picture
from engine.common.devices import check_device
from engine.common.errors import UserError
from engine.common.progress import SILENT
from engine.networks.wrapped import WrappedNetwork
from engine.preparation.frames import Resize
from engine.storage.loading import with_tuning
from engine.storage.model_files import MANIFEST, claim_folder, read_as
from engine.storage.parts import Part, fingerprint, part_path
from engine.switching.model import Model
from engine.training.pretrained import Tuning, levels_for, views_of
from engine.training.tune_run import folder_views, tune_model, write_tuning

MIN_SIZE, MAX_SIZE = 8, 2048


def eight_bit(picture: ArrayLike) -> Picture:
    pixels = np.ascontiguousarray(picture)
    if (
        pixels.dtype != np.uint8
        or not pixels.size
        or not (pixels.ndim == 2 or pixels.shape[2:] == (3,))
    ):
        raise UserError(
            f"A picture is uint8, (height, width) or (height, width, 3); this is {pixels.dtype}, "
            f"{pixels.shape}."
        )
    return pixels


def wrap(
    module: nn.Module,
    size: int,
    mean: Sequence[float],
    std: Sequence[float],
    labels: Sequence[str],
    device: str,
) -> Model:
    check_device(device)
    if not MIN_SIZE <= size <= MAX_SIZE or len(mean) != len(std) or len(mean) not in (1, 3):
        raise UserError(
            f"size goes from {MIN_SIZE} to {MAX_SIZE}; mean and std have one value each, or three."
        )
    network = WrappedNetwork(module, mean, std, (size, size), device)
    resize = Resize(size, size, colour=len(mean) == 3)
    model = Model((), {"zero": network}, preparations={"auto": resize}, name=type(module).__name__)
    try:
        classes = network.probabilities(model.blank_input).shape[1]
    except RuntimeError as error:
        raise UserError(
            f"The module does not take {size}x{size} images with {len(mean)} channel(s): {error}"
        ) from error
    if labels and len(labels) != classes:
        raise UserError(f"The module has {classes} outputs, but {len(labels)} labels were given.")
    return replace(model, labels=tuple(labels or map(str, range(classes))), location=model.name)


def tune_module(
    model: Model, pictures: Path | list[Picture], kinds: Sequence[str], tuning: Tuning
) -> Model:
    levels = levels_for(kinds)
    if isinstance(pictures, Path):
        views = folder_views(model, pictures, tuning.seed, SILENT)
    else:
        views = views_of(model, iter(pictures), len(pictures), tuning.seed)
    *_, tuned = tune_model(model, views, levels, tuning, SILENT)
    return tuned


def save_tuned(model: Model, folder: Path) -> None:
    network = model.sets["zero"]
    assert isinstance(network, WrappedNetwork)
    manifest = {
        "preparation": "module",
        "weights": fingerprint(network.tensors),
        "labels": model.labels,
    }
    claim_folder(
        folder,
        manifest | {"size": model.blank_input.shape[1], "mean": network.mean, "std": network.std},
    )
    write_tuning(folder, model, {})


def load_tuned(module: nn.Module, folder: Path, device: str) -> Model:
    def wrapped(part: Part) -> Model:
        record = part.record
        return wrap(
            module, int(record["size"]), record["mean"], record["std"], record["labels"], device
        )

    return with_tuning(read_as(part_path(folder, MANIFEST), wrapped), folder)
