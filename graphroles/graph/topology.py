"""Triangles, core numbers and means over neighbours."""

from functools import cache, reduce
from threading import Lock

import numpy as np

from ..compute.arrays import Array
from ..compute.kernels import kernel, prefetch
from ..compute.run import Run

AHEAD = 16
"""How many entries early a scattered row is asked for."""
STRIPE = 256


def triangles_and_cores(indptr: Array, indices: Array, run: Run) -> tuple[Array, Array]:
    """Peeling can't be shared among threads, so it runs beside the parts of the triangle count."""
    oriented, lock = cache(lambda: _towards_higher_degree(indptr, indices)), Lock()
    parts = 2 * min(run.threads, 4)

    def task(block: slice) -> Array:
        if block.start == 0:
            return _core_numbers(indptr, indices)
        with lock:
            starts, higher = oriented()
        return _triangles(starts, higher, block.start - 1, parts)

    results = run.local.map(task, 1 + parts, size=1)
    cores = next(results)
    return reduce(np.add, results), cores


@kernel
def _towards_higher_degree(indptr: Array, indices: Array) -> tuple[Array, Array]:
    """Each edge once, pointing so that no hub's list is scanned by its leaves."""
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
    return starts, higher


@kernel
def _triangles(starts: Array, higher: Array, part: int, parts: int) -> Array:
    """Those triangles whose lowest node is in this part's stripes."""
    triangles = np.zeros(len(starts) - 1, np.int64)
    marked, last = np.zeros(len(triangles), np.bool_), starts[-1] - 1
    for first in range(len(triangles)):
        if first // STRIPE % parts != part:
            continue
        for entry in range(starts[first], starts[first + 1]):
            marked[higher[entry]] = True
        for entry in range(starts[first], starts[first + 1]):
            prefetch(starts, higher[min(entry + 2 * AHEAD, last)])
            prefetch(higher, starts[higher[min(entry + AHEAD, last)]])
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
def _core_numbers(indptr: Array, indices: Array) -> Array:
    """Peel level by level: a node leaves at the first level that its remaining degree reaches."""
    count = len(indptr) - 1
    remaining = np.empty(count, np.int32)
    alive = np.empty(count, np.int32)
    for node in range(count):
        remaining[node], alive[node] = indptr[node + 1] - indptr[node], node
    leaving = np.empty(count + 1, np.int32)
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
            prefetch(indptr, leaving[min(done + AHEAD, queued - 1)])
            prefetch(indices, indptr[leaving[min(done + AHEAD // 2, queued - 1)]])
            for entry in range(indptr[leaving[done]], indptr[leaving[done] + 1]):
                # Written first and kept after, since a branch here can't be predicted.
                other = leaving[queued] = indices[entry]
                queued += remaining[other] == level + 1
                remaining[other] -= remaining[other] > level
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
    """Summed in float64 and rounded to float32, so the neighbours' order leaves no trace."""
    means = np.empty((len(indptr) - 1, values.shape[1]), np.float32)
    sums = np.empty(values.shape[1])
    for node in range(len(means)):
        for column in range(len(sums)):
            sums[column] = 0
        for entry in range(indptr[node], indptr[node + 1]):
            other, soon = indices[entry], indices[min(entry + 2 * AHEAD, len(indices) - 1)]
            prefetch(values, soon)
            prefetch(values, soon + 1)  # the row may end in the next cache line
            for column in range(len(sums)):
                sums[column] += values[other, column]
        for column in range(len(sums)):
            means[node, column] = sums[column] / max(indptr[node + 1] - indptr[node], 1)
    return means
