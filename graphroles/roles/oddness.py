"""How badly a node fits its role.

Members of a role differ most in size. Such usual differences count for little, so that a node which
is merely large doesn't stand out, and one that differs in a way of its own does.
"""

import numpy as np

from ..compute.arrays import Array
from .lineage import Centre

AXES = 8
OUTLYING = 3.0
"""A node this many times its role's usual distance from the centre scores 0.5."""


def centre_of(
    vector: Array, members: Array, sizes: Array, slight: float, kind: str | None
) -> Centre:
    """`members` stand for `sizes` nodes. `slight` is a variance too small to matter."""
    offsets, shares = members - vector, sizes / max(sizes.sum(), 1)
    variances, directions = np.linalg.eigh((offsets.T * shares) @ offsets)
    variances, directions = np.maximum(variances[::-1], 0), directions.T[::-1]
    # What remains along an axis is as if it varied no more than the average direction.
    discounts = np.maximum(1 - (variances.mean() + slight) / (variances + slight), 0)
    axes = np.zeros((AXES, len(vector)), np.float32)
    axes[: len(directions)] = (np.sqrt(discounts)[:, None] * directions)[:AXES]
    usual = shares @ _squares(offsets, axes)
    return Centre(vector, float(np.float32(OUTLYING * np.sqrt(usual + slight))), kind, axes)


def outlier_scores(vectors: Array, centre: Centre) -> Array:
    squares = _squares(vectors - centre.vector, centre.axes)
    scores: Array = squares / (squares + centre.radius**2)
    return scores


def _squares(offsets: Array, axes: Array | None) -> Array:
    squares: Array = np.einsum("ij,ij->i", offsets, offsets)
    return (
        squares
        if axes is None
        else np.maximum(squares - np.square(offsets @ axes.T).sum(axis=1), 0)
    )
