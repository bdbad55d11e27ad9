"""What is known about each image's noise. This is all that a method gets to see."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from engine.common.arrays import Floats, Ints
from engine.common.errors import UserError
from engine.noise.injector import CLEAN, Noise
from engine.noise.kinds import KINDS, Kinds

NO_ANCHOR = -1
MAX_READING = 2


@dataclass(frozen=True)
class Readings:
    """One reading of the noise for each image of a batch."""

    kind_names: tuple[str, ...]
    kind: Ints  # index into `kind_names`
    level: Floats
    # The level with some slack in it. It decides sets and polarity, so that they do not flap.
    steady: Floats
    # Where self-calibration would take the image: see `Calibrator`.
    anchor: Ints
    mean: Floats
    contrast: Floats

    @classmethod
    def told(cls, noise: Noise, count: int) -> Readings:
        """The readings of `count` images that are known to be in this noise."""
        level, anchor = np.full(count, float(noise.level)), np.full(count, NO_ANCHOR)
        kind = np.zeros(count, int)
        return cls((noise.kind,), kind, level, level, anchor, np.zeros(count), np.ones(count))

    def __len__(self) -> int:
        return len(self.kind)

    def __getitem__(self, rows: slice | Ints) -> Readings:
        arrays = (getattr(self, field.name)[rows] for field in fields(self)[1:])
        return Readings(self.kind_names, *arrays)

    def noise(self, row: int) -> Noise:
        """One image's kind and level."""
        return Noise(self.kind_names[self.kind[row]], float(self.level[row]))


@dataclass(frozen=True)
class Sensor:
    """The paper's outside sensor. It reports the true level, or always says `reading`."""

    reading: float | None = None

    def __post_init__(self) -> None:
        if not 0 <= (self.reading or 0) <= MAX_READING:
            raise UserError(f"A sensor's reading goes from 0 to {MAX_READING}.")

    def reports(self, stack: Sequence[Noise], kinds: Kinds = KINDS) -> Noise:
        """What the sensor says of this noise. Of two kinds, it names the one further into its
        range."""
        true = max(stack, key=lambda noise: noise.level / kinds[noise.kind].top, default=CLEAN)
        if self.reading is not None:
            return Noise(true.kind, self.reading)
        return true if true.changes_pixels else CLEAN

    def __str__(self) -> str:
        return "sensor" if self.reading is None else f"sensor says {self.reading:g}"
