"""What a stage hands back, checked and put into one form. A fault raises `ValueError`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from ..compute.arrays import Array, Matrix, dense
from ..measuring.measure import Measure, Measures


def as_rows(matrix: Any, count: int) -> Matrix:
    if sparse.issparse(matrix):
        matrix = sparse.csr_array(matrix, dtype=np.float32)
        values = matrix.data
    else:
        matrix = values = np.ascontiguousarray(matrix, np.float32)
    if matrix.ndim != 2 or matrix.shape[0] != count:
        raise ValueError(f"it returned the shape {matrix.shape}, not a matrix of {count} rows")
    if values.size and not (np.isfinite(values.min()) and np.isfinite(values.max())):
        raise ValueError("it returned NaN or infinity")
    return matrix


def as_vectors(matrix: Any, count: int, width: int | None) -> Array:
    """Zeros fill the columns for which the data has no signal."""
    vectors = dense(as_rows(matrix, count))
    width = width or max(vectors.shape[1], 1)
    if (spare := width - vectors.shape[1]) < 0:
        raise ValueError(f"it returned {vectors.shape[1]} columns where {width} were asked for")
    return np.pad(vectors, ((0, 0), (0, spare))) if spare else vectors


def as_output(matrix: Any, count: int, width: int | None, extra: int) -> Array:
    """An encoder's rows: vectors of the full width, followed by `extra` further columns."""
    if not extra:
        return off_the_origin(as_vectors(matrix, count, width))
    rows = dense(as_rows(matrix, count))
    if rows.shape[1] < extra:
        raise ValueError(f"it returned {rows.shape[1]} columns, but names {extra} extra ones")
    return np.hstack([as_output(rows[:, :-extra], count, width, 0), rows[:, -extra:]])


def apart(rows: Array, names: Sequence[str]) -> tuple[Array, dict[str, Array]]:
    """The vectors, and the extra columns that follow them."""
    width = rows.shape[1] - len(names)
    extras = dict(zip(names, rows[:, width:].T.astype(float), strict=True))
    return np.ascontiguousarray(rows[:, :width]), extras


def off_the_origin(vectors: Array) -> Array:
    """A vector of zeros has no cosine with anything, so it is moved a little."""
    suspects = np.flatnonzero(vectors[:, 0] == 0)
    if len(zeros := suspects[~vectors[suspects].any(axis=1)]):
        vectors = vectors.copy()
        vectors[zeros] = 1e-4
    return vectors


def as_measures(
    features: Matrix, names: Sequence[Measure | str], order: Array | None
) -> Measures | None:
    """The named columns, in the graph's own order of nodes."""
    if not len(names):
        return None
    if len(names) != features.shape[1]:
        raise ValueError(f"it names {len(names)} columns, but has {features.shape[1]}")
    columns = [x if isinstance(x, Measure) else Measure(str(x), f"has {x} {{}}") for x in names]
    return Measures(columns, [dense(features if order is None else features[np.argsort(order)])])
