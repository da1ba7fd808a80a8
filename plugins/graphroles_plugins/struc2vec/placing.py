"""Places any node among the representatives whose rings are nearest to its own."""

import numpy as np
from scipy.spatial import KDTree

from graphroles import Array, kernel

from .sequences import Sequences, distances

LAYER_DECAY = 0.5


def place(rings: Sequences, known: Sequences, vectors: Array, anchors: int) -> Array:
    count, anchors = len(rings.bounds), min(anchors, len(vectors))
    nearest = KDTree(known.summaries).query(rings.summaries, anchors)[1].reshape(count, anchors)
    summed = distances(rings, known, np.arange(count).repeat(anchors), nearest.ravel())
    return _blend(summed.reshape(count, anchors, -1), nearest, vectors)


@kernel
def _blend(summed: Array, nearest: Array, vectors: Array) -> Array:
    """Each layer shares its vote among the anchors, by inverse squared distance.

    The walks' exp(-distance) would give the nearest anchor everything, and unlike nodes one vector.
    """
    placed = np.zeros((len(nearest), vectors.shape[1]), np.float32)
    anchors = nearest.shape[1]
    shares, closeness = np.empty(anchors), np.empty(anchors)
    for row in range(len(nearest)):
        shares[:] = 0
        vote, votes = 1.0, 0.0
        for layer in range(summed.shape[2]):
            total = 0.0
            for anchor in range(anchors):
                closeness[anchor] = 1 / (0.5 + summed[row, anchor, layer]) ** 2
                total += closeness[anchor]
            if total == 0:
                break
            for anchor in range(anchors):
                shares[anchor] += vote * closeness[anchor] / total
            vote, votes = vote * LAYER_DECAY, votes + vote
        for anchor in range(anchors):
            share, other = np.float32(shares[anchor] / votes), nearest[row, anchor]
            for column in range(vectors.shape[1]):
                placed[row, column] += share * vectors[other, column]
    return placed
