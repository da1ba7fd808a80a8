"""All measures of a graph, each computed once."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from ..compute.run import Run
from ..graph.graph import Graph, require_graph
from .measure import Measures
from .shape import shape_measures

if TYPE_CHECKING:
    import pandas as pd


def measure(graph: Graph, run: Run, uses: Collection[str] | None = None) -> Measures:
    """The graph's measures, or those that need no more than `uses`. The graph keeps them."""
    return graph.once(shape_measures, run)


def measures(graph: Graph) -> pd.DataFrame:
    """A frame of every node's measures, indexed by node id, in the data's own units."""
    import pandas as pd

    require_graph(graph)
    found = measure(graph, Run())
    return pd.DataFrame(found.rows(slice(None)), pd.Index(graph.ids, name="id"), found.names)
