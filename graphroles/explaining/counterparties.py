"""Whom a node deals with most."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..graph.graph import Graph
from .dealings import Dealings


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
    found = Dealings.of(graph, np.array([node]))
    counts, amounts = found.counts, found.amounts
    largest = np.lexsort((-counts, -(counts if amounts is None else amounts)))[:count]
    return [
        Counterparty(
            key=graph.ids[[found.others[at]]].tolist()[0],
            type=(*graph.type_names, "")[found.types[at]],
            direction=("out" if found.leaves[at] else "in") if graph.directed else "both",
            count=int(counts[at]),
            amount=None if amounts is None else float(f"{amounts[at]:.14g}"),
        )
        for at in largest
    ]
