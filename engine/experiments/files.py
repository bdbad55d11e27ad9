"""Experiments as JSON files, with their numbers and their dress. docs/formats.md describes them."""

import json
import uuid
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from engine.charts.dress import Dress
from engine.common.errors import UserError
from engine.common.files import require_writable_folder, write_atomically
from engine.common.paths import USER, relocated
from engine.experiments.experiment import Experiment
from engine.experiments.running import Outcome
from engine.experiments.strict_json import as_json, parsed
from engine.storage.parts import check_format, damaged

FORMAT = 1
MAX_BYTES = 8 << 20


@dataclass(frozen=True)
class Saved:
    """An experiment as it was asked for, as much of it as has run, and how it is dressed."""

    experiment: Experiment
    outcome: Outcome | None = None
    dress: Dress = field(default_factory=Dress)
    format: int = FORMAT


def write_experiment(path: Path, saved: Saved) -> None:
    """Writes an experiment, and any folders on the way to it."""
    content = as_json(saved).encode()
    _check_size(path, content)
    require_writable_folder(path.parent)
    write_atomically(path, content)


def read_experiment(path: Path) -> Saved:
    """The experiment in a file, with its data and its model where they lie now."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    _check_size(path, content)
    try:
        stored = json.loads(content)  # from bytes it takes Notepad's UTF-16 and byte order mark
        if "experiment" not in stored:
            raise ValueError("it holds no experiment")
        check_format(path, stored["format"], FORMAT)
        saved = parsed(Saved, json.dumps(stored))
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise damaged(path, error) from error
    try:
        _check(saved)
    except UserError as error:
        raise damaged(path, str(error).rstrip(".")) from error
    outcome = saved.outcome and replace(
        saved.outcome, experiment=_with_found_paths(saved.outcome.experiment, path.parent)
    )
    experiment = _with_found_paths(saved.experiment, path.parent)
    return replace(saved, experiment=experiment, outcome=outcome)


def kept_paths() -> list[Path]:
    """The files of the experiments that the window keeps for the user, oldest first."""
    return sorted(_kept_folder().glob("*.json"))


def new_kept_path() -> Path:
    """Where to keep a new experiment."""
    return _kept_folder() / f"{datetime.now():%Y-%m-%d-%H%M%S}-{uuid.uuid4().hex[:6]}.json"


def _kept_folder() -> Path:
    return USER.user_data_path / "experiments"


def _check_size(path: Path, content: bytes) -> None:
    if len(content) > MAX_BYTES:
        raise UserError(f"{path} is past an experiment's limit of {MAX_BYTES >> 20} MB.")


def _check(saved: Saved) -> None:
    saved.experiment.check_sizes()
    saved.dress.check()
    if outcome := saved.outcome:
        done = outcome.experiment
        done.check_sizes()
        if [len(row) for row in outcome.scores] != [len(done.levels)] * len(done.methods):
            raise UserError("its scores do not match its methods and levels")
        if not all(
            min(each.images, each.draws, each.worth) >= 1
            and 0 <= each.right <= each.images * each.draws < 2**53
            for row in outcome.scores
            for each in row
        ):
            raise UserError("it holds a score that cannot be")


def _with_found_paths(experiment: Experiment, folder: Path) -> Experiment:
    data, model = experiment.data, experiment.model
    if data:
        data = relocated(data, folder) if data.is_absolute() else folder.absolute() / data
    if model and Path(model).is_absolute():
        model = str(relocated(Path(model), folder))
    return replace(experiment, data=data, model=model)
