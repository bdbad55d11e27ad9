"""Seeded noise injection."""

import zlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from engine.common.arrays import Floats, Images, in_pieces
from engine.common.errors import UserError
from engine.noise.kinds import KINDS, Kinds, NoiseKind

_PIECE_PIXELS = 200_000


class Noise(NamedTuple):
    """A kind of noise, by name, at one level."""

    kind: str
    level: float

    @property
    def needs_foreground(self) -> bool:
        """Whether it repaints the image from its clean foreground, as only built-in kinds do."""
        return self.kind in KINDS and KINDS[self.kind].needs_foreground

    @property
    def changes_pixels(self) -> bool:
        """Whether injecting it does anything."""
        return self.level > 0 or self.needs_foreground

    def __str__(self) -> str:
        return f"{self.kind} {self.level:.2f}"


CLEAN = Noise("gaussian", 0.0)


def noise_kind(name: str, kinds: Kinds = KINDS) -> NoiseKind:
    """The kind of that name. An unknown name raises UserError."""
    if name not in kinds:
        raise UserError(f"There is no noise kind '{name}'. Choose from: {', '.join(kinds)}.")
    return kinds[name]


def check_noise(stack: Sequence[Noise], on_frame: bool = False, kinds: Kinds = KINDS) -> None:
    """Raises UserError if these noises cannot be injected, one after the other."""
    for position, (name, level) in enumerate(stack):
        kind = noise_kind(name, kinds)
        if not 0 <= level <= kind.top:
            raise UserError(f"A {name} level goes from 0 to {kind.top:g}; {level:g} is outside.")
        if kind.needs_foreground and (position > 0 or on_frame):
            raise UserError(f"{name} noise needs the clean, prepared digit, so it must come first.")


def seeded(seed: int, purpose: str) -> Generator:
    """A generator for each purpose, so that one use never shifts another's numbers."""
    return np.random.default_rng([seed, zlib.crc32(purpose.encode())])


def through_camera(images: Images, change: Callable[[Floats], Floats]) -> Images:
    """Apply `change` to pixels in [0, 1], then clamp and round to 8 bits as a camera does."""
    pixels = images if images.ndim == 4 else images[..., None]
    changed = change(pixels * np.float32(1 / 255)) * np.float32(255)
    np.rint(changed.clip(0, 255, out=changed), out=changed)
    return changed.astype(np.uint8).reshape(images.shape)


def corrupt(
    images: Images, kind: str, level: float | Floats, rng: Generator, kinds: Kinds = KINDS
) -> Images:
    """The images in one kind of noise, at one level or at a level for each image."""
    levels = np.asarray(level, np.float32).reshape(-1, 1, 1, 1)
    return through_camera(images, lambda pixels: kinds[kind].corrupt(pixels, levels, rng))


class Injector:
    """Fresh noise for each image of a stream; the same seed replays all of it."""

    def __init__(self, seed: int, kinds: Kinds = KINDS) -> None:
        self._seed, self._kinds = seed, kinds
        self._generators: dict[str, Generator] = {}

    def __call__(self, images: Images, stack: Sequence[Noise]) -> Images:
        """The stream's next images, in each noise of `stack` in turn."""
        for position, (kind, level) in enumerate(stack):
            if len(images) and stack[position].changes_pixels:
                purpose = f"{position}:{kind}"
                if purpose not in self._generators:
                    self._generators[purpose] = seeded(self._seed, purpose)
                rng = self._generators[purpose]
                # In pieces, since the arithmetic takes many times the images' own memory.
                pieces = in_pieces(images, _PIECE_PIXELS)
                images = np.concatenate(
                    [corrupt(piece, kind, level, rng, self._kinds) for piece in pieces]
                )
        return images
