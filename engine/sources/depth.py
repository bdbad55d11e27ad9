"""Turns pixels of any bit depth into 8 bits, at their true brightness."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# Cameras keep 10, 12 or 14 bits in 16, and programs keep 0 to 1 or 0 to 255 in any type.
_WHITES = (1, 255, 1023, 4095, 16383, 65535)
_SAMPLED = 1 << 20


def white_of(values: NDArray[Any]) -> float:
    """The value that stands for white, which no file states: the least usual one that fits."""
    sample = values[:: max(1, min(values.size // _SAMPLED, len(values) // 64))]
    if values.dtype.kind == "f":
        lit = sample[np.isfinite(sample) & (sample > 0)]
        if (lit % 1).any():
            # Resampling and noise overshoot white a little, and a highlight by far.
            bright = float(np.percentile(lit, 95))
            return next(
                (top for top in _WHITES if bright <= top * (4 if top == 1 else 1.5)), bright
            )
        peak = float(lit.max(initial=0))
    else:
        peak = float(values.max())
        # Eight bits that were widened to 16 are on the full scale, however dark they are.
        if 255 < peak <= 65535 and sample.any() and not (sample.astype(np.int32) % 257).any():
            return 65535
    return next((top for top in _WHITES if peak <= top), peak)


def eight_bits(values: NDArray[Any], white: float) -> NDArray[np.uint8]:
    """The values on a scale where `white` is 255. Those outside it are clipped."""
    scaled = np.nan_to_num(values.astype(np.float32), copy=False, posinf=0, neginf=0)
    scaled *= 255 / white
    return np.rint(scaled, out=scaled).clip(0, 255, out=scaled).astype(np.uint8)
