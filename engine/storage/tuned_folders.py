"""The folder that `tune` writes for a frozen classifier. docs/formats.md describes it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from torch import Tensor

from engine.common.arrays import Floats
from engine.common.errors import UserError
from engine.common.paths import WEIGHTS
from engine.measuring.photo_estimator import PhotoEstimator
from engine.networks.fronted import FRONT, FrontedNetwork
from engine.networks.network import Network
from engine.networks.norm_adaptation import NormAdaptation
from engine.networks.wrapped import WrappedNetwork
from engine.noise.kinds import KINDS
from engine.storage.model_files import claim_folder, own_kinds, read_as
from engine.storage.part_coding import (
    decode_estimator,
    decode_photo_estimator,
    decode_tables,
    encode_estimator,
    encode_tables,
    require_weights,
)
from engine.storage.parts import Part, fingerprint, part_path, read_part, write_part
from engine.switching.model import Model
from engine.switching.tables import SetTables

SHIPPED_TABLES = WEIGHTS / "pretrained"
PHOTO_MODEL = "microsoft/resnet-18"
_SHIPPED_PHOTO_MODEL = SHIPPED_TABLES / PHOTO_MODEL.replace("/", "--")
# Each file is whole by itself, so a run that stops between two leaves a model that works.
PART_NAMES = {
    "adaptive": "fronts/adaptive",
    "mixed": "fronts/mixed",
    "zero+bias": "tables/zero",
    "estimator": "estimator",
}
_NETWORK = "network/"


def with_tuning(model: Model, folder: Path) -> Model:
    """A frozen model, with the fronts, tables and estimator that were tuned for it."""
    paths = {part: part_path(folder, name) for part, name in PART_NAMES.items()}
    paths = {part: path for part, path in paths.items() if path.is_file()}
    if "estimator" not in paths or len(paths) < 2:
        raise UserError(f"The tables in {folder} are unfinished. Run `biasswitch tune` again.")
    classifier, kinds = model.sets["zero"], own_kinds(folder)
    assert isinstance(classifier, WrappedNetwork)
    sets: dict[str, Network] = {"zero": classifier}
    tables, weights = {}, fingerprint(classifier.tensors)
    if "zero+bias" in paths:
        tables["zero"] = read_as(
            paths["zero+bias"], partial(decode_tables, network=classifier, weights=weights)
        )
    for name in ("adaptive", "mixed"):
        if name in paths:
            sets[name], found = read_as(paths[name], partial(_decode_front, classifier, weights))
            tables |= {name: found} if found.tables else {}
    decode = partial(decode_estimator, sample=model.blank_input, known={**KINDS, **kinds})
    estimator = read_as(paths["estimator"], decode)
    return with_rivals(
        replace(model, sets=sets, tables=tables, estimator=estimator, own_kinds=kinds)
    )


def with_rivals(model: Model) -> Model:
    """A frozen model with batch-norm adaptation too, if it has batch norm."""
    classifier = model.sets["zero"]
    assert isinstance(classifier, WrappedNetwork)
    adaptation = NormAdaptation(classifier)
    return (
        replace(model, sets={**model.sets, "bn-adapt": adaptation}) if adaptation.norms else model
    )


def claim_for_pretrained(folder: Path, model: Model) -> None:
    """Starts a folder for a Hugging Face classifier, or accepts one that is for the same."""
    manifest = {"preparation": "pretrained", "weights": fingerprint(model.sets["zero"].tensors)}
    described = {
        "network": model.name,
        "revision": model.revision,
        "architecture": WrappedNetwork.architecture,
    }
    claim_folder(folder, manifest, described)


def encode_tuned(model: Model, part: str) -> Part:
    """One of PART_NAMES."""
    if part == "estimator":
        assert model.estimator
        return encode_estimator(model.estimator)
    if part == "zero+bias":
        return encode_tables("zero", model.sets["zero"], model.tables["zero"])
    return _encode_front(model, part)


def write_tuned_part(folder: Path, model: Model, part: str, record: Mapping[str, object]) -> None:
    """Writes one of PART_NAMES, with `record` added to its own."""
    tensors, own = encode_tuned(model, part)
    write_part(part_path(folder, PART_NAMES[part]), Part(tensors, {**own, **record}))


def shipped_front() -> tuple[dict[str, Tensor], dict[str, dict[str, Floats]]]:
    """The shipped front's weights and, by kind and then layer, what each row adds to its biases.
    They suit any classifier, and need no download."""
    front: dict[str, Tensor] = {}
    rows: dict[str, dict[str, Floats]] = {}
    part = read_part(part_path(_SHIPPED_PHOTO_MODEL, PART_NAMES["adaptive"]))
    assert part.record["offsets"]
    for name, tensor in part.tensors.items():
        kind, *_, layer = name.split("/")
        if name.startswith(_NETWORK + FRONT):
            front[layer.removeprefix(FRONT)] = tensor
        elif layer.startswith(FRONT):
            rows.setdefault(kind, {})[layer] = tensor.numpy()
    return front, rows


def shipped_estimator() -> PhotoEstimator:
    """The shipped photo model's estimator."""
    return read_as(part_path(_SHIPPED_PHOTO_MODEL, "estimator"), decode_photo_estimator)


def _encode_front(model: Model, name: str) -> Part:
    network = model.sets[name]
    weights = fingerprint(model.sets["zero"].tensors)
    tables = encode_tables(name, network, model.tables_of(name))
    tensors = {
        _NETWORK + key: tensor.half() if key.startswith(FRONT) else tensor
        for key, tensor in network.tensors.items()
    }
    record = tables.record | {"architecture": network.architecture, "weights": weights}
    return Part(tensors | tables.tensors, record)


def _decode_front(
    classifier: WrappedNetwork, weights: str, part: Part
) -> tuple[Network, SetTables]:
    require_weights(part, weights)
    tensors = {
        name.removeprefix(_NETWORK): tensor
        for name, tensor in part.tensors.items()
        if name.startswith(_NETWORK)
    }
    network = FrontedNetwork.of(tensors, classifier)
    return network, decode_tables(part, network, weights)
