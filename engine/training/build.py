"""Runs training jobs into a model folder, in parallel, and resumes where a run stopped."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path

import joblib
import numpy as np
import torch

from engine.devices import check_device
from engine.errors import UserError
from engine.model_files import claim_folder
from engine.parts import Part, fingerprint, part_path
from engine.progress import Progress
from engine.training.ablation import ablation_jobs
from engine.training.jobs import detector_job, model_jobs
from engine.training.own_data import Material
from engine.training.recipe import Recipe
from engine.training.workshop import Job, Workshop

MIN_IMAGES = 60
# `adaptive`, `switch` and their baselines. The other parts serve only some of the figures.
CORE_PARTS = ("calibrator", "plans/switch", "sets/mixed", "sets/mixed-all")


def recipe_for(material: Material, steps: int | None, seed: int) -> Recipe:
    """By default, as many passes over the data as MNIST gets, within limits."""
    fitting = int(np.clip(round(Recipe.steps * len(material.data) / 60_000), 300, Recipe.steps))
    return Recipe(steps or fitting, seed=seed)


def train_model(
    shop: Workshop,
    patterns: Sequence[str],
    clutter: Path | None,
    workers: int | None,
    progress: Progress,
) -> list[str]:
    """Makes the parts that match `patterns` and are not there yet, and returns their names."""
    jobs = model_jobs() + ([detector_job(clutter)] if clutter else [])
    if any(pattern.startswith("ablation") for pattern in patterns):
        jobs += ablation_jobs()
    pending = pending_jobs(shop, jobs, [*patterns, *(["detector"] if clutter else [])])
    progress.begin("Training parts", len(pending))
    for _ in run_jobs(shop, pending, workers or (-1 if shop.device == "cpu" else 1)):
        progress.advance()
    return [job.name for job in pending]


def open_workshop(folder: Path, material: Material, recipe: Recipe, device: str) -> Workshop:
    """Start a model in `folder`, or continue the one there if it has the same data and recipe."""
    data = material.data
    if len(data) < MIN_IMAGES:
        raise UserError(f"Training needs at least {MIN_IMAGES} images; there are {len(data)}.")
    check_device(device)
    cut = len(data) - len(data) // 6
    shop = Workshop(folder, data[:cut], data[cut:], recipe, device)
    content = {"images": torch.from_numpy(data.images), "labels": torch.from_numpy(data.labels)}
    manifest = {
        "labels": material.labels,
        "preparation": "digits" if material.test is None else "resize",
        "data": fingerprint(content),
        "recipe": vars(recipe),
    }
    claim_folder(folder, manifest)
    if material.test is not None:
        splits = {"test": material.test[:10_000], "validation": shop.validation[:2000]}
        samples = {
            f"{name}/{field}": torch.tensor(values)
            for name, split in splits.items()
            for field, values in vars(split).items()
        }
        shop.write("samples", Part(samples, {}))
    return shop


def pending_jobs(shop: Workshop, jobs: Sequence[Job], patterns: Sequence[str]) -> list[Job]:
    """The unfinished jobs that match `patterns`, with those that they need. `jobs` lists each
    job after its needs."""
    wanted: set[str] = set()
    for pattern in patterns:
        matches = {job.name for job in jobs if fnmatch(job.name, pattern)}
        if not matches:
            names = ", ".join(job.name for job in jobs)
            raise UserError(f"No part matches '{pattern}'. The parts are: {names}.")
        wanted |= matches
    for job in reversed(jobs):
        if job.name in wanted:
            wanted.update(job.needs)

    missing: set[str] = set()
    for job in jobs:
        path = part_path(shop.folder, job.name)
        if missing.intersection(job.needs):
            path.unlink(missing_ok=True)  # made from a part that is about to change
        if not path.exists():
            missing.add(job.name)
            if job.name.startswith("sets/"):
                part_path(shop.folder / "tables", path.stem).unlink(missing_ok=True)
    return [job for job in jobs if job.name in wanted & missing]


def run_jobs(shop: Workshop, jobs: Sequence[Job], workers: int) -> Iterator[str]:
    """Yields each job's name as it finishes."""
    waiting = {job.name: job for job in jobs}
    with joblib.Parallel(workers, return_as="generator_unordered", batch_size=1) as parallel:
        while ready := [job for job in waiting.values() if not waiting.keys() & set(job.needs)]:
            for name in parallel(joblib.delayed(_run)(job, shop) for job in ready):
                del waiting[name]
                yield name


def _run(job: Job, shop: Workshop) -> str:
    threads = torch.get_num_threads()
    # One thread a job: faster overall, and the weights do not depend on the number of workers.
    torch.set_num_threads(1)
    try:
        shop.write(job.name, job.make(shop))
    finally:
        torch.set_num_threads(threads)
    return job.name
