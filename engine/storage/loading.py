"""Opens a model by what the user calls it: nothing, a folder, or a Hugging Face name."""

import hashlib
import os
import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from engine.common.devices import check_device
from engine.common.errors import UserError
from engine.common.paths import WEIGHTS, relocated
from engine.common.progress import SILENT, Progress
from engine.preparation.frames import Resize
from engine.sources.mnist import SIDE, Dataset, bundled_test, bundled_validation
from engine.storage.digit_finder import digit_preparations
from engine.storage.model_files import MANIFEST, load_parts, read_as
from engine.storage.parts import SUFFIX, Part, part_path
from engine.storage.pretrained import load_pretrained
from engine.storage.tuned_folders import SHIPPED_TABLES, with_tuning
from engine.switching.model import Model

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


class NotTuned(UserError):
    """The name is that of a classifier for which nothing has been tuned."""


def load_model(name: str | None = None, device: str = "cpu", progress: Progress = SILENT) -> Model:
    """The model of that name or folder. None is the shipped digit model."""
    check_device(device)
    folder = folder_of(name)
    manifest = read_as(part_path(folder, MANIFEST), _checked_manifest)
    if manifest["preparation"] == "module":
        raise UserError(f"{name} holds tables for a Python module. Open it with biasswitch.load.")
    if manifest["preparation"] == "pretrained":
        network = manifest["network"]
        if Path(network).is_absolute():
            network = str(relocated(Path(network), folder))
        model = with_tuning(
            load_pretrained(network, device, progress, manifest["revision"] or None), folder
        )
    else:
        model = _small_model(folder, manifest["preparation"], device)
    location = name and (str(folder.resolve()) if Path(name).is_dir() else name)
    return replace(model, location=location)


def model_fingerprint(name: str | None) -> str:
    """Identifies the model that `load_model` opens by that name, from the bytes of its parts."""
    folder, digest = folder_of(name), hashlib.sha256()
    parts = (path.relative_to(folder) for path in folder.rglob(f"[!.]*{SUFFIX}"))
    # The shipped folder also holds other models, and in a checkout the ablation's networks.
    for part in sorted(each.as_posix() for each in parts):
        if not part.startswith((f"{SHIPPED_TABLES.name}/", "ablation/")):
            digest.update(os.fsencode(part))
            digest.update((folder / part).read_bytes())
    return digest.hexdigest()[:16]


def folder_of(name: str | None) -> Path:
    """Where the model of that name has its parts. A bare classifier raises NotTuned."""
    if name is None:
        return WEIGHTS
    given, shipped = Path(name), SHIPPED_TABLES / name.replace("/", "--")
    if part_path(given, MANIFEST).is_file():
        return given
    is_hub_name = _HUB_NAME.fullmatch(name) and not given.parent.is_dir()
    if _HUB_NAME.fullmatch(name) and shipped.is_dir():
        return shipped
    if is_hub_name or (given / "config.json").is_file():
        raise NotTuned(
            f"There are no bias tables for '{name}'. Make them with "
            f"`biasswitch tune --model {name} --data PHOTOS OUT`, then use --model OUT."
        )
    raise UserError(
        f"{name} is not a model: it has no {MANIFEST}{SUFFIX}. "
        "Name a folder that `biasswitch train` or `biasswitch tune` made."
    )


def _checked_manifest(part: Part) -> dict[str, str]:
    preparation = part.record["preparation"]
    if preparation not in ("digits", "resize", "pretrained", "module"):
        raise ValueError(f"its preparation '{preparation}' is unknown")
    network = str(part.record["network"]) if preparation == "pretrained" else ""
    return {
        "preparation": preparation,
        "network": network,
        "revision": str(part.record.get("revision") or ""),
    }


def _small_model(folder: Path, preparation: str, device: str) -> Model:
    model = load_parts(folder, device)
    if not (model.sets and model.estimator and model.method_names):
        raise UserError(f"The model in {folder} is unfinished. Run `biasswitch train` on it again.")
    if preparation == "resize":
        plain = Resize(SIDE, SIDE, colour=False)
        samples = read_as(part_path(folder, "samples"), partial(_decode_samples, len(model.labels)))
        return replace(model, preparations={"auto": plain}, samples=samples.__getitem__)

    return replace(
        model,
        preparations=digit_preparations(model, folder),
        samples=lambda split: bundled_test() if split == "test" else bundled_validation(),
    )


def _decode_samples(classes: int, part: Part) -> dict[str, Dataset]:
    samples = {}
    for split in ("test", "validation"):
        labels = part.tensors[f"{split}/labels"].long().flatten()
        images = part.tensors[f"{split}/images"].byte().view(len(labels), SIDE, SIDE)
        if not 0 <= labels.min() <= labels.max() < classes:
            raise ValueError("its labels are not the model's")
        samples[split] = Dataset(images.numpy(), labels.numpy())
    return samples
