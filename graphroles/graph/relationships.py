"""Relationships one by one, and merged into the edges of a graph."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from ..compute.arrays import Array

NEGATIVE = "negative"


@dataclass(frozen=True, eq=False)
class Relationships:
    """A row for each relationship, parallel ones included. The order of the rows means nothing."""

    sources: Array
    targets: Array
    weights: Array | None = None
    types: Array | None = None
    """Indexes into the graph's `type_names`. None where there are fewer than two types."""
    times: Array | None = None
    """float64, and NaN for a relationship without one."""

    def __len__(self) -> int:
        return len(self.sources)

    def where(self, kept: Array) -> Relationships:
        """The rows that a mask keeps."""
        if kept.all():
            return self
        return replace(self, **{name: x[kept] for name, x in vars(self).items() if x is not None})

    def merged(self, node_count: int, type_count: int, directed: bool) -> dict[str, Any]:
        """The CSR fields of a graph, with one entry for each pair of ends and type."""
        sources, targets, weights, types = self.sources, self.targets, self.weights, self.types
        if not directed:
            sources, targets = np.r_[sources, targets], np.r_[targets, sources]
            weights = None if weights is None else np.tile(weights, 2)
            types = None if types is None else np.tile(types, 2)
        # A type is folded into the column, so that scipy merges by it.
        fold = 1 if types is None else type_count
        columns = targets if types is None else targets.astype(np.int64) * fold + types
        values = np.ones(len(sources), bool) if weights is None else weights.astype(np.float64)
        shape = node_count, node_count * fold
        matrix = sparse.coo_array((values, (sources, columns)), shape=shape).tocsr()
        neighbours = matrix.indices if types is None else matrix.indices // fold
        return {
            "indptr": matrix.indptr.astype(np.int64),
            "indices": neighbours.astype(np.int32),
            "weights": None if weights is None else matrix.data,
            "types": None if types is None else (matrix.indices % fold).astype(np.int32),
        }


def with_final_types(
    links: Relationships, names: list[str]
) -> tuple[Relationships, tuple[str, ...], tuple[str, ...]]:
    """The relationships, their types in the order of their names, and the negative ones of those.

    A negative weight, such as a refund, becomes a positive one of the type `negative PAID`.
    """
    types, negative = links.types, []
    if links.weights is not None and (below := links.weights < 0).any():
        names = names or [""]
        types = np.zeros(len(links), np.int32) if types is None else types.astype(np.int32)
        signed, places = np.unique(types[below], return_inverse=True)
        negative = [f"{NEGATIVE} {names[code]}".strip() for code in signed]
        types[below] = len(names) + places
        names, links = names + negative, replace(links, weights=np.abs(links.weights))
    ordered = tuple(sorted(set(names)))
    if types is None or len(ordered) < 2:
        return replace(links, types=None), ordered, ()
    codes = {name: code for code, name in enumerate(ordered)}
    recoded = np.array([codes[name] for name in names], np.int32)[types]
    return replace(links, types=recoded), ordered, tuple(negative)
