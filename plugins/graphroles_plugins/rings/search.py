"""A bounded breadth-first search from every node."""

import numpy as np
from scipy import sparse

from graphroles import Array, Graph, Matrix, Run, kernel

from .bins import bin_degrees

SEEN = 2**15


def count_rings(graph: Graph, hops: int, bins_per_doubling: int, budget: float, run: Run) -> Matrix:
    degrees, bins = bin_degrees(bins_per_doubling), graph.degrees
    if bins_per_doubling:
        bins = np.where(bins, 1 + bins_per_doubling * np.log2(np.maximum(bins, 1)), 0)
    bins = np.minimum(bins, len(degrees) - 1).astype(np.uint16)
    longest = (hops + 1) * np.count_nonzero(np.bincount(bins))
    shared = graph.indptr, graph.indices, bins, degrees, hops, budget, longest
    size = max(512, graph.node_count // 256)  # each block copies `bins`
    blocks = run.map(_count_block, graph.node_count, *shared, size=size, label="Degree rings")
    return sparse.vstack(list(blocks), format="csr")


def _count_block(
    block: slice,
    indptr: Array,
    indices: Array,
    bins: Array,
    degrees: Array,
    hops: int,
    budget: float,
    longest: int,
) -> Matrix:
    rows, marks = block.stop - block.start, bins.copy()
    starts = np.zeros(rows + 1, np.int32)
    columns, counts = np.empty(rows * longest, np.int32), np.empty(rows * longest, np.float32)
    _search(block.start, indptr, indices, marks, degrees, hops, budget, starts, columns, counts)
    arrays = counts[: starts[-1]].copy(), columns[: starts[-1]].copy(), starts
    return sparse.csr_array(arrays, shape=(rows, (hops + 1) * len(degrees)))


@kernel
def _search(
    first: int,
    indptr: Array,
    indices: Array,
    marks: Array,
    degrees: Array,
    hops: int,
    budget: float,
    starts: Array,
    columns: Array,
    counts: Array,
) -> None:
    """A node's mark is its bin and a SEEN bit, so that an edge costs one scattered read."""
    queue = np.empty(len(marks) + 1, np.int32)
    tally = np.zeros(len(degrees), np.int32)
    filled = 0
    for row in range(len(starts) - 1):
        queue[0] = first + row
        marks[first + row] |= SEEN
        begin, end = 0, 1
        for hop in range(hops + 1):
            top, volume = 0, 0.0
            for place in range(begin, end):
                bin_ = marks[queue[place]] - SEEN
                tally[bin_] += 1
                top = max(top, bin_)
            for bin_ in range(top + 1):
                if tally[bin_]:
                    columns[filled], counts[filled] = hop * len(degrees) + bin_, tally[bin_]
                    volume += tally[bin_] * degrees[bin_]
                    tally[bin_] = 0
                    filled += 1
            if hop == hops or (hop > 0 and volume > budget):
                break
            reached = end
            for place in range(begin, end):
                for entry in range(indptr[queue[place]], indptr[queue[place] + 1]):
                    other = queue[reached] = indices[entry]
                    reached += marks[other] < SEEN
                    marks[other] |= SEEN
            begin, end = end, reached
        for place in range(end):
            marks[queue[place]] -= SEEN
        starts[row + 1] = filled
