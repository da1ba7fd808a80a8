"""The nodes that are to get roles, with all that is known of them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..compute.arrays import Array
from ..compute.run import Run
from ..embedding.running import Embedding
from ..graph.graph import Graph
from ..measuring.measure import Measures


@dataclass(frozen=True, eq=False)
class Subject:
    """Row `i` of the embedding is node `nodes[i]` of the graph. The others are context."""

    graph: Graph
    nodes: Array
    embedding: Embedding
    measures: Measures
    """Of all nodes of the graph, as far as the method sees them."""
    own_measures: Measures | None
    """The columns that the method's features name. They describe roles, but enter no rule."""
    uses: set[str]
    communities: bool
    run: Run

    @property
    def by_kind(self) -> bool:
        """Whether each role is to keep to one kind of node."""
        return "labels" in self.uses and not self.communities and len(self.graph.kind_names) > 1

    def rows_by_kind(self) -> dict[str | None, Array]:
        kinds = self.graph.kinds[self.nodes]
        rows = np.split(np.argsort(kinds, kind="stable"), np.bincount(kinds).cumsum()[:-1])
        return {
            name: own for name, own in zip(self.graph.kind_names, rows, strict=False) if len(own)
        }
