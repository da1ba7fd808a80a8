"""Measures of the bare shape around a node."""

import numpy as np

from ..compute.arrays import Array
from ..compute.run import Run
from ..graph.graph import Graph
from .measure import Measure, Measures, from_logarithms

BLOCK = 2**15
SHAPE = (
    Measure("degree", "has {} neighbour(s)", "count"),
    Measure("clustering", "has {} of its neighbours linked to each other", "share"),
    Measure("core number", "is in a group with {} inner link(s) each", "count"),
    Measure("neighbours' degree", "has neighbours with {} link(s) each", "count", hops=1),
    Measure("neighbours' clustering", "has neighbours that are {} close-knit", "share", hops=1),
    Measure("share of leaf neighbours", "is the only link of {} of its neighbours", "share"),
)


def shape_measures(graph: Graph, run: Run) -> Measures:
    triangles, cores = graph.survey(run)

    def spreading(block: slice) -> Array:
        degrees = graph.degrees[block]
        clustering = triangles[block] / np.maximum(degrees * (degrees - 1.0) / 2, 1)
        return np.stack([np.log1p(degrees), clustering, degrees == 1], 1, dtype=np.float32)

    own = run.local.stack(spreading, graph.node_count, size=BLOCK)
    around = graph.neighbour_means(own, run.local)
    around[:, 0] = from_logarithms(around[:, 0])
    counts = np.stack([graph.degrees, own[:, 1], cores], 1, dtype=np.float32)
    return Measures(SHAPE, [counts, around])
