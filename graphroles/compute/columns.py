"""What a run says of its nodes, in the one form that every writer takes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .arrays import Array
from .run import Run


@dataclass(frozen=True, eq=False)
class Coded:
    """A column with few distinct values. None among them is no value."""

    codes: Array
    values: Sequence[Any]

    def __getitem__(self, rows: slice | Array) -> Array:
        decoded: Array = np.fromiter(self.values, object)[self.codes[rows]]
        return decoded


@dataclass(frozen=True, eq=False)
class Columns:
    """Named columns with a row for each id. A slice or an array of rows indexes each."""

    ids: Array
    values: Mapping[str, Any]
    run: Run
    """Where blocks of rows are best computed and written."""
    vectors: Any = None
    width: int = 0
    twins: Array | None = None
    """For each row, how many have its very vector."""

    @property
    def names(self) -> list[str]:
        return ["embedding"] * (self.vectors is not None) + list(self.values)
