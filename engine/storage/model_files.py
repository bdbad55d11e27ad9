"""A model's folder. docs/formats.md describes it."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from engine.common.errors import MissingPart, UserError
from engine.common.files import require_writable_folder
from engine.common.paths import WEIGHTS
from engine.networks.autoencoder import Autoencoder
from engine.networks.network import Network
from engine.noise.kinds import KINDS, Kinds
from engine.storage.foreign_files import refuse_foreign_files
from engine.storage.part_coding import (
    BLANK_DIGIT,
    decode_calibrator,
    decode_estimator,
    decode_kind,
    decode_plan,
    decode_set,
    decode_tables,
)
from engine.storage.parts import SUFFIX, Part, damaged, part_path, read_part, write_part
from engine.switching.model import Model

MANIFEST = "biasswitch"


def load_parts(folder: Path, device: str = "cpu") -> Model:
    """As much of a model as has been trained."""
    # Listed before what they depend on, since training may be adding parts meanwhile.
    paths = {
        group: sorted((folder / group).glob(f"[!.]*{SUFFIX}"))
        for group in ("plans", "tables", "sets", "denoisers")
    }
    set_names = {path.stem for path in paths["sets"]}
    paths["tables"] = [path for path in paths["tables"] if path.stem in set_names]

    def each[Built](group: str, build: Callable[[Part], Built]) -> dict[str, Built]:
        return {path.stem: read_as(path, build) for path in paths[group]}

    def optional[Built](name: str, build: Callable[[Part], Built]) -> Built | None:
        path = part_path(folder, name)
        return read_as(path, build) if path.exists() else None

    labels = read_as(
        part_path(folder, MANIFEST), lambda part: tuple(map(str, part.record["labels"]))
    )
    kinds = own_kinds(folder)

    def parameter_set(part: Part) -> Network:
        network = decode_set(part, device)
        if len(network.tensors["output.bias"]) != len(labels):
            raise ValueError("its classes are not the model's")
        return network

    sets = each("sets", parameter_set)
    return Model(
        labels,
        sets,
        each("tables", lambda part: decode_tables(part, sets[part.record["set"]])),
        each("plans", lambda part: decode_plan(part, sets)),
        dict(each("denoisers", lambda part: Autoencoder(part.tensors).restore)),
        optional("estimator", lambda part: decode_estimator(part, BLANK_DIGIT, {**KINDS, **kinds})),
        optional("calibrator", decode_calibrator),
        own_kinds=kinds,
        name="digits" if folder == WEIGHTS else folder.resolve().name,
    )


def own_kinds(folder: Path) -> Kinds:
    """The noise kinds that a model's folder holds."""
    paths = sorted((folder / "kinds").glob(f"[!.]*{SUFFIX}"))
    return {kind.name: kind for kind in (read_as(path, decode_kind) for path in paths)}


def claim_folder(folder: Path, manifest: dict[str, Any], notes: dict[str, Any] = {}) -> None:
    """Starts a model in `folder`, or accepts the one there if its `manifest` is the same.
    `notes` are stored with a new manifest, and are not compared."""
    require_writable_folder(folder)
    refuse_foreign_files(folder)
    path = part_path(folder, MANIFEST)
    if not path.exists():
        write_part(path, Part({}, manifest | notes))
    found = read_part(path).record
    if any(found.get(key) != value for key, value in json.loads(json.dumps(manifest)).items()):
        raise UserError(f"{folder} holds a model of other data or settings. Choose another folder.")


def read_as[Built](path: Path, build: Callable[[Part], Built]) -> Built:
    """What `build` makes of a part. If it cannot, the file is reported as damaged."""
    part = read_part(path)
    try:
        return build(part)
    except (KeyError, TypeError, ValueError, AttributeError, RuntimeError) as error:
        raise damaged(path, error) from error


def read_experiment[Built](model: Model, name: str, build: Callable[[Part], Built]) -> Built:
    """A part that only one figure uses, so that it is not loaded with the model."""
    path = part_path(Path(model.location or WEIGHTS), name)
    if not path.is_file():
        raise MissingPart(
            f"It needs a model made with `biasswitch train --parts '{path.parent.name}/*'`."
        )
    return read_as(path, build)
