"""The array types that stages exchange."""

from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Array: TypeAlias = NDArray[Any]
else:
    Array = Any  # declaring a stage must not import numpy

Matrix: TypeAlias = Any
"""A two-dimensional numpy array or a scipy sparse array."""

State: TypeAlias = dict[str, Array]
"""What a stage has learnt: plain numeric or text arrays, so that a model file needs no pickle."""


def dense(matrix: Matrix) -> Array:
    """A sparse matrix as a numpy array. One that is dense already is not copied."""
    rows: Array = matrix.toarray() if hasattr(matrix, "toarray") else matrix
    return rows


def text_order(values: Array) -> Array:
    """The positions that sort the values as text. All sorting of ids goes through here."""
    import numpy as np

    # numpy's default sort crashes on some orders of StringDType, and its stable one doesn't.
    return np.argsort(values.astype(np.dtypes.StringDType()), kind="stable")
