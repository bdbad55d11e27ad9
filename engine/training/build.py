"""Runs training jobs into a model folder, in parallel, and resumes where a run stopped."""

from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path

import joblib
import numpy as np
import torch

from engine.common.devices import check_device
from engine.common.errors import UserError
from engine.common.processes import worker_processes
from engine.common.progress import Progress
from engine.storage.digit_finder import FINDER
from engine.storage.foreign_files import refuse_foreign_files
from engine.storage.model_files import claim_folder
from engine.storage.parts import Part, fingerprint, part_path
from engine.training.ablation import ablation_jobs
from engine.training.finder_jobs import finder_job
from engine.training.jobs import model_jobs
from engine.training.own_data import Material
from engine.training.recipe import Recipe
from engine.training.run import PartJob, TrainingRun

MIN_IMAGES = 60
# `adaptive`, `switch` and their baselines. The other parts serve only some of the figures.
CORE_PARTS = ("calibrator", "plans/switch", "sets/mixed", "sets/mixed-all")


def recipe_for(material: Material, steps: int | None, seed: int) -> Recipe:
    """By default, as many passes over the data as MNIST gets, within limits."""
    fitting = int(np.clip(round(Recipe.steps * len(material.data) / 60_000), 300, Recipe.steps))
    return Recipe(steps or fitting, seed=seed)


def train_model(
    run: TrainingRun,
    patterns: Sequence[str],
    clutter: Path | None,
    workers: int | None,
    progress: Progress,
    starting: Callable[[], None] = lambda: None,
) -> list[str]:
    """Makes the parts that match `patterns` and are not there yet, and returns their names.

    `starting` is called once nothing is left that could be refused.
    """
    jobs = model_jobs() + ([finder_job(clutter)] if clutter else [])
    if any(pattern.startswith("ablation") for pattern in patterns):
        jobs += ablation_jobs()
    pending = pending_jobs(run, jobs, [*patterns, *([FINDER] if clutter else [])])
    starting()
    progress.begin("Training parts", len(pending))
    for _ in run_jobs(run, pending, workers or (-1 if run.device == "cpu" else 1)):
        progress.advance()
    return [job.name for job in pending]


def open_run(folder: Path, material: Material, recipe: Recipe, device: str) -> TrainingRun:
    """Start a model in `folder`, or continue the one there if it has the same data and recipe."""
    data = material.data
    if len(data) < MIN_IMAGES:
        raise UserError(f"Training needs at least {MIN_IMAGES} images; there are {len(data)}.")
    check_device(device)
    cut = len(data) - len(data) // 6
    run = TrainingRun(folder, data[:cut], data[cut:], recipe, device)
    content = {"images": torch.from_numpy(data.images), "labels": torch.from_numpy(data.labels)}
    manifest = {
        "labels": material.labels,
        "preparation": "digits" if material.test is None else "resize",
        "data": fingerprint(content),
        "recipe": vars(recipe),
    }
    refuse_foreign_files(folder)
    claim_folder(folder, manifest)
    if material.test is not None:
        splits = {"test": material.test, "validation": run.validation[:2000]}
        samples = {
            f"{name}/{field}": torch.tensor(values)
            for name, split in splits.items()
            for field, values in vars(split).items()
        }
        run.write("samples", Part(samples, {}))
    return run


def pending_jobs(
    run: TrainingRun, jobs: Sequence[PartJob], patterns: Sequence[str]
) -> list[PartJob]:
    """The unfinished jobs that match `patterns`, with those that they need. `jobs` lists each
    job after its needs."""
    wanted: set[str] = set()
    for pattern in patterns:
        matches = {job.name for job in jobs if fnmatch(job.name, pattern)}
        if not matches:
            names = ", ".join(job.name for job in jobs)
            raise UserError(f"No part matches '{pattern}'. The parts are: {names}.")
        wanted |= matches
    missing = {job.name for job in jobs if not part_path(run.folder, job.name).exists()}
    interim = {job.name for job in jobs if job.interim}
    wanted -= interim
    for job in reversed(jobs):
        if job.name in wanted:
            wanted.update(need for need in job.needs if need not in interim or job.name in missing)

    missing -= interim - wanted
    for job in jobs:
        path = part_path(run.folder, job.name)
        if missing.intersection(job.needs):
            path.unlink(missing_ok=True)  # made from a part that is about to change
            missing.add(job.name)
        if job.name in missing and job.name.startswith("sets/"):
            part_path(run.folder / "tables", path.stem).unlink(missing_ok=True)
    return [job for job in jobs if job.name in wanted & missing]


def run_jobs(run: TrainingRun, jobs: Sequence[PartJob], workers: int) -> Iterator[str]:
    """Yields each job's name as it finishes."""
    waiting = {job.name: job for job in jobs}
    with worker_processes(workers, return_as="generator_unordered") as parallel:
        while ready := [job for job in waiting.values() if not waiting.keys() & set(job.needs)]:
            for name in parallel(joblib.delayed(_run)(job, run) for job in ready):
                del waiting[name]
                yield name


def _run(job: PartJob, run: TrainingRun) -> str:
    threads = torch.get_num_threads()
    # One thread a job: faster overall, and the weights do not depend on the number of workers.
    torch.set_num_threads(1)
    try:
        run.write(job.name, job.make(run))
    finally:
        torch.set_num_threads(threads)
    return job.name
