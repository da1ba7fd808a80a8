"""Heat wavelets, one node at a time, and their characteristic function.

With P the step of a random walk, exp(-s (I - P)) is a Chebyshev series in P. Entry (u, v) of it,
times the root of degree(v) / degree(u), is the heat kernel of the normalised Laplacian.

Every term of a sum is rounded to a grid first, so the order of the neighbours leaves no trace.
"""

from typing import Any

import numpy as np
from scipy.special import ive

from graphroles import Array, Graph, Run, kernel, prefetch

GRID = 2.0**36
SMALL_ANGLE = 0.25
"""Below this, five terms of the exponential's series are exact to a millionth."""


def series(scales: Array, order: int, tolerance: float) -> Array:
    """The Chebyshev coefficients, a column for each scale, without those too small to matter."""
    terms = 2 * ive(np.arange(order + 1)[:, None], scales)
    terms[0] /= 2
    needed = np.count_nonzero(terms.max(axis=1) > max(tolerance / 4, 1 / GRID))
    kept: Array = terms[: max(needed, 2)]
    return kept


def characteristic_sums(
    graph: Graph, terms: Array, tolerance: float, step: float, points: int, run: Run
) -> Array:
    """For each node, scale and t = step, 2 step, ...: both parts of sum(exp(i t heat) - 1)."""
    # What a unit passed on in each term can still add to the heat.
    reach = 2 * terms[:0:-1].cumsum(axis=0)[::-1].max(axis=1)
    floors = np.r_[0, tolerance * GRID / reach[1:]]  # a node always heats its own neighbours
    shared = (
        graph.indptr,
        graph.indices,
        terms,
        floors,
        _total_heat(graph, terms, run),
        step,
        points,
    )
    size = max(128, graph.node_count // 256)  # each block has a slot for every node
    return run.stack(_block, graph.node_count, *shared, size=size, label="Heat wavelets")


def _total_heat(graph: Graph, terms: Array, run: Run) -> Array:
    """The sum of each whole wavelet, which takes only one series for all nodes together."""
    roots = np.sqrt(np.maximum(graph.degrees, 1))[:, None]
    older, newer = 1 / roots, graph.neighbour_means(1 / roots, run.local)
    totals = terms[0] * older + terms[1] * newer
    for term in terms[2:]:
        older, newer = newer, 2 * graph.neighbour_means(newer, run.local) - older
        totals += term * newer
    heat: Array = totals * roots
    return heat


def _block(block: slice, *shared: Any) -> Array:
    return _sums(block.start, block.stop, *shared).reshape(block.stop - block.start, -1)


@kernel
def _sums(
    first: int,
    last: int,
    indptr: Array,
    indices: Array,
    terms: Array,
    floors: Array,
    totals: Array,
    step: float,
    points: int,
) -> Array:
    count, scales = totals.shape
    sums = np.empty((last - first, scales, points, 2), np.float32)
    slots, nodes = np.zeros(count, np.int32), np.empty(count + 2, np.int32)
    work, heat = np.empty((3, count + 2)), np.empty((scales, count + 2))
    for node in range(first, last):
        end = _wavelet(node, indptr, indices, terms, floors, slots, nodes, work, heat)
        for scale in range(scales):
            _characteristic(
                heat[scale, 1:end], totals[node, scale], step, sums[node - first, scale]
            )
    return sums


@kernel
def _wavelet(
    source: int,
    indptr: Array,
    indices: Array,
    terms: Array,
    floors: Array,
    slots: Array,
    nodes: Array,
    work: Array,
    heat: Array,
) -> int:
    """Fills `heat[:, 1:end]` for the nodes that are reached, and returns `end`.

    Those nodes get consecutive slots, so that all but the lookup of a slot stays in the cache.
    """
    older, newer, degrees = work[0], work[1], work[2]
    nodes[1], slots[source], older[1], newer[1] = source, 1, 0.0, GRID
    degrees[1] = max(indptr[source + 1] - indptr[source], 1)
    for scale in range(len(heat)):
        heat[scale, 1] = terms[0, scale] * GRID
    end = 2
    for term in range(1, len(terms)):
        known, factor = end, 2.0 if term > 1 else 1.0
        floor = floors[term - 1] / np.sqrt(degrees[1])  # heat is this much more than mass
        for slot in range(1, known):
            older[slot] = -older[slot]  # becomes the next term: 2 P newer - older
        for slot in range(1, known):
            if abs(newer[slot]) <= floor * degrees[slot]:
                continue
            share = np.rint(factor * newer[slot] / degrees[slot])
            for entry in range(indptr[nodes[slot]], indptr[nodes[slot] + 1]):
                other = indices[entry]
                if slots[other] == 0:
                    slots[other], nodes[end], older[end], newer[end] = end, other, 0.0, 0.0
                    prefetch(indptr, other)
                    end += 1
                older[slots[other]] += share
        for slot in range(known, end):
            degrees[slot] = indptr[nodes[slot] + 1] - indptr[nodes[slot]]
        older, newer = newer, older
        for scale in range(len(heat)):
            row, weight = heat[scale], terms[term, scale]
            row[known:end] = 0
            for slot in range(1, end):
                row[slot] += weight * newer[slot]
    for slot in range(1, end):
        slots[nodes[slot]], factor = 0, np.sqrt(degrees[1] / degrees[slot]) / GRID
        for scale in range(len(heat)):
            heat[scale, slot] *= factor
    return end


@kernel
def _characteristic(heat: Array, total: float, step: float, sums: Array) -> None:
    """The term that is linear in the heat comes from `total`, so what wasn't spread counts too."""
    points = len(sums)
    exact = np.zeros((points, 2))
    large = second = third = fourth = fifth = 0.0
    for value in heat:
        angle = value * step * points
        if abs(angle) < SMALL_ANGLE:
            square = angle * angle * GRID
            second += np.rint(square)
            third += np.rint(square * angle)
            fourth += np.rint(square * angle**2)
            fifth += np.rint(square * angle**3)
            continue
        large += np.rint(value * GRID)
        turn, place = complex(np.cos(value * step), np.sin(value * step)), complex(GRID, 0)
        for point in range(points):
            place *= turn
            exact[point, 0] += np.rint(place.real) - GRID
            exact[point, 1] += np.rint(place.imag)
    for point in range(points):
        t, part = step * (point + 1), (point + 1) / points
        real = exact[point, 0] - second * part**2 / 2 + fourth * part**4 / 24
        imaginary = exact[point, 1] - t * large - third * part**3 / 6 + fifth * part**5 / 120
        sums[point, 0], sums[point, 1] = real / GRID, imaginary / GRID + t * total
