"""Runs `tune` into a folder, one noise kind at a time, and resumes where a run stopped."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from engine.common.arrays import Images, Picture
from engine.common.errors import UserError
from engine.common.progress import Progress
from engine.sources.folders import list_files
from engine.sources.reading import read_ahead
from engine.storage.model_files import claim_folder
from engine.storage.part_coding import decode_tables, encode_estimator, encode_tables
from engine.storage.parts import fingerprint, part_path, read_part, write_part
from engine.switching.model import Model
from engine.switching.tables import SetTables, TableKey
from engine.training.pretrained import (
    MAX_VIEWS,
    Tuning,
    estimator_for,
    tune_rows,
    views_of,
)

Levels = Mapping[str, Sequence[float]]


def folder_views(model: Model, folder: Path, seed: int, progress: Progress) -> Images:
    if not folder.is_dir():
        raise UserError(f"There is no folder {folder}.")
    paths = list_files(folder)
    paths = paths[:: -(-len(paths) // MAX_VIEWS)]
    progress.begin("Reading pictures", len(paths))

    def pictures() -> Iterator[Picture]:
        for result in read_ahead(paths, lambda picture: picture):
            progress.advance()
            if isinstance(result, UserError):
                progress.warn(str(result))
            else:
                yield result

    return views_of(model, pictures(), len(paths), seed)


def tune_model(
    model: Model,
    views: Images,
    levels: Levels,
    tuning: Tuning,
    progress: Progress,
    done: SetTables | None = None,
) -> Iterator[Model]:
    """Yields the model after each noise kind, and last with its estimator too."""
    network, tables = model.sets["zero"], dict(done.tables if done else {})
    kinds = [kind for kind in levels if TableKey(kind) not in tables]
    for kind in kinds:
        tables[TableKey(kind)] = tune_rows(network, views, kind, levels[kind], tuning, progress)
        yield replace(model, tables={"zero": SetTables(dict(tables))})
    progress.begin("Training the estimator", 1)
    estimator = estimator_for(
        views, {kind: max(rows) for kind, rows in levels.items()}, tuning.seed
    )
    progress.advance()
    yield replace(model, tables={"zero": SetTables(tables)}, estimator=estimator)


def tune_into(
    folder: Path, model: Model, views: Images, levels: Levels, tuning: Tuning, progress: Progress
) -> None:
    network = model.sets["zero"]
    manifest = {
        "preparation": "pretrained",
        "network": model.name,
        "weights": fingerprint(network.tensors),
        "data": fingerprint({str(row): torch.from_numpy(view) for row, view in enumerate(views)}),
        "seed": tuning.seed,
    }
    claim_folder(folder, manifest)
    path = part_path(folder, "tables/zero")
    stored = read_part(path) if path.exists() else None
    done = decode_tables(stored, network) if stored else SetTables()
    # Kinds tuned earlier stay, so that a folder can gain kinds one run at a time.
    earlier = {key.kind: table.levels[1:].tolist() for key, table in done.tables.items()}
    recipes = dict.fromkeys(levels, vars(tuning)) | (stored.record["recipes"] if stored else {})
    for tuned in tune_model(model, views, {**levels, **earlier}, tuning, progress, done):
        write_tuning(folder, tuned, {"recipes": recipes})


def write_tuning(folder: Path, model: Model, record: dict[str, Any]) -> None:
    tables = encode_tables("zero", model.sets["zero"], model.tables["zero"])
    write_part(part_path(folder, "tables/zero"), tables._replace(record=tables.record | record))
    if model.estimator:
        write_part(part_path(folder, "estimator"), encode_estimator(model.estimator))
