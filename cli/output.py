"""Results go to standard output; progress and warnings go to standard error."""

import json
import sys
from collections.abc import Mapping, Sequence
from typing import Any, Self, override

from engine.common.progress import Progress


class Bar(Progress):
    """Shows only on a terminal, and only once a task has taken a moment."""

    def __init__(self) -> None:
        self._bar: Any = None

    @override
    def begin(self, task: str, total: int) -> None:
        from tqdm import tqdm

        self.__exit__()
        self._bar = tqdm(desc=task, total=total, delay=0.5, leave=False, disable=None)

    @override
    def advance(self, amount: int = 1) -> None:
        if amount:  # none is only a chance to cancel, which may come from any thread
            self._bar.update(amount)

    @override
    def warn(self, message: str) -> None:
        from tqdm import tqdm

        tqdm.write(f"biasswitch: {message}", sys.stderr)

    def say(self, message: str) -> None:
        """Tells the user something that is no result and no fault, such as what data was found."""
        from tqdm import tqdm

        tqdm.write(message, sys.stderr)

    def found(self, description: str) -> None:
        """Tells the user what a data set turned out to be."""
        self.say(f"Found {description}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._bar is not None:
            self._bar.close()


def print_json(records: Sequence[Mapping[str, object]]) -> None:
    """Prints one JSON array, with a line for each record."""
    print("[" + ",\n ".join(map(json.dumps, records)) + "]")


def print_text(text: object) -> None:
    """Prints text, escaping any character of a file's name that the terminal lacks."""
    encoding = sys.stdout.encoding or "utf-8"
    print(str(text).encode(encoding, "backslashreplace").decode(encoding))


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Prints columns: the first set to the left, and the others to the right."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    for first, *rest in (header, *rows):
        print_text("  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]))


def print_paths(paths: Sequence[object], as_json: bool) -> None:
    """Prints the paths that a command wrote."""
    if as_json:
        print_json([{"path": str(path)} for path in paths])
    else:
        for path in paths:
            print_text(path)
