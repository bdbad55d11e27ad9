"""Runs training jobs into a model folder, in parallel, and resumes where a run stopped."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path

import joblib
import torch

from engine.errors import UserError
from engine.files import require_writable_folder
from engine.mnist import Dataset
from engine.model_files import MANIFEST, check_device
from engine.parts import Part, fingerprint, part_path
from engine.training.jobs import Job, Workshop
from engine.training.recipe import Recipe

MIN_IMAGES = 60


def open_workshop(folder: Path, data: Dataset, recipe: Recipe, device: str) -> Workshop:
    """Start a model in `folder`, or continue the one there if it has the same data and recipe."""
    if len(data) < MIN_IMAGES:
        raise UserError(f"Training needs at least {MIN_IMAGES} images; there are {len(data)}.")
    check_device(device)
    require_writable_folder(folder)
    cut = len(data) - len(data) // 6
    shop = Workshop(folder, data[:cut], data[cut:], recipe, device)
    content = {"images": torch.from_numpy(data.images), "labels": torch.from_numpy(data.labels)}
    manifest = {"labels": list("0123456789"), "preparation": "digits", "data": fingerprint(content)}
    if not part_path(folder, MANIFEST).exists():
        shop.write(MANIFEST, Part({}, manifest))
    found = shop.read(MANIFEST).record
    if found.get("data") != manifest["data"] or found.get("recipe") != vars(recipe):
        raise UserError(f"{folder} holds a model of other data or settings. Choose another folder.")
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
