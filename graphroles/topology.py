"""Triangles, core numbers and means over neighbours."""

import numpy as np

from .arrays import Array
from .kernels import kernel
from .run import Run


@kernel
def count_triangles(indptr: Array, indices: Array) -> Array:
    """Edges point towards the higher degree, so that no hub's list is scanned by its leaves."""
    count = len(indptr) - 1
    degrees = np.empty(count, np.int32)
    for node in range(count):
        degrees[node] = indptr[node + 1] - indptr[node]
    starts = np.zeros(count + 1, np.int64)
    higher = np.empty(len(indices) // 2 + 1, np.int32)
    filled = 0
    for node in range(count):
        for entry in range(indptr[node], indptr[node + 1]):
            other = indices[entry]
            higher[filled] = other
            filled += degrees[other] + (other > node) > degrees[node]
        starts[node + 1] = filled

    triangles = np.zeros(count, np.int64)
    marked = np.zeros(count, np.bool_)
    for first in range(count):
        for entry in range(starts[first], starts[first + 1]):
            marked[higher[entry]] = True
        for entry in range(starts[first], starts[first + 1]):
            second, closed = higher[entry], 0
            for onward in range(starts[second], starts[second + 1]):
                if marked[higher[onward]]:
                    triangles[higher[onward]] += 1
                    closed += 1
            if closed:
                triangles[first] += closed
                triangles[second] += closed
        for entry in range(starts[first], starts[first + 1]):
            marked[higher[entry]] = False
    return triangles


@kernel
def core_numbers(indptr: Array, indices: Array) -> Array:
    """Peel level by level: a node leaves at the first level that its remaining degree reaches."""
    count = len(indptr) - 1
    remaining = np.empty(count, np.int32)
    alive = np.empty(count, np.int32)
    for node in range(count):
        remaining[node], alive[node] = indptr[node + 1] - indptr[node], node
    leaving = np.empty(count, np.int32)
    level = 0
    while count:
        queued, survivors = 0, 0
        for place in range(count):
            node = alive[place]
            if remaining[node] == level:
                leaving[queued] = node
                queued += 1
            elif remaining[node] > level:
                alive[survivors] = node
                survivors += 1
        done = 0
        while done < queued:
            for entry in range(indptr[leaving[done]], indptr[leaving[done] + 1]):
                other = indices[entry]
                if remaining[other] > level:
                    remaining[other] -= 1
                    if remaining[other] == level:
                        leaving[queued] = other
                        queued += 1
            done += 1
        count, level = survivors, level + 1
    return remaining


def neighbour_means(indptr: Array, indices: Array, values: Array, run: Run) -> Array:
    table = np.ascontiguousarray(values, np.float32)
    return run.stack(_mean_block, len(table), indptr, indices, table, size=2**15)


def _mean_block(block: slice, indptr: Array, indices: Array, values: Array) -> Array:
    return _means(indptr[block.start : block.stop + 1], indices, values)


@kernel
def _means(indptr: Array, indices: Array, values: Array) -> Array:
    """float32 values add up exactly in float64, so the neighbours' order leaves no trace."""
    means = np.empty((len(indptr) - 1, values.shape[1]), np.float32)
    sums = np.empty(values.shape[1])
    for node in range(len(means)):
        sums[:] = 0
        for entry in range(indptr[node], indptr[node + 1]):
            other = indices[entry]
            for column in range(len(sums)):
                sums[column] += values[other, column]
        for column in range(len(sums)):
            means[node, column] = sums[column] / max(indptr[node + 1] - indptr[node], 1)
    return means
