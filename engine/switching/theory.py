"""The paper's Eq. 5, in the units of a neuron's response."""

import numpy as np

from engine.common.arrays import Floats


def predicted_shift(
    clean: Floats, threshold: float, noise_mean: float, noise_variance: float
) -> float:
    """How far noise moves the best threshold. NaN if the neuron always or never fires.

    S is the filter, scaled so that its response is the gap between the mean clean responses
    above and below `threshold`. Dividing Eq. 5 by that scale leaves the noise's mean response,
    plus its variance over the gap times the log of the priors' ratio.
    """
    present = clean > threshold
    share = present.mean()
    if share in (0, 1):
        return np.nan
    gap = (clean.mean(where=present) - clean.mean()) / (1 - share)
    return float(noise_mean + noise_variance / gap * np.log((1 - share) / share))
