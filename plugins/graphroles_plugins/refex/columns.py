"""The values of ReFeX's columns, which are the same to the last bit however nodes are numbered."""

from collections.abc import Sequence

import numpy as np

from graphroles import Array, Graph, Run, kernel


def egonet_statistics(graph: Graph, names: Sequence[str]) -> Array:
    """A node's egonet is the node, its neighbours and the edges among them."""
    degree = graph.degrees.astype(float)
    inside = degree + graph.triangles
    reach = np.r_[0, np.cumsum(graph.degrees[graph.simple.indices])]
    volume = degree + np.diff(reach[graph.simple.indptr])
    statistics = {
        "degree": degree,
        "inside": inside,
        "leaving": volume - 2 * inside,
        "volume": volume,
        "inside_share": inside / np.maximum(volume, 1),
        "outside_share": (volume - inside) / np.maximum(volume, 1),
        "clustering": 2 * graph.triangles / np.maximum(degree * (degree - 1), 1),
    }
    return np.stack([statistics[name] for name in names], axis=1, dtype=np.float32)


def aggregates(graph: Graph, parents: Array, run: Run, wanted: Array | None = None) -> Array:
    """Candidate `2 * j` is the sum of parent `j` over a node's neighbours, `2 * j + 1` its mean."""
    wanted = np.arange(2 * parents.shape[1]) if wanted is None else wanted
    shared = graph.simple.indptr, graph.simple.indices, np.ascontiguousarray(parents), wanted
    return run.stack(_aggregate_block, graph.node_count, *shared, size=4096)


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
            other = indices[entry]
            for column in range(width):
                anchors[column] = max(anchors[column], values[other, column])
        for column in range(width):
            anchors[column] *= 2 * (stop - start)
        for entry in range(start, stop):
            other = indices[entry]
            for column in range(width):
                sums[node, column] += (values[other, column] + anchors[column]) - anchors[column]
    return sums
