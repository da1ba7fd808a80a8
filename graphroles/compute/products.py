"""Products of a float32 CSR matrix and a tall dense one, on the run's threads.

Nearly all their time goes into waiting for scattered rows, so those are asked for early.
"""

import numpy as np

from .arrays import Array, Matrix
from .kernels import kernel, prefetch
from .run import Run

LINE = 16  # float32 values in a cache line
AHEAD = 12  # entries
STRIPE_BITS = 4


def tall_array(rows: int, columns: int) -> Array:
    """It begins on a cache line, so that a row spans as few as it can."""
    padded = np.empty(rows * columns + LINE, np.float32)
    return padded[-padded.ctypes.data // 4 % LINE :][: rows * columns].reshape(rows, columns)


def product(
    matrix: Matrix, dense: Array, run: Run, out: Array | None = None, rows: Array | None = None
) -> Array:
    """`matrix @ dense`, or `matrix @ dense[rows]`."""
    result = tall_array(matrix.shape[0], dense.shape[1]) if out is None else out

    def multiply(block: slice) -> None:
        indptr = matrix.indptr[block.start : block.stop + 1].astype(np.int64)
        indices, values = (each[indptr[0] : indptr[-1]] for each in (matrix.indices, matrix.data))
        indices = indices if rows is None else rows.take(indices)
        result[block] = 0
        _gather(indptr - indptr[0], indices, values, dense, result[block])

    size = min(len(result) // 16 + 64, 4096)
    list(run.local.map(multiply, len(result), size=size, label="Factorising"))
    return result


def transposed_product(matrix: Matrix, dense: Array, run: Run, out: Array) -> None:
    """`matrix.T @ dense`. Each thread owns some stripes of `out`, which keeps its sums in order."""
    parts = 1 << min(run.threads, 8).bit_length() - 1
    arrays = matrix.indptr.astype(np.int64), matrix.indices, matrix.data, dense, out
    list(run.local.map(lambda block: out[block].fill(0), len(out)))
    list(run.local.map(lambda part: _scatter(*arrays, part.start, parts - 1), parts, size=1))


@kernel
def _gather(indptr: Array, indices: Array, values: Array, dense: Array, out: Array) -> None:
    cells, width = dense.ravel(), dense.shape[1]
    for row in range(len(out)):
        rest = indptr[row + 1] - (indptr[row + 1] - indptr[row]) % 4
        for at in range(indptr[row], rest, 4):
            for soon in range(at + AHEAD, min(at + AHEAD + 4, len(indices))):
                for column in range(0, width, LINE):
                    prefetch(cells, indices[soon] * width + column)
            a, b, c, d = indices[at], indices[at + 1], indices[at + 2], indices[at + 3]
            w, x, y, z = values[at], values[at + 1], values[at + 2], values[at + 3]
            for column in range(width):
                first = w * dense[a, column] + x * dense[b, column]
                out[row, column] += first + (y * dense[c, column] + z * dense[d, column])
        for at in range(rest, indptr[row + 1]):
            a, w = indices[at], values[at]
            for column in range(width):
                out[row, column] += w * dense[a, column]


@kernel
def _scatter(
    indptr: Array, indices: Array, values: Array, dense: Array, out: Array, part: int, mask: int
) -> None:
    cells, width = out.ravel(), out.shape[1]
    for row in range(len(dense)):
        for at in range(indptr[row], indptr[row + 1]):
            soon = indices[min(at + 2 * AHEAD, len(indices) - 1)]
            if soon >> STRIPE_BITS & mask == part:
                for column in range(0, width, LINE):
                    prefetch(cells, soon * width + column)
            target, value = indices[at], values[at]
            if target >> STRIPE_BITS & mask == part:
                for column in range(width):
                    out[target, column] += value * dense[row, column]
