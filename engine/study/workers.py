"""Runs a study's tasks on joblib: on this machine's cores, or on a Dask cluster."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain
from typing import Any

import cv2
import joblib

from engine.common.errors import UserError
from engine.common.processes import worker_processes

Runner = Callable[[Iterable[Callable[[], Any]]], Iterator[Any]]


@contextmanager
def open_workers(count: int | None, scheduler: str | None) -> Iterator[Runner]:
    """A function that runs tasks on the workers, and yields their results in order."""
    with ExitStack() as stack:
        if scheduler:
            stack.enter_context(_connect(scheduler))
            stack.enter_context(joblib.parallel_config("dask"))

        def run(tasks: Iterable[Callable[[], Any]]) -> Iterator[Any]:
            # A task carries its data within itself. As arguments, Dask would keep them on one
            # worker only, and losing that worker would lose the run.
            parallel = worker_processes(count or -1, return_as="generator", max_nbytes=None)
            results = parallel(joblib.delayed(partial(_on_one_thread, task))() for task in tasks)
            stack.callback(_abandon, results)
            yield from chain(results)  # so that only `_abandon` closes it

        yield run


def _on_one_thread(task: Callable[[], Any]) -> Any:
    """There is a worker on every core already. A lone worker is the caller's own process."""
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        return task()
    finally:
        cv2.setNumThreads(threads)


def _abandon(results: Any) -> None:
    with warnings.catch_warnings(action="ignore"):  # that a cancelled run had tasks left
        results.close()


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise UserError(
            "A cluster needs the 'cluster' extra. In the project's folder, run "
            '`scripts/setup --all` or `pip install ".[cluster]"`.'
        ) from error
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise UserError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`."
        ) from error
    try:
        client.wait_for_workers(1, timeout=30)
    except TimeoutError as error:
        client.close()
        raise UserError(
            f"The scheduler has no workers. Start one with `dask worker {address}`."
        ) from error
    return client
