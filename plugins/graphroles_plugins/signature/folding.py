"""Hundreds of types, kinds or words, folded into a few columns."""

from collections.abc import Sequence
from zlib import crc32

import numpy as np
from scipy import sparse

from graphroles import Array, Attribute, Matrix

MOST_COLUMNS = 24


def directions(names: Sequence[str], fitted: Array) -> Array:
    """A unit vector for each name: an axis of its own while there are few, else one from its hash.

    Hundreds of random directions are still nearly at right angles, so no name is dropped, and
    one that a saved model has never seen has its place too.
    """
    known, width = fitted.tolist(), min(len(fitted), MOST_COLUMNS)
    found, random = np.zeros((len(names), width), np.float32), np.random.RandomState(0)
    for row, name in zip(found, names, strict=True):
        if len(known) == width and name in known:
            row[known.index(name)] = 1
        else:
            random.seed(crc32(name.encode()))
            row[:] = random.standard_normal(width)
            row /= np.linalg.norm(row)
    return found


def folded(rows: Matrix, axes: Array) -> Array:
    """`rows @ axes`. A sparse product adds up each row alike, wherever it stands in the matrix."""
    product: Array = sparse.csr_array(rows).sorted_indices() @ axes
    return product


def folded_attribute(attribute: Attribute) -> Array:
    """A text or an embedding in a few columns, as a vector of unit length."""
    width = attribute.matrix.shape[1]
    names = [f"{attribute.name} {column}" for column in attribute.columns or range(width)]
    axes = directions(names, np.arange(MOST_COLUMNS + 1)).astype(float)
    blocks = range(0, attribute.matrix.shape[0], 2**12)
    rows = np.vstack([folded(attribute.matrix[at : at + 2**12], axes) for at in blocks])
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    unit: Array = (rows / np.where(lengths, lengths, 1)).astype(np.float32)
    return unit
