"""Whom a node deals with most."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..graph.graph import Graph


@dataclass(frozen=True)
class Counterparty:
    """All relationships of one type and direction between a node and one other."""

    key: Any
    type: str
    direction: str
    """out or in, as the explained node sees it, or both in an undirected graph."""
    count: int
    amount: float | None


def counterparties(graph: Graph, node: int, count: int) -> list[Counterparty]:
    """The node's `count` largest, by amount or else by number."""
    links = graph.relationships
    links = links.where((links.sources == node) | (links.targets == node))
    leaves = (links.sources == node) & graph.directed
    others = np.where(links.sources == node, links.targets, links.sources)
    types = np.zeros(len(links), int) if links.types is None else links.types
    groups, of_link, counts = np.unique(
        np.column_stack([others, types, leaves]), axis=0, return_inverse=True, return_counts=True
    )
    amounts = None if links.weights is None else np.bincount(of_link, links.weights, len(groups))
    largest = np.lexsort((-counts, -(counts if amounts is None else amounts)))[:count]
    return [
        Counterparty(
            key=graph.ids[[groups[at, 0]]].tolist()[0],
            type=(*graph.type_names, "")[groups[at, 1]],
            direction=("in", "out")[groups[at, 2]] if graph.directed else "both",
            count=int(counts[at]),
            amount=None if amounts is None else float(f"{amounts[at]:.14g}"),
        )
        for at in largest
    ]
