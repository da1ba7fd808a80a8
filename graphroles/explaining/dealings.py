"""The counterparties of many nodes at once."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..compute.arrays import Array
from ..compute.run import Run
from ..graph.graph import Graph
from ..measuring.links import counted_links


@dataclass(frozen=True, eq=False)
class Dealings:
    """A row for all relationships of one type and direction between a node and one other.

    The rows ascend by node, and then by the other one.
    """

    nodes: Array
    others: Array
    types: Array
    leaves: Array
    """Whether they start at the node. Never, in an undirected graph."""
    counts: Array
    amounts: Array | None

    @classmethod
    def of(cls, graph: Graph, nodes: Array) -> Dealings:
        """All of the nodes' dealings."""
        wanted = np.zeros(graph.node_count, bool)
        wanted[nodes] = True
        links = graph.once(counted_links, Run())
        sent, received = (
            np.flatnonzero(wanted[links.sources]),
            np.flatnonzero(wanted[links.targets]),
        )
        rows = np.r_[sent, received]
        own = np.r_[links.sources[sent], links.targets[received]].astype(np.int64)
        others = np.r_[links.targets[sent], links.sources[received]]
        leaves = (np.arange(len(rows)) < len(sent)) & graph.directed
        types = np.zeros(len(rows), int) if links.types is None else links.types[rows]
        keys = (
            (own * graph.node_count + others) * (len(graph.type_names) + 1) + types
        ) * 2 + leaves
        _, firsts, of_row, counts = np.unique(keys, True, True, True)
        amounts = None if links.weights is None else np.bincount(of_row, links.weights[rows])
        return cls(own[firsts], others[firsts], types[firsts], leaves[firsts], counts, amounts)

    def ranks(self) -> Array:
        """Each row's rank within its node. All rows with one other node share the best of theirs.

        Each type and direction gives its largest in turn, so a few rows show all sides of a node.
        """
        sizes = self.counts if self.amounts is None else self.amounts
        sides = (self.nodes * (self.types.max(initial=0) + 1) + self.types) * 2 + self.leaves
        order = np.lexsort((-sizes, sides))
        order = order[np.lexsort((_ranks(sides[order]), self.nodes[order]))]
        ranks = np.empty(len(order), int)
        ranks[order] = _ranks(self.nodes[order])
        opens = (
            np.diff(self.nodes * (self.others.max(initial=0) + 1) + self.others, prepend=-1) != 0
        )
        best: Array = np.minimum.reduceat(ranks, np.flatnonzero(opens))[opens.cumsum() - 1]
        return best


def _ranks(ascending: Array) -> Array:
    """Each value's place among those that equal it."""
    ranks: Array = np.arange(len(ascending)) - np.searchsorted(ascending, ascending)
    return ranks
