"""Reads many files or frames, a few ahead on other threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import torch

from engine.common.arrays import Picture
from engine.common.errors import UserError
from engine.sources.pictures import WORKING_SIDE, Source, read_picture


def read_ahead[Made](
    sources: Iterable[Source], then: Callable[[Picture], Made], side: int = WORKING_SIDE
) -> Iterator[Made | UserError]:
    """For each source in order, `then` of its picture, or the reason why it cannot be read."""

    def attempt(source: Source) -> Made | UserError:
        try:
            return then(read_picture(source, side))
        except UserError as error:
            return error

    return map_ahead(attempt, sources)


def map_ahead[Item, Made](work: Callable[[Item], Made], items: Iterable[Item]) -> Iterator[Made]:
    """`work` of each item in order, with the next few already under way."""
    # Few, since each may hold a huge picture while it decodes.
    workers = min(torch.get_num_threads(), 4)
    waiting: deque[Future[Made]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > workers:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
