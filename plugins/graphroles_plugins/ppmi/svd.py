"""A randomised SVD (Halko, Martinsson and Tropp, 2011) whose sparse products run in blocks."""

import numpy as np

from graphroles import Array, Matrix, Run, kernel

OVERSAMPLING = 16
ITERATIONS = 2


def factorise(matrix: Matrix, rank: int, unit: bool, run: Run) -> Array:
    """The leading left singular vectors, each scaled by the root of its singular value."""
    transposed = matrix.T.tocsr()
    shape = matrix.shape[1], min(rank + OVERSAMPLING, matrix.shape[1])
    right = np.random.default_rng(run.seed).standard_normal(shape, np.float32)
    for _ in range(ITERATIONS):
        right = _orthonormal(_product(transposed, _product(matrix, right, run), run))[0]
    left, values = _orthonormal(_product(matrix, right, run))
    vectors: Array = left[:, :rank] * np.sqrt(values[:rank])
    if unit:
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return vectors


def _orthonormal(tall: Array) -> tuple[Array, Array]:
    """The left singular vectors and values, by way of the small Gram matrix."""
    blocks = (tall[start : start + 8192].astype(float) for start in range(0, len(tall), 8192))
    squares, axes = np.linalg.eigh(sum(block.T @ block for block in blocks))
    kept = np.flatnonzero(squares > 1e-11 * squares.max(initial=0))[::-1]
    values = np.sqrt(squares[kept])
    return tall @ (axes[:, kept] / values).astype(np.float32), values.astype(np.float32)


def _product(matrix: Matrix, dense: Array, run: Run) -> Array:
    product = np.zeros((matrix.shape[0], dense.shape[1]), np.float32)

    def multiply(block: slice) -> None:
        indptr = matrix.indptr[block.start : block.stop + 1]
        _add_product(indptr, matrix.indices, matrix.data, dense, product[block])

    list(run.local.map(multiply, len(product), size=512, label="Factorising"))
    return product


@kernel
def _add_product(indptr: Array, indices: Array, values: Array, dense: Array, out: Array) -> None:
    for row in range(len(out)):
        for entry in range(indptr[row], indptr[row + 1]):
            other, value = indices[entry], values[entry]
            for column in range(dense.shape[1]):
                out[row, column] += value * dense[other, column]
