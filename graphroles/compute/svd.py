"""A randomised SVD (Halko, Martinsson and Tropp, 2011) that works within two tall arrays."""

import numpy as np

from .arrays import Array, Matrix
from .products import product, tall_array, transposed_product
from .run import Run

OVERSAMPLING = 16
RANDOM_ROWS = 2**12


def leading_axes(matrix: Matrix, rank: int, iterations: int, run: Run) -> tuple[Array, Array]:
    """At most `rank` left singular vectors of a float32 CSR matrix, and their singular values."""
    width = min(rank + OVERSAMPLING, matrix.shape[1])
    left, right = _random_mixtures(matrix, width, run), tall_array(matrix.shape[1], width)
    for _ in range(iterations):
        transposed_product(matrix, left, run, right)
        turn, _ = _to_orthonormal(right, width, run)
        _multiply(right, np.pad(turn, ((0, 0), (0, width - turn.shape[1]))), run, right)
        product(matrix, right, run, left)
    turn, values = _to_orthonormal(left, rank, run)
    del right
    return _multiply(left, turn, run, tall_array(len(left), len(values))), values


def _random_mixtures(matrix: Matrix, width: int, run: Run) -> Array:
    """The product with a random matrix that fits the cache: a few rows, under random signs."""
    random, count = np.random.default_rng(run.seed), matrix.shape[1]
    distinct = random.standard_normal((min(count, RANDOM_ROWS), width), np.float32)
    rows = random.permutation(count) % RANDOM_ROWS + len(distinct) * random.integers(2, size=count)
    return product(matrix, np.vstack([distinct, -distinct]), run, rows=rows.astype(np.int32))


def _to_orthonormal(tall: Array, rank: int, run: Run) -> tuple[Array, Array]:
    """The factor that turns `tall` into its leading left singular vectors, and their values."""

    def gram(block: slice) -> Array:
        rows = tall[block].astype(float)
        return np.asarray(rows.T @ rows)

    squares, axes = np.linalg.eigh(sum(run.local.map(gram, len(tall), size=2048)))
    kept = np.flatnonzero(squares > 1e-11 * squares.max(initial=0))[::-1][:rank]
    values = np.sqrt(squares[kept])
    return (axes[:, kept] / values).astype(np.float32), values.astype(np.float32)


def _multiply(tall: Array, turn: Array, run: Run, out: Array) -> Array:
    def multiply(block: slice) -> None:
        out[block] = tall[block] @ turn

    list(run.local.map(multiply, len(tall), size=2048))
    return out
