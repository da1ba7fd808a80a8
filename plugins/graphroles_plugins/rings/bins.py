"""The degrees that the columns of the rings stand for."""

from __future__ import annotations

import graphroles


def bin_degrees(bins_per_doubling: int) -> graphroles.Array:
    """The degree that each bin stands for: the geometric middle of the whole numbers in it."""
    import numpy as np

    if bins_per_doubling == 0:
        return np.arange(2**14, dtype=float)
    lowest = np.ceil(2.0 ** (np.arange(128) / bins_per_doubling))
    return np.append(0, np.sqrt(lowest[:-1] * np.maximum(lowest[1:] - 1, lowest[:-1])))
