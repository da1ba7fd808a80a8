"""Nodes and relationships with their properties, on their way into a database."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..compute.arrays import Array

DEFAULT_LABEL = "Node"


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows with the same labels, or of one type. Both tables are Arrow's."""

    names: tuple[str, ...]
    """The type, or the labels with the one that identifies the nodes first."""
    keys: Any
    """`place` and `id` of nodes, or `source`, `target` and the files' `row`, sorted by source."""
    properties: Any
    """The properties that some row has."""

    def __len__(self) -> int:
        return len(self.keys)

    def key(self, name: str) -> Array:
        return np.asarray(self.keys[name])

    def values(self, rows: Array) -> list[list[Any]]:
        """A list for each property. `rows` ascend."""
        span = self.properties.slice(rows[0], rows[-1] + 1 - rows[0])
        return [column.take(rows - rows[0]).to_pylist() for column in span.columns]


def count_names(groups: Sequence[Rows]) -> dict[str, int]:
    """How many rows have each label or type, the commonest first."""
    counts: Counter[str] = Counter()
    for group in groups:
        counts.update(dict.fromkeys(group.names, len(group)))
    return dict(counts.most_common())
