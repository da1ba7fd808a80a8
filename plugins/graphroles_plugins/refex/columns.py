"""The values of ReFeX's columns, which are the same to the last bit however nodes are numbered."""

from collections.abc import Sequence

import numpy as np

from graphroles import Array, Graph, Run, kernel, prefetch


def egonet_statistics(graph: Graph, names: Sequence[str], run: Run) -> Array:
    """A node's egonet is the node, its neighbours and the edges among them."""
    shared = graph, graph.degrees.astype(np.float32)[:, None], names
    return run.local.stack(_egonet_block, graph.node_count, *shared, size=2**15)


def _egonet_block(block: slice, graph: Graph, degrees: Array, names: Sequence[str]) -> Array:
    degree, triangles = graph.degrees[block].astype(float), graph.triangles[block]
    starts, inside = graph.simple.indptr[block.start : block.stop + 1], degree + triangles
    volume = degree + _exact_sums(starts, graph.simple.indices, degrees)[:, 0]
    statistics = {
        "degree": degree,
        "inside": inside,
        "leaving": volume - 2 * inside,
        "volume": volume,
        "inside_share": inside / np.maximum(volume, 1),
        "outside_share": (volume - inside) / np.maximum(volume, 1),
        "clustering": 2 * triangles / np.maximum(degree * (degree - 1), 1),
    }
    return np.stack([statistics[name] for name in names], axis=1, dtype=np.float32)


def aggregates(graph: Graph, parents: Array, run: Run, wanted: Array | None = None) -> Array:
    """Candidate `2 * j` is the sum of parent `j` over a node's neighbours, `2 * j + 1` its mean."""
    wanted = np.arange(2 * parents.shape[1]) if wanted is None else wanted
    shared = graph.simple.indptr, graph.simple.indices, np.ascontiguousarray(parents), wanted
    return run.stack(_aggregate_block, graph.node_count, *shared, size=4096)


def joined(block: slice, parts: Sequence[Array], log: bool) -> Array:
    rows = np.hstack([part[block] for part in parts])
    return np.log1p(rows) if log else rows


def _aggregate_block(
    block: slice, indptr: Array, indices: Array, parents: Array, wanted: Array
) -> Array:
    starts = indptr[block.start : block.stop + 1]
    sums = _exact_sums(starts, indices, parents)[:, wanted // 2]
    sums /= np.where(wanted % 2, np.maximum(np.diff(starts), 1)[:, None], 1)
    columns: Array = np.minimum(sums, np.finfo(np.float32).max).astype(np.float32)
    return columns


@kernel
def _exact_sums(indptr: Array, indices: Array, values: Array) -> Array:
    """Adding and removing a large anchor rounds each term to a grid on which no sum is rounded.

    So the order of the terms can't matter (Demmel and Nguyen's reproducible summation).
    """
    width = values.shape[1]
    sums = np.zeros((len(indptr) - 1, width))
    anchors = np.empty(width)
    for node in range(len(sums)):
        start, stop = indptr[node], indptr[node + 1]
        for column in range(width):
            anchors[column] = 0
        for entry in range(start, stop):
            other, soon = indices[entry], indices[min(entry + 32, len(indices) - 1)]
            prefetch(values, soon)
            prefetch(values, soon + 1)  # the row may end in the next cache line
            for column in range(width):
                anchors[column] = max(anchors[column], values[other, column])
        for column in range(width):
            anchors[column] *= 2 * (stop - start)
        for entry in range(start, stop):
            other = indices[entry]
            for column in range(width):
                sums[node, column] += (values[other, column] + anchors[column]) - anchors[column]
    return sums
