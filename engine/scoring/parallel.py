"""How the work is shared among the cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import torch

from engine.switching.model import Model

_ALL_THREADS = torch.get_num_threads()


def leave_a_core(for_window: bool) -> None:
    """Gives torch all cores, or all but one that the window needs for a quick stream's plots."""
    torch.set_num_threads(max(1, _ALL_THREADS - for_window))


def each_stream[Item, Result](
    model: Model, work: Callable[[Item], Result], items: Sequence[Item]
) -> list[Result]:
    """The result of `work` on each item. A quick network cannot keep several threads busy, so there
    each thread takes whole items, for as long as there is one for every thread."""
    threads = torch.get_num_threads()
    shared = len(items) - len(items) % threads if model.abilities.quick and threads > 1 else 0
    results = []
    if shared:
        pool = ThreadPoolExecutor(threads)
        torch.set_num_threads(1)
        try:
            results = list(pool.map(work, items[:shared]))
        finally:
            pool.shutdown(cancel_futures=True)
            torch.set_num_threads(threads)
    return results + [work(item) for item in items[shared:]]
