"""The coarse classes of nodes that every sample must cover."""

import numpy as np

from ..compute.arrays import Array
from ..compute.groups import STRATUM_BITS
from ..compute.run import Run
from ..graph.graph import Graph


def strata(graph: Graph, by_kind: bool, run: Run) -> Array:
    """A number for each node: its orders of magnitude, the most telling in the high bits."""
    reach = graph.neighbour_means(graph.degrees[:, None], run.local)[:, 0]
    measures = [graph.degrees, np.sqrt(graph.triangles), np.sqrt(reach)]
    if graph.directed:
        measures.insert(1, np.diff(graph.indptr))
    keys = np.zeros(graph.node_count, np.int64)
    for place, measure in enumerate(measures):
        keys = keys << STRATUM_BITS | np.frexp(measure.astype(np.float32))[1]
        if place == 0 and by_kind and len(graph.kind_names) > 1:
            keys = keys << STRATUM_BITS | graph.kinds % 2**STRATUM_BITS
    return keys
