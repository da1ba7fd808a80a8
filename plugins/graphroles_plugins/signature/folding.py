"""Hundreds of types, kinds or words, folded into a few columns."""

from collections.abc import Sequence
from zlib import crc32

import numpy as np
from scipy import sparse

from graphroles import Array, Attribute, Matrix, Run

MOST_COLUMNS = 24


def directions(names: Sequence[str], fitted: Array) -> Array:
    """A unit vector for each name: an axis of its own while there are few, else one from its hash.

    Hundreds of random directions are still nearly at right angles, so no name is dropped, and
    one that a saved model has never seen has its place too.
    """
    known, width = fitted.tolist(), min(len(fitted), MOST_COLUMNS)
    found = _hashed(names, width)
    for row, name in zip(found, names, strict=True):
        if len(known) == width and name in known:
            row[:] = np.arange(width) == known.index(name)
    return found


def folded(rows: Matrix, axes: Array) -> Array:
    """`rows @ axes`. A sparse product adds up each row alike, wherever it stands in the matrix."""
    product: Array = sparse.csr_array(rows).sorted_indices() @ axes
    return product


def folded_attribute(attribute: Attribute, run: Run) -> Array:
    """A text or an embedding in a few columns, as a vector of unit length."""
    count, width = attribute.matrix.shape
    names = [f"{attribute.name} {column}" for column in attribute.columns or range(width)]
    axes = _hashed(names, MOST_COLUMNS).astype(float)

    def unit_rows(block: slice) -> Array:
        rows = folded(attribute.matrix[block], axes)
        lengths = np.linalg.norm(rows, axis=1, keepdims=True)
        return np.asarray(rows / np.where(lengths, lengths, 1), np.float32)

    return run.local.stack(unit_rows, count, size=2**12)


def _hashed(names: Sequence[str], width: int) -> Array:
    found, random = np.zeros((len(names), width), np.float32), np.random.RandomState(0)
    for row, name in zip(found, names, strict=True):
        random.seed(crc32(name.encode()))
        row[:] = random.standard_normal(width)
        row /= np.linalg.norm(row)
    return found
