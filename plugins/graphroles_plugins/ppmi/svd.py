"""A randomised SVD (Halko, Martinsson and Tropp, 2011) whose products run in blocks."""

import numpy as np

from graphroles import Array, Matrix, Run, kernel

OVERSAMPLING = 16


def leading_axes(matrix: Matrix, rank: int, iterations: int, run: Run) -> tuple[Array, Array]:
    """At most `rank` left singular vectors of a float32 CSR matrix, and their singular values."""
    transposed, width = matrix.T.tocsr(), min(rank + OVERSAMPLING, matrix.shape[1])
    tall = np.random.default_rng(run.seed).standard_normal((matrix.shape[1], width), np.float32)
    for _ in range(iterations):
        tall = product(matrix, tall, run)
        tall = product(transposed, tall, run)
        tall, _ = _orthonormal(tall, width, run)
    del transposed
    tall = product(matrix, tall, run)
    return _orthonormal(tall, rank, run)


def product(matrix: Matrix, dense: Array, run: Run) -> Array:
    """`matrix @ dense`, on the run's threads."""
    result = np.zeros((matrix.shape[0], dense.shape[1]), np.float32)

    def multiply(block: slice) -> None:
        indptr = matrix.indptr[block.start : block.stop + 1].astype(np.int64)
        _add_product(indptr, matrix.indices, matrix.data, dense, result[block])

    size = min(len(result) // 16 + 64, 4096)
    list(run.local.map(multiply, len(result), size=size, label="Factorising"))
    return result


def _orthonormal(tall: Array, rank: int, run: Run) -> tuple[Array, Array]:
    """The leading left singular vectors and values, by way of the small Gram matrix."""

    def gram(block: slice) -> Array:
        rows = tall[block].astype(float)
        return np.asarray(rows.T @ rows)

    squares, axes = np.linalg.eigh(sum(run.local.map(gram, len(tall))))
    kept = np.flatnonzero(squares > 1e-11 * squares.max(initial=0))[::-1][:rank]
    values = np.sqrt(squares[kept])
    turn = (axes[:, kept] / values).astype(np.float32)
    left = np.empty((len(tall), len(kept)), np.float32)
    list(run.local.map(lambda block: np.matmul(tall[block], turn, out=left[block]), len(tall)))
    return left, values.astype(np.float32)


@kernel
def _add_product(indptr: Array, indices: Array, values: Array, dense: Array, out: Array) -> None:
    for row in range(len(out)):
        # Four rows are fetched together, so that their cache misses overlap.
        rest = indptr[row + 1] - (indptr[row + 1] - indptr[row]) % 4
        for at in range(indptr[row], rest, 4):
            a, b, c, d = indices[at], indices[at + 1], indices[at + 2], indices[at + 3]
            w, x, y, z = values[at], values[at + 1], values[at + 2], values[at + 3]
            for column in range(dense.shape[1]):
                first = w * dense[a, column] + x * dense[b, column]
                out[row, column] += first + (y * dense[c, column] + z * dense[d, column])
        for at in range(rest, indptr[row + 1]):
            a, w = indices[at], values[at]
            for column in range(dense.shape[1]):
                out[row, column] += w * dense[a, column]
