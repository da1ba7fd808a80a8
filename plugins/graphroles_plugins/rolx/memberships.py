"""Memberships of fitted factors, by non-negative least squares.

scikit-learn stops when a whole batch has converged, which would make a node's vector depend on
the nodes beside it. Here every row gets the same number of sweeps.
"""

import numpy as np

from graphroles import Array, Matrix, State, kernel

SWEEPS = 50
LANES = 64


def memberships(features: Matrix, state: State) -> Array:
    factors = state["factors"]
    axes = (factors * state["scale"]).T
    return _descend(features @ axes - state["floor"] @ axes, factors @ factors.T)


@kernel
def _descend(overlaps: Array, gram: Array) -> Array:
    """Coordinate descent for factors of unit length, on many rows at once so that it vectorises."""
    count, rank = overlaps.shape
    result = np.empty((count, rank), np.float32)
    shares, rest = np.empty((rank, LANES)), np.empty(LANES)
    wanted = np.zeros((rank, LANES))
    for first in range(0, count, LANES):
        rows = min(LANES, count - first)
        for factor in range(rank):
            for lane in range(LANES):
                shares[factor, lane] = 0
                wanted[factor, lane] = overlaps[first + min(lane, rows - 1), factor]
        for _ in range(SWEEPS):
            for factor in range(rank):
                for lane in range(LANES):
                    rest[lane] = wanted[factor, lane] + shares[factor, lane]
                for other in range(rank):
                    overlap = gram[factor, other]
                    for lane in range(LANES):
                        rest[lane] -= overlap * shares[other, lane]
                for lane in range(LANES):
                    shares[factor, lane] = max(rest[lane], 0.0)
        for lane in range(rows):
            for factor in range(rank):
                result[first + lane, factor] = shares[factor, lane]
    return result
