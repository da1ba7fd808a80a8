"""Names for the array types that stages exchange."""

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
