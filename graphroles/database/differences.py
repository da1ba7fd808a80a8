"""Which nodes hold other values than a run has found.

The comparison is with what the nodes hold, so small moves can't add up unseen over many nights.
"""

from __future__ import annotations

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..compute.arrays import Array
from ..compute.columns import Columns

VECTOR_TOLERANCE = 0.03
"""Of the typical distance. That is about a quarter of the way to a node's nearest look-alike."""
TOLERANCE = 0.01
"""Of 1 for a score, and of its size for another number."""
SCORES = ("score", "outlier_score")
SAMPLED = 1000


@dataclass(frozen=True, eq=False)
class Held:
    """The values of the settled run on the nodes that are to be written. NaN is no value."""

    values: dict[str, Array]
    vectors: Array

    @classmethod
    def empty(cls, count: int, columns: Sequence[str], width: int) -> Held:
        values = {name: np.full(count, np.nan, object) for name in columns if name != "embedding"}
        return cls(values, np.full((count, width), np.nan, np.float32))

    def fill(self, rows: Array, lists: dict[str, list[Any]]) -> None:
        for name, column in self.values.items():
            column[rows] = np.fromiter(lists[name], object, len(rows))
        if vectors := lists.get("embedding"):
            self.vectors[rows] = _as_rows(vectors, self.vectors.shape[1])

    def rows_with(self, column: str) -> Array:
        """The rows that have a value in the column."""
        import pandas as pd

        return np.flatnonzero(pd.notna(self.values.get(column, np.empty(0))))


def vector_tolerance(columns: Columns) -> float:
    """How far a stored vector may be from the run's: a share of the median between unlike nodes."""
    if columns.vectors is None:
        return 0.0
    from scipy.spatial.distance import pdist

    sample = np.arange(0, len(columns.ids), len(columns.ids) // SAMPLED + 1)
    distances = pdist(columns.vectors[sample])
    typical = float(np.median(distances[distances > 0])) if distances.any() else 0.0
    return VECTOR_TOLERANCE * typical


def changed_rows(held: Held, columns: Columns, tolerance: float) -> Array:
    def changed(block: slice) -> Array:
        rows = np.arange(block.start, block.stop)
        same = rows
        if columns.vectors is not None:
            moves = held.vectors[block] - columns.vectors[block]
            same = rows[np.einsum("ij,ij->i", moves, moves) <= tolerance**2]
        for name, column in columns.values.items():  # a costly column is asked for fewer rows
            if len(same):
                same = same[_agree(name, held.values[name][same], column[same])]
        return ~np.isin(rows, same, kind="table")

    return np.flatnonzero(columns.run.local.stack(changed, len(columns.ids), label="Comparing"))


def _agree(name: str, held: Array, found: Array) -> Array:
    import pandas as pd

    if name == "previous_role":  # the last run's is removed before any row is written
        return np.asarray(pd.isna(found))
    if found.dtype.kind != "f":
        return np.asarray((held == found) | (pd.isna(held) & pd.isna(found)))
    allowed = TOLERANCE * (1 if name in SCORES else np.abs(found))
    return np.asarray(np.abs(_as_numbers(held) - found) <= allowed)


def _as_numbers(values: Array) -> Array:
    if set(map(type, values)) <= {float}:
        return values.astype(float)
    return np.array([value if type(value) is float else np.nan for value in values])


def _as_rows(vectors: list[Any], width: int) -> Array:
    """NaN for a vector that is missing, or that someone has made into something else."""
    pack = struct.Struct(f"{width}f").pack  # twice as fast as numpy reads lists
    lacking = pack(*[np.nan] * width)

    def packed(vector: Any) -> bytes:
        try:
            return pack(*vector)
        except (struct.error, TypeError, OverflowError):
            return lacking

    return np.frombuffer(b"".join(map(packed, vectors)), np.float32).reshape(-1, width)
