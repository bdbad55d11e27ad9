"""How a figure was made: the command, the program's version and the model's fingerprint."""

import os
import shlex
from dataclasses import dataclass, field, replace
from pathlib import Path

from engine.common.version import program_version

# A word of a command line. Paths are told apart, since they can name the user.
Word = str | Path


@dataclass(frozen=True)
class Recipe:
    """What a reader needs to make a figure again."""

    # What follows `biasswitch` on the command line.
    words: tuple[Word, ...]
    fingerprint: str = ""
    version: str = field(default_factory=program_version)

    def extended(self, *words: Word) -> Recipe:
        """The recipe with more options on its command line."""
        return replace(self, words=(*self.words, *words))

    @property
    def command(self) -> str:
        """The line for this machine, quoted for a POSIX shell."""
        return shlex.join(["biasswitch", *map(str, self.words)])

    @property
    def public(self) -> str:
        """The whole recipe as lines of text, with no home folder or user name in its paths."""
        words = (public_path(word) if isinstance(word, Path) else word for word in self.words)
        lines = [f"command: {shlex.join(['biasswitch', *words])}", f"version: {self.version}"]
        lines += [f"model fingerprint: {self.fingerprint}"] * bool(self.fingerprint)
        return "\n".join(lines).encode(errors="backslashreplace").decode()


def public_path(path: Path) -> str:
    """The path with `~` for the home folder. If it still names the user, its last part alone."""
    home, whole = Path.home(), Path(os.path.abspath(path))
    if path.is_absolute() or home.name in path.parts:
        for folder in (home, home.resolve()):
            if whole.is_relative_to(folder):
                path = "~" / whole.relative_to(folder)
    return path.name if home.name in path.parts else path.as_posix()


def options(**values: object) -> list[Word]:
    """Options by name: True is a flag, a tuple has commas, and None, False and "" are left out."""
    words: list[Word] = []
    for name, value in values.items():
        if value is None or value is False or value == "":
            continue
        words.append(f"--{name.replace('_', '-')}")
        if isinstance(value, tuple):
            words.append(",".join(map(exactly, value)))
        elif value is not True:
            words.append(value if isinstance(value, Path) else exactly(value))
    return words


def exactly(value: object) -> str:
    """A value as it is typed. A number keeps all its digits, and None is nothing."""
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    return "" if value is None else str(value)
