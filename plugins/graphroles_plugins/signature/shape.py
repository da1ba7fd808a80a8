"""Columns that describe the bare shape around a node.

Counts enter as logarithms and shares as they are, each with a fixed weight. That scale is robust
to hubs, doesn't blow up a column that barely varies, and is the same for every graph.
"""

from collections.abc import Iterator

import numpy as np

from graphroles import Array, Graph, Run

Columns = tuple[float | tuple[float, ...], Array]
"""Weights, and one column or several."""


def shape_columns(graph: Graph, run: Run) -> Iterator[Columns]:
    degree, triangles = graph.degrees.astype(np.float32), graph.triangles.astype(np.float32)
    log_degree, inverse = np.log1p(degree), (degree > 0) / np.maximum(degree, 1)
    core = np.log1p(graph.cores, dtype=np.float32)
    # Stray edges seldom close a triangle, so being in one at all is the steadiest of signs.
    closed = triangles / (triangles + 1)
    yield 1.0, log_degree
    yield 1.0, np.sqrt(np.sqrt(degree))
    yield 0.3, np.log1p(triangles)
    yield 1.0, triangles / np.maximum(degree * (degree - 1) / 2, 1)

    # Means over one to three hops, the number of walks, and the mass that random walks leave.
    spread = np.column_stack([log_degree, inverse, core, closed, degree, inverse, log_degree**2])
    yield (0.25, 1.0), spread[:, 2:4]
    walks = []
    for hop, weights in enumerate([(0.35, 0.5, 0.1, 1.0), (0.35, 0.5, 0.1, 0.5), (0.35, 0.5)]):
        means = graph.neighbour_means(spread, run)
        yield weights, means[:, : len(weights)]
        yield 0.25, np.log(means[:, 5] * degree + 0.01)
        walks.append(np.log1p(means[:, 4] * degree))
        if hop == 0:
            yield 0.25, np.sqrt(np.maximum(means[:, 6] - means[:, 0] ** 2, 0))
            yield 2.6, np.tanh(2 * means[:, 3] * degree)
            yield 0.5, (degree + 2 * triangles) / np.maximum(means[:, 4] * degree, 1)
        spread = means[:, :6].copy()
        spread[:, 4] *= degree
    yield 0.25, walks[2]
    # Whether walks fan out in turns, as between hubs and leaves. Slight swings are noise.
    swing = walks[2] - 2 * walks[1] + walks[0]
    yield 1.5, swing * swing**2 / (swing**2 + 0.25)


def stacked(parts: list[Columns], run: Run) -> Array:
    tables = [
        (np.array(weights, np.float32), table.reshape(len(table), -1)) for weights, table in parts
    ]
    rows = np.empty((len(tables[0][1]), sum(table.shape[1] for _, table in tables)), np.float32)

    def fill(block: slice) -> None:
        np.concatenate([weights * table[block] for weights, table in tables], 1, out=rows[block])

    list(run.local.map(fill, len(rows)))
    return rows
