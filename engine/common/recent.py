"""A small cache for one object's large arrays."""

from collections.abc import Callable, Hashable


class Recent[Value]:
    """Keeps the last few values. Unlike `lru_cache` on a method, it makes no reference cycle, so
    the arrays go when their owner does."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._values: dict[Hashable, Value] = {}

    def get(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """The value for `key`, which is made only if it is not among the recent ones."""
        value = self._values.pop(key, None)
        self._values[key] = value = make() if value is None else value
        for old in list(self._values)[: -self._size]:
            self._values.pop(old, None)
        return value
