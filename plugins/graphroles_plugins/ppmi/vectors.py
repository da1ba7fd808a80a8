"""From the matrix of mutual information to vectors."""

import numpy as np

from graphroles import Array, Matrix, Run

from .svd import leading_axes, product


def factorise(matrix: Matrix, rank: int, iterations: int, unit: bool, run: Run) -> Array:
    """The leading left singular vectors, each scaled by the root of its singular value."""
    vectors, values = leading_axes(matrix, rank, iterations, run)
    vectors *= np.sqrt(values)
    return _to_unit(vectors) if unit else vectors


def smooth(vectors: Array, counts: Matrix, share: float, unit: bool, run: Run) -> Array:
    """Averaging over a row's contexts damps the sampling noise in the trailing dimensions."""
    means = product(counts, vectors, run)
    means /= np.maximum(counts.sum(axis=1), 1)[:, None]
    means = _to_unit(means) if unit else means
    means -= vectors
    means *= share
    vectors += means
    return _to_unit(vectors) if unit else vectors


def _to_unit(vectors: Array) -> Array:
    vectors /= np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-12)[:, None]
    return vectors
