"""Stores a model that has learned a recorded noise, without ever spoiling the one before."""

import shutil
from pathlib import Path

from engine.common.errors import UserError
from engine.storage.foreign_files import part_files
from engine.storage.model_files import MANIFEST
from engine.storage.part_coding import encode_estimator, encode_kind, encode_plan, encode_tables
from engine.storage.parts import Part, part_path, write_part
from engine.storage.tuned_folders import PART_NAMES, claim_for_pretrained, encode_tuned
from engine.switching.model import Model

VERDICT = "verdict.html"
_STAGING = ".unfinished"


def save_rescued(out: Path, source: Path | None, before: Model, tuned: Model, page: str) -> None:
    """Writes `tuned` and its verdict's page to `out`. What did not change is copied from `source`,
    the folder of `before`. All is first written aside, and only then moved into its place."""
    staging = out / _STAGING
    shutil.rmtree(staging, ignore_errors=True)  # left by a run that was killed
    try:
        staging.mkdir()
        if source is None:
            claim_for_pretrained(staging, tuned)
        for path in part_files(source) if source and source.resolve() != out.resolve() else ():
            copy = staging / path.relative_to(source or "")
            copy.parent.mkdir(exist_ok=True)
            shutil.copyfile(path, copy)
        for name, part in _changed_parts(before, tuned).items():
            write_part(part_path(staging, name), part)
        (staging / VERDICT).write_text(page, "utf-8", "replace")
        # A kind goes before the estimator that names it, and a new model's manifest goes last.
        staged = [path.relative_to(staging) for path in [*part_files(staging), staging / VERDICT]]
        staged.sort(key=lambda file: (file.parent.name != "kinds", file.stem == MANIFEST))
        for file in staged:
            (out / file).parent.mkdir(exist_ok=True)
            (staging / file).replace(out / file)
    except OSError as error:
        raise UserError(f"Cannot write to the folder {out}: {error.strerror}.") from error
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _changed_parts(before: Model, tuned: Model) -> dict[str, Part]:
    assert tuned.estimator
    parts = {"estimator": encode_estimator(tuned.estimator)}
    for name, kind in tuned.own_kinds.items():
        if kind is not before.own_kinds.get(name):
            parts[f"kinds/{name}"] = encode_kind(kind)
    if not tuned.abilities.trainable:
        return parts | {PART_NAMES["adaptive"]: encode_tuned(tuned, "adaptive")}
    for name, tables in tuned.tables.items():
        if tables is not before.tables.get(name):
            parts[f"tables/{name}"] = encode_tables(name, tuned.sets[name], tables)
    for name, plan in tuned.plans.items():
        if plan is not before.plans[name]:
            parts[f"plans/{name}"] = encode_plan(plan)
    return parts
