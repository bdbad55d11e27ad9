"""Runs `tune` into a folder, part by part, and resumes where a run stopped."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from engine.common.errors import UserError
from engine.common.progress import Progress
from engine.storage.model_files import own_kinds, read_as
from engine.storage.parts import part_path, read_part
from engine.storage.tuned_folders import (
    PART_NAMES,
    claim_for_pretrained,
    with_tuning,
    write_tuned_part,
)
from engine.switching.model import Model
from engine.training.frozen.pictures import Pictures
from engine.training.frozen.tuning import ESTIMATOR, METHODS, Tuning, with_part


def tune_into(
    folder: Path,
    model: Model,
    pictures: Pictures,
    methods: Sequence[str],
    tuning: Tuning,
    progress: Progress,
) -> Model:
    """Tunes each part that the folder lacks, or that was tuned in another way, and gives the model.

    The folder's earlier kinds and methods are tuned along with those asked for, so it loses none.
    """
    claim_for_pretrained(folder, model)
    model = replace(model, own_kinds=own_kinds(folder))
    paths = {part: part_path(folder, name) for part, name in PART_NAMES.items()}
    stored = {part: read_part(path).record for part, path in paths.items() if path.exists()}
    if any(
        record.get("pictures", pictures.fingerprint) != pictures.fingerprint
        for record in stored.values()
    ):
        raise UserError(f"{folder} holds a model of other data or settings. Choose another folder.")
    earlier = (
        read_as(paths[ESTIMATOR], lambda part: list(part.record["kinds"]))
        if ESTIMATOR in stored
        else []
    )
    kinds = {*tuning.kinds, *earlier}
    tuning = replace(tuning, kinds=tuple(kind for kind in model.kinds if kind in kinds))
    record = json.loads(json.dumps({"recipe": tuning.recipe, "pictures": pictures.fingerprint}))
    # The estimator is last, so that a first run is not taken for finished before its end.
    for part in [*(name for name in METHODS if name in methods or name in stored), ESTIMATOR]:
        if stored.get(part, {}).get("recipe") != record["recipe"]:
            write_tuned_part(
                folder, with_part(model, part, pictures, tuning, progress), part, record
            )
    return with_tuning(model, folder)
