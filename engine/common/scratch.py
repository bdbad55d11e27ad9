"""Working memory for a chain of array operations. Fresh pages from the system would cost as much
as the arithmetic on them."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from engine.common.arrays import Floats


class Scratch:
    """Two float32 buffers that take turns: each step reads the last one's and writes the other.
    An array from here is overwritten by the next but one."""

    def __init__(self) -> None:
        self._buffers = [np.empty(0, np.float32)] * 2

    def next(self, *shape: int) -> Floats:
        """An array of this shape, with any values."""
        self._buffers.reverse()
        size = math.prod(shape)
        if self._buffers[0].size < size:
            self._buffers[0] = np.empty(size, np.float32)
        return self._buffers[0][:size].reshape(shape)

    def copy(self, values: np.ndarray) -> Floats:
        """The values, contiguous."""
        copied = self.next(*values.shape)
        copied[...] = values
        return copied

    def product(self, left: Floats, right: Floats) -> Floats:
        """`left @ right`, where `right` has all the batch axes."""
        out = self.next(*right.shape[:-2], left.shape[-2], right.shape[-1])
        np.matmul(left, right, out=out)
        return out


_idle: list[Scratch] = []


@contextmanager
def borrowed_scratch() -> Iterator[Scratch]:
    """A scratch that no other thread has, which is kept for the next caller."""
    try:
        scratch = _idle.pop()
    except IndexError:
        scratch = Scratch()
    yield scratch
    _idle.append(scratch)
