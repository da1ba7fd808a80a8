"""How many relationships lead from each role to each role, and their amounts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..compute.arrays import Array
from ..compute.run import Run
from ..graph.graph import Graph
from ..measuring.links import counted_links, only_edges_count
from .links import link_counts
from .role import Role


@dataclass(frozen=True, eq=False)
class Flows:
    """Square tables with a row and a column for each role, in order of number."""

    counts: Array
    amounts: Array | None
    directed: bool
    """If not, the tables are symmetric."""

    @classmethod
    def of(cls, graph: Graph, places: Array, count: int) -> Flows:
        """`places` has each node's place among the `count` roles, or `count` if it has no role."""
        if only_edges_count(graph):  # no need to list them
            ends = link_counts(graph, places, count, Run())[:count, :count]
            return cls(ends - np.diag(ends.diagonal() // 2), None, False)
        links, side = graph.once(counted_links, Run()), count + 1
        cells = places[links.sources].astype(np.int64) * side + places[links.targets]

        def table(weights: Array | None) -> Array:
            sums = np.bincount(cells, weights, side**2).reshape(side, side)[:count, :count]
            return sums if graph.directed else sums + sums.T - np.diag(sums.diagonal())

        amounts = None if links.weights is None else table(links.weights)
        return cls(table(None), amounts, graph.directed)

    @classmethod
    def recorded(cls, roles: Sequence[Role], directed: bool) -> Flows | None:
        """Those that the roles keep, or None if they keep none."""
        if not (kept := [each for role in roles for each in role.flows.values()]):
            return None
        cells = [[role.flows.get(other.number, (0, 0)) for other in roles] for role in roles]
        counts, amounts = np.array(cells, float).transpose(2, 0, 1)
        return cls(counts.astype(int), None if kept[0][1] is None else amounts, directed)

    def leaving(self, place: int, numbers: Sequence[int]) -> dict[int, tuple[int, float | None]]:
        """One role's row, as a `Role` keeps it. `numbers` has the number of each place."""
        return {
            numbers[other]: (
                int(self.counts[place, other]),
                None if self.amounts is None else float(f"{self.amounts[place, other]:.10g}"),
            )
            for other in np.flatnonzero(self.counts[place]).tolist()
        }
