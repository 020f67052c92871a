"""The little statistics that explanations and impact share."""

from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Mask = NDArray[np.bool_]

NORMAL = NormalDist()


def critical_t(chance: float, freedom: float) -> float:
    """What Student's t exceeds with this chance, by Fisher's expansion: within 1 % from 20 degrees of freedom."""
    z = -NORMAL.inv_cdf(chance)
    return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)


def jackknife_error(left_out: Floats) -> float:
    """A figure's standard error, from its values when each of some independent groups is left out in turn."""
    return float(np.sqrt((len(left_out) - 1) * np.var(left_out)))


def ratio(top: Floats | float, bottom: Floats | float) -> Floats:
    """0 where there is nothing to divide by."""
    known = np.greater(bottom, 1e-9)
    return np.where(known, top / np.where(known, bottom, 1), 0.0)
