"""The relationships that measures count, and which of them carry an amount."""

import numpy as np

from ..compute.arrays import Array
from ..compute.kernels import kernel, scramble
from ..compute.run import Run
from ..graph.graph import Graph
from ..graph.relationships import Relationships


def counted_links(graph: Graph, run: Run) -> Relationships:
    """Each relationship once.

    Undirected data often lists every edge both ways, and then one of the two is dropped. Where it
    has neither weights nor times, nothing tells a repeat from such a copy, so neither counts.
    """
    if only_edges_count(graph):
        edges = Relationships(graph.sources, graph.indices, types=graph.types)
        return edges.where(edges.sources < edges.targets)
    links = graph.relationships
    if graph.directed or graph.unmerged is None:
        return links
    return links.where(links.sources < links.targets) if _is_mirrored(links) else links


def only_edges_count(graph: Graph) -> bool:
    """Whether the graph is undirected, and has neither weights nor times."""
    return not (graph.directed or graph.timed) and graph.weights is None


def weighted_types(graph: Graph, run: Run) -> Array:
    """For each type, whether it has weights. Beside one that does, weights of 1 are filling."""
    links = graph.once(counted_links, run)
    if links.weights is None or links.types is None:
        return np.full(max(len(graph.type_names), 1), links.weights is not None)
    weighted = np.bincount(links.types[links.weights != 1], minlength=len(graph.type_names)) > 0
    return weighted if weighted.any() else ~weighted


def types_with_amounts(graph: Graph, run: Run) -> Array:
    """For each type, whether its weights count towards a node's amounts. Refunds don't."""
    weighted = graph.once(weighted_types, run)
    paid: Array = weighted & [name not in graph.negative_types for name in graph.type_names or [""]]
    return paid if paid.any() else weighted


def _is_mirrored(links: Relationships) -> bool:
    """Whether turning every relationship round gives the same rows again."""
    details = np.zeros(len(links), np.uint64)
    for column in links.weights, links.types, links.times:
        if column is not None:
            _mix(details, column.astype(np.float64).view(np.uint64))
    there, back = details.copy(), details
    for hashes, first, second in (
        (there, links.sources, links.targets),
        (back, links.targets, links.sources),
    ):
        _mix(hashes, first.astype(np.uint64) << np.uint64(32) | second.astype(np.uint64))
    return bool(there.sum() == back.sum())


@kernel
def _mix(hashes: Array, values: Array) -> None:
    for row in range(len(hashes)):
        hashes[row] = scramble(hashes[row] + values[row])
