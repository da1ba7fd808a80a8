"""What a measure is, and how it is put into words."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..compute.arrays import Array

Unit = Literal["count", "amount", "share", "seconds", "span", "flag", "number"]
"""A span is a length of time in the data's own unit. A flag is 0 or 1."""

DURATIONS = {"year": 365.25 * 86400, "day": 86400, "hour": 3600, "minute": 60, "second": 1}


@dataclass(frozen=True)
class Measure:
    """One column of measures."""

    name: str
    phrase: str
    """What it says of a node, with `{}` for the quantity: "has {} neighbour(s)"."""
    unit: Unit = "number"
    needs: frozenset[str] = frozenset()
    """What it reads beyond the bare shape, in the words of a stage's `uses`."""
    hops: int = 0
    """How far away the nodes that it describes are: 0 for the node itself."""

    def shown(self, value: float) -> str:
        """The value as people write it: 96%, 9,500 or 5 hours."""
        if self.unit == "share":
            return f"{value:.0%}"
        if self.unit == "seconds":
            word = next((word for word, size in DURATIONS.items() if value >= size), "second")
            number = _rounded(value / DURATIONS[word])
            return f"{number} {word}" if number == "1" else f"{number} {word}s"
        return _rounded(value)

    def said(self, quantity: str) -> str:
        """The phrase with a quantity, such as "15" or "at least 15", filled in."""
        plural = "" if quantity.rpartition(" ")[2] == "1" else "s"
        return self.phrase.replace("(s)", plural).replace("{}", quantity, 1)

    def scaled(self, values: Array) -> Array:
        """The values on a scale where equal steps matter equally: counts as logarithms."""
        return values if self.unit in ("share", "flag", "number") else np.log1p(values)


@dataclass(frozen=True, eq=False)
class Measures:
    """The measures of a graph's nodes: finite, and in the data's own units."""

    columns: Sequence[Measure]
    parts: Sequence[Array]
    """float32 tables with a row for each node. Side by side, they have the `columns`."""

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def rows(self, nodes: slice | Array) -> Array:
        """All measures of some nodes."""
        return np.hstack([part[nodes] for part in self.parts])

    def column(self, name: str) -> Array:
        """One measure of all nodes."""
        return [column for part in self.parts for column in part.T][self.names.index(name)]  # type: ignore[no-any-return]


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{float(f'{value:.2g}'):g}"
