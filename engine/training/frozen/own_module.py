"""Makes a model of a user's own torch module, for the Python API."""

from collections.abc import Sequence
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from engine.common.arrays import Picture
from engine.common.devices import check_device
from engine.common.errors import UserError
from engine.common.progress import SILENT
from engine.networks.wrapped import WrappedNetwork
from engine.preparation.frames import Resize
from engine.sources.folders import NO_LABEL
from engine.storage.model_files import MANIFEST, claim_folder, read_as
from engine.storage.part_coding import encode_kind
from engine.storage.parts import Part, fingerprint, part_path, write_part
from engine.storage.tuned_folders import PART_NAMES, with_rivals, with_tuning, write_tuned_part
from engine.switching.model import Model
from engine.training.frozen.pictures import MAX_PICTURES, Pictures, divided, folder_pictures
from engine.training.frozen.tuning import ESTIMATOR, METHODS, Tuning, classifier_of, with_part

MIN_SIZE, MAX_SIZE = 8, 2048
IMAGENET_MEAN, IMAGENET_STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def as_pictures(given: Any) -> list[Picture]:
    """8-bit grey or RGB pictures, from a sequence of them or from one alone.

    An array of three axes is one RGB picture if its last has 3 values, and otherwise grey ones.
    """
    shape = tuple(getattr(given, "shape", ()))
    alone = len(shape) == 2 or (len(shape) == 3 and shape[2] <= 4) or hasattr(given, "getbands")
    if not alone and (isinstance(given, str | Path) or not hasattr(given, "__iter__")):
        raise UserError(f"Pictures are uint8 arrays; this is {type(given).__name__}.")
    return [_eight_bit(picture) for picture in ([given] if alone else given)]


def _eight_bit(picture: Any) -> Picture:
    if hasattr(picture, "getbands") and picture.mode not in ("L", "RGB"):
        raise UserError(f"A Pillow image must be in the mode L or RGB; this is {picture.mode}.")
    pixels = np.ascontiguousarray(picture)
    if (
        pixels.dtype != np.uint8
        or not pixels.size
        or pixels.ndim < 2
        or pixels.shape[2:] not in ((), (1,), (3,))
    ):
        raise UserError(
            f"A picture is uint8, (height, width) or (height, width, 3); this is {pixels.dtype}, "
            f"{pixels.shape}."
        )
    return pixels[..., 0] if pixels.shape[2:] == (1,) else pixels


def wrap(
    module: nn.Module, size: Any, mean: Any, std: Any, labels: Sequence[str], device: str
) -> Model:
    """The module as a model with nothing tuned yet. One that cannot work is refused."""
    check_device(device)
    sides, means, stds = (
        _numbers(*each) for each in (("size", size), ("mean", mean), ("std", std))
    )
    if len(sides) not in (1, 2) or not all(
        MIN_SIZE <= side <= MAX_SIZE and side % 1 == 0 for side in sides
    ):
        raise UserError(f"size is a side, or a height and a width, from {MIN_SIZE} to {MAX_SIZE}.")
    if not {len(means), len(stds)} <= {1, 3} or min(stds) <= 0:
        raise UserError("mean and std have one value each, or three, and std is above 0.")
    height, width = int(sides[0]), int(sides[-1])

    def wrapped(channels: int) -> WrappedNetwork:
        mean, std = (values * (channels // len(values)) for values in (means, stds))
        return WrappedNetwork(module, mean, std, (height, width), device)

    try:
        network = wrapped(max(len(means), len(stds)))
    except UserError as error:  # one mean may also stand for three equal ones
        try:
            network = wrapped(3)
        except UserError:
            raise error from error.__cause__
    names = [labels] if isinstance(labels, str) else list(map(str, labels))
    if len(names) == 1 and network.classes == 2:
        names = [f"not {names[0]}", *names]
    if names and len(names) != network.classes:
        raise UserError(
            f"The module has {network.classes} outputs, but {len(names)} labels were given."
        )
    return Model(
        tuple(names or map(str, range(network.classes))),
        {"zero": network},
        preparations={"auto": Resize(height, width, colour=len(network.mean) == 3)},
        name=type(module).__name__,
        location=type(module).__name__,
    )


def _numbers(name: str, given: Any) -> list[float]:
    try:
        values = np.asarray(given.numpy(force=True) if torch.is_tensor(given) else given, float)
    except (TypeError, ValueError) as error:
        raise UserError(f"{name} must be a number, or a few numbers: {error}.") from error
    if not np.isfinite(values).all():
        raise UserError(f"{name} must be finite.")
    return list(values.ravel().tolist())


def pictures_for(model: Model, source: Any) -> Pictures:
    """The pictures to tune on, from a folder or from a sequence."""
    if isinstance(source, str | Path):
        return folder_pictures(model, Path(source), SILENT)
    given = as_pictures(source)
    given = given[:: max(1, -(-len(given) // MAX_PICTURES))]
    return divided(model, zip(given, repeat(NO_LABEL)), len(given))


def tune_module(model: Model, source: Any, tuning: Tuning) -> Model:
    """The model with `adaptive` and `zero+bias`, tuned on a folder or on some pictures."""
    pictures = pictures_for(model, source)
    for part in (*METHODS[:2], ESTIMATOR):
        model = with_part(model, part, pictures, tuning, SILENT)
    return with_rivals(model)


def save_tuned(model: Model, folder: Path) -> None:
    """Writes all that was tuned, and none of the module's weights."""
    network = classifier_of(model)
    height, width = network.size
    manifest = {
        "preparation": "module",
        "weights": fingerprint(network.tensors),
        "size": height if height == width else [height, width],
        "mean": network.mean,
        "std": network.std,
        "labels": model.labels,
    }
    claim_folder(folder, manifest, {"architecture": network.architecture})
    for kind in model.own_kinds.values():
        write_part(part_path(folder, f"kinds/{kind.name}"), encode_kind(kind))
    for part, name in PART_NAMES.items():
        if part in (*model.method_names, ESTIMATOR):
            write_tuned_part(folder, model, part, {})
        else:  # it would be taken for a part of this model
            part_path(folder, name).unlink(missing_ok=True)


def load_tuned(module: nn.Module, folder: Path, device: str) -> Model:
    """The module, with what `save_tuned` wrote for it."""

    def wrapped(part: Part) -> Model:
        record = part.record
        return wrap(module, record["size"], record["mean"], record["std"], record["labels"], device)

    return with_tuning(read_as(part_path(folder, MANIFEST), wrapped), folder)
