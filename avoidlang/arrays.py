"""The arrays in which scores are kept, and their means."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


def means_by(places: Ints, values: Floats, size: int) -> Floats:
    """The mean of the known values at each place. Sums run in row order, so the last digit is repeatable."""
    known = np.isfinite(values)
    if not known.all():
        places, values = places[known], values[known]
    with np.errstate(invalid="ignore"):
        return np.bincount(places, values, size) / np.bincount(places, minlength=size)
