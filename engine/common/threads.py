"""Spreads NumPy work over the cores, in whole pieces."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TypeVar

import torch
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")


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


def side_by_side(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """The result of `work` on each item, on as many threads as torch is allowed."""
    threads = min(torch.get_num_threads(), len(items))
    with _serial_products():
        if threads < 2:
            return [work(item) for item in items]
        with ThreadPoolExecutor(threads) as pool:
            return list(pool.map(work, items))
