"""All measures of a graph, each computed once."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from ..compute.run import Run
from ..graph.graph import Graph, require_graph
from .measure import Measures
from .shape import shape_measures
from .traffic import traffic_measures
from .traits import attribute_measures, kind_measures
from .yardsticks import Yardsticks

if TYPE_CHECKING:
    import pandas as pd

OF_RELATIONSHIPS = frozenset({"direction", "weights", "times", "types"})


def measure(
    graph: Graph,
    run: Run,
    uses: Collection[str] | None = None,
    yardsticks: Yardsticks | None = None,
) -> Measures:
    """The graph's measures, or those that need no more than `uses`. The graph keeps them.

    With the `yardsticks` of another graph, like surroundings get the same values as there.
    """
    uses = {*OF_RELATIONSHIPS, "labels", "attributes"} if uses is None else uses
    tables = [graph.once(shape_measures, run)]
    if not uses:
        return tables[0]
    yardsticks = yardsticks or Yardsticks.of(graph, run)
    wanted = OF_RELATIONSHIPS.intersection(uses)
    if wanted and (graph.directed or yardsticks.amount or yardsticks.span or yardsticks.types):
        tables.append(graph.once(traffic_measures, run, wanted, yardsticks))
    if "labels" in uses and yardsticks.kinds:
        tables.append(graph.once(kind_measures, run))
    if "attributes" in uses:
        tables.append(graph.once(attribute_measures, run, yardsticks.attributes))
    return Measures.joined(tables)


def measures(graph: Graph) -> pd.DataFrame:
    """A frame of every node's measures, indexed by node id, in the data's own units."""
    import pandas as pd

    require_graph(graph)
    found = measure(graph, Run())
    index = pd.Index(graph.ids, name="id", tupleize_cols=False)
    return pd.DataFrame(found.rows(slice(None)), index, found.names, copy=False)
