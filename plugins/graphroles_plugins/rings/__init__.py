"""Degree rings: what a node sees at each distance."""

from __future__ import annotations

import graphroles
from graphroles import option

from .bins import bin_degrees as bin_degrees
from .counts import ring_counts as ring_counts

SEARCH_WORK = 2**25  # edges scanned per ring, over all nodes, that a small graph may afford


class Rings(graphroles.Features):
    """Counts the nodes at each distance by their degree.

    The matrix is sparse. Column `hop * 128 + bin` counts the nodes exactly `hop` steps away whose
    degree `d` has `bin = 1 + floor(bins_per_doubling * log2(d))`, or 0 if they are isolated. Hop 0
    is the node itself. Without binning, the column is `hop * 16384 + d`.
    """

    name = "rings"
    hops: int = option(4, "The farthest ring.", at_least=0, at_most=32)
    bins_per_doubling: int = option(4, "Degree bins; 0 keeps exact degrees.", at_least=0, at_most=4)
    budget: int = option(
        512,
        "Stop before a ring that needs more edges scanned than this. Small graphs get more. "
        "0 is no limit.",
        at_least=0,
    )

    def fit(self, graph: graphroles.Graph, run: graphroles.Run) -> graphroles.State:
        import numpy as np

        # A power of two, so that tomorrow's slightly larger graph stops at the same rings.
        affordable = SEARCH_WORK >> graph.node_count.bit_length()
        return {"budget": np.array(max(self.budget, affordable) if self.budget else np.inf, float)}

    def compute(
        self, graph: graphroles.Graph, state: graphroles.State, run: graphroles.Run
    ) -> graphroles.Matrix:
        from .search import count_rings

        budget = float(state["budget"])
        return count_rings(graph.simple, self.hops, self.bins_per_doubling, budget, run)

    def memory(self, nodes: int, edges: int, dimensions: int) -> float:
        if not self.budget and self.hops > 2 and nodes * edges > 2e10:
            raise graphroles.LimitError(
                f"Whole rings would scan {edges:,} edges from each of {nodes:,} nodes. "
                "Use the default settings, which bound them."
            )
        return nodes * 400


@graphroles.hookimpl
def graphroles_features() -> list[graphroles.Features]:
    return [Rings()]
