"""From the matrix of mutual information to vectors."""

import numpy as np

from graphroles import Array, Matrix, Run, leading_axes, product


def factorise(matrix: Matrix, rank: int, iterations: int, unit: bool, run: Run) -> Array:
    """The leading left singular vectors, each scaled by the root of its singular value."""
    vectors, values = leading_axes(matrix, rank, iterations, run)

    def scale(block: slice) -> None:
        vectors[block] = _scaled(vectors[block] * np.sqrt(values), unit)

    list(run.local.map(scale, len(vectors), size=2048))
    return vectors


def smooth(vectors: Array, counts: Matrix, share: float, unit: bool, run: Run) -> Array:
    """Averaging over a row's contexts damps the sampling noise in the trailing dimensions."""
    sums, totals = product(counts, vectors, run), np.maximum(counts.sum(axis=1), 1)

    def blend(block: slice) -> None:
        means = _scaled(sums[block] / totals[block, None], unit)
        vectors[block] = _scaled((1 - share) * vectors[block] + share * means, unit)

    list(run.local.map(blend, len(vectors), size=2048))
    return vectors


def _scaled(rows: Array, unit: bool) -> Array:
    if unit:
        rows /= np.maximum(np.sqrt(np.einsum("ij,ij->i", rows, rows)), 1e-12)[:, None]
    return rows
