"""Spreads NumPy work over the cores, in whole pieces."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache

import torch
from threadpoolctl import ThreadpoolController


class _SerialProducts:
    """Keeps each of NumPy's matrix products on the thread that asks for it. The setting belongs
    to the whole process, so the first caller makes it and the last one restores it."""

    def __init__(self) -> None:
        self._lock, self._limit, self._callers = threading.Lock(), ExitStack(), 0

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._callers:
                self._limit.enter_context(_blas_libraries().limit(limits=1))
            self._callers += 1
        try:
            yield
        finally:
            with self._lock:
                self._callers -= 1
                if not self._callers:
                    self._limit.close()


_serial_products = _SerialProducts()


@cache
def _blas_libraries() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@cache
def _helpers(process: int) -> ThreadPoolExecutor:
    """Starting threads for each call would cost a tenth of a short one. A forked process has
    none of its parent's threads, so each process has a pool of its own."""
    return ThreadPoolExecutor(os.cpu_count(), "helper")


def side_by_side[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item]
) -> list[Result]:
    """The result of `work` on each item, on as many threads as torch is allowed."""
    waiting = deque(enumerate(items))
    results: dict[int, Result] = {}

    def take_turns() -> None:
        while True:
            try:
                place, item = waiting.popleft()
            except IndexError:
                return
            results[place] = work(item)

    threads = min(torch.get_num_threads(), len(items))
    with _serial_products():
        helping = [_helpers(os.getpid()).submit(take_turns) for _ in range(threads - 1)]
        try:
            take_turns()
        finally:
            waiting.clear()
            for helper in helping:
                if not helper.cancel():
                    helper.result()
    return [results[place] for place in range(len(items))]
