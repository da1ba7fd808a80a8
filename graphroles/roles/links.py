"""Whom each role links to."""

from functools import reduce

import numpy as np

from ..compute.arrays import Array
from ..compute.kernels import kernel, prefetch
from ..compute.run import Run
from ..graph.graph import Graph


def link_shares(graph: Graph, place_of: Array, count: int, run: Run) -> Array:
    """The share of each role's links that lead to each role."""
    links = link_counts(graph, place_of, count, run)[:-1]
    return np.asarray(links[:, :-1] / np.maximum(links.sum(axis=1, keepdims=True), 1))


def link_counts(graph: Graph, place_of: Array, count: int, run: Run) -> Array:
    """The edges from each role to each role. The last row and column are for nodes without one."""

    def links_from(block: slice) -> Array:
        indptr = graph.indptr[block.start : block.stop + 1]
        return _count_links(indptr, graph.indices, place_of[block], place_of, count + 1)

    return reduce(np.add, run.map(links_from, graph.node_count, size=2**16))


@kernel
def _count_links(indptr: Array, indices: Array, own: Array, place_of: Array, count: int) -> Array:
    links = np.zeros((count, count), np.int64)
    for node in range(len(own)):
        for entry in range(indptr[node], indptr[node + 1]):
            prefetch(place_of, indices[min(entry + 32, len(indices) - 1)])
            links[own[node], place_of[indices[entry]]] += 1
    return links
