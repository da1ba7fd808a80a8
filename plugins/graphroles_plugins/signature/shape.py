"""Columns that describe the bare shape around a node.

Counts enter as logarithms and shares as they are, each with a fixed weight. That scale is robust
to hubs, doesn't blow up a column that barely varies, and is the same for every graph.
"""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from graphroles import Array, Graph, Run

Columns = tuple[float | tuple[float, ...], Array]
"""Weights, and one column or several."""

# What spreads over the hops. WALKS counts the walks so far, and MASS is what random ones leave.
LOG_DEGREE, INVERSE_DEGREE, CORE, CLOSED, WALKS, MASS, SQUARED_LOG = range(7)
HOP_WEIGHTS = (0.35, 0.5, 0.1, 1.0), (0.35, 0.5, 0.1, 0.5), (0.35, 0.5)
BLOCK = 2**14


def signature_rows(graph: Graph, others: Callable[[slice], Iterable[Array]], run: Run) -> Array:
    """The weighted columns of the shape, then those that `others` gives for a block of nodes."""
    hops = _spread(graph, run)

    def rows(block: slice) -> Array:
        triangles = graph.triangles[block].astype(np.float32)
        shape = _shape_columns(triangles, *(hop[block] for hop in hops))
        return np.hstack([*map(weighted, shape), *others(block)], dtype=np.float32)

    return run.local.stack(rows, graph.node_count, size=BLOCK)


def weighted(columns: Columns) -> Array:
    weights, values = columns
    return np.array(weights, np.float32) * values.reshape(len(values), -1)


def _spread(graph: Graph, run: Run) -> list[Array]:
    """Seven values of each node, then their means over one, two and three hops."""

    def own(block: slice) -> Array:
        degree, triangles = (x[block].astype(np.float32) for x in (graph.degrees, graph.triangles))
        log_degree, inverse = np.log1p(degree), (degree > 0) / np.maximum(degree, 1)
        core = np.log1p(graph.cores[block], dtype=np.float32)
        # Stray edges seldom close a triangle, so being in one at all is the steadiest of signs.
        closed = triangles / (triangles + 1)
        return np.column_stack([log_degree, inverse, core, closed, degree, inverse, log_degree**2])

    hops = [run.local.stack(own, graph.node_count, size=BLOCK)]
    for _ in range(3):
        hops.append(graph.neighbour_means(hops[-1], run))
        hops[-1][:, WALKS] *= hops[0][:, WALKS]
    return hops


def _shape_columns(triangles: Array, own: Array, *hops: Array) -> Iterator[Columns]:
    degree = own[:, WALKS]
    yield 1.0, own[:, LOG_DEGREE]
    yield 1.0, np.sqrt(np.sqrt(degree))
    yield 0.3, np.log1p(triangles)
    yield 1.0, triangles / np.maximum(degree * (degree - 1) / 2, 1)
    yield (0.25, 1.0), own[:, [CORE, CLOSED]]
    for means, weights in zip(hops, HOP_WEIGHTS, strict=True):
        yield weights, means[:, : len(weights)]
        yield 0.25, np.log(means[:, MASS] * degree + 0.01)
        if means is hops[0]:
            yield 0.25, np.sqrt(np.maximum(means[:, SQUARED_LOG] - means[:, LOG_DEGREE] ** 2, 0))
            # One neighbour in a triangle tells much among a few, and little among many.
            yield 2.6, np.tanh(2 * means[:, CLOSED] * np.minimum(degree, 4))
            yield 0.5, (degree + 2 * triangles) / np.maximum(means[:, WALKS], 1)
    walks = [np.log1p(means[:, WALKS]) for means in hops]
    yield 0.25, walks[2]
    # Whether walks fan out in turns, as between hubs and leaves. Slight swings are noise.
    swing = walks[2] - 2 * walks[1] + walks[0]
    yield 1.5, swing * swing**2 / (swing**2 + 0.25)
