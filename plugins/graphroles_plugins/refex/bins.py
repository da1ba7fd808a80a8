"""Vertical logarithmic binning, by which ReFeX prunes columns and role2vec types nodes."""

from __future__ import annotations

import graphroles


def logarithmic_tops(column: graphroles.Array, share: float = 0.5) -> graphroles.Array:
    """The largest value of each bin, which takes the lowest `share` of the nodes left."""
    import numpy as np

    rest, tops = np.sort(column), []
    while len(rest):
        tops.append(rest[max(int(len(rest) * share), 1) - 1])
        rest = rest[np.searchsorted(rest, tops[-1], "right") :]  # a bin takes in its ties
    return np.array(tops)
