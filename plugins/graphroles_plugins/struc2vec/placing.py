"""Places any node among the representatives whose rings are nearest to its own."""

import os
import numpy as np
from scipy.spatial import KDTree

from graphroles import Array, kernel

from .sequences import Sequences, distances

P = dict(power=1.0, soft=0.1, decay=1.0)


def place(rings: Sequences, known: Sequences, vectors: Array, anchors: int) -> Array:
    count, anchors = len(rings.bounds), min(anchors, len(vectors))
    nearest = KDTree(known.summaries).query(rings.summaries, anchors)[1].reshape(count, anchors)
    summed = distances(rings, known, np.arange(count).repeat(anchors), nearest.ravel())
    return _blend(
        summed.reshape(count, anchors, -1), nearest, vectors, P["power"], P["soft"], P["decay"]
    )


@kernel
def _blend(
    summed: Array, nearest: Array, vectors: Array, power: float, soft: float, decay: float
) -> Array:
    placed = np.zeros((len(nearest), vectors.shape[1]), np.float32)
    shares = np.empty(nearest.shape[1])
    for row in range(len(nearest)):
        shares[:] = 0
        for layer in range(summed.shape[2]):
            total = 0.0
            for anchor in range(len(shares)):
                total += (soft + summed[row, anchor, layer]) ** -power
            if total > 0:
                for anchor in range(len(shares)):
                    shares[anchor] += (
                        (soft + summed[row, anchor, layer]) ** -power / total * decay**layer
                    )
        for anchor in range(len(shares)):
            share, other = np.float32(shares[anchor] / shares.sum()), nearest[row, anchor]
            for column in range(vectors.shape[1]):
                placed[row, column] += share * vectors[other, column]
    return placed
