"""Readable measures of nodes, averaged over each role and set against all nodes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..compute.arrays import Array, Matrix, dense
from ..compute.run import Run
from ..graph.graph import Graph

BLOCK = 2**15
SHAPE = (
    "degree",
    "clustering",
    "core number",
    "neighbours' degree",
    "neighbours' clustering",
    "share of leaf neighbours",
)


@dataclass(frozen=True, eq=False)
class Measured:
    """A row for each role and a column for each named measure."""

    names: list[str]
    values: Array
    contrasts: Array

    @classmethod
    def joined(cls, parts: Sequence[Measured]) -> Measured:
        return cls(
            [name for part in parts for name in part.names],
            np.hstack([part.values for part in parts]),
            np.hstack([part.contrasts for part in parts]),
        )


def measure(graph: Graph, places: Array, count: int, with_attributes: bool, run: Run) -> Measured:
    """`places` has each node's role among `count`, and `count` itself for a node without one."""
    tables = list(_structure(graph, run))
    for attribute in graph.attributes if with_attributes else ():
        width = attribute.matrix.shape[1]
        names = attribute.columns or [f"{attribute.name}[{index}]" for index in range(width)]
        tables.append(([f"@{name}" for name in names], attribute.matrix, False))
    sizes = np.bincount(places)[:count, None]
    return Measured.joined([_summarise(places, sizes, run, *table) for table in tables])


def _structure(graph: Graph, run: Run) -> Iterator[tuple[Sequence[str], Matrix, bool]]:
    """Tables of measures: their names, their values, and whether they are logarithms of counts."""

    def own_measures(block: slice) -> Array:
        degrees = graph.degrees[block]
        clustering = graph.triangles[block] / np.maximum(degrees * (degrees - 1.0) / 2, 1)
        return np.stack([np.log1p(degrees), clustering, degrees == 1], 1, dtype=np.float32)

    own = run.stack(own_measures, graph.node_count, size=BLOCK)
    around = graph.neighbour_means(own, run)
    counts = own[:, 0], np.log1p(graph.cores, dtype=np.float32), around[:, 0]
    yield [SHAPE[0], SHAPE[2], SHAPE[3]], np.column_stack(counts), True
    yield [SHAPE[1]], own[:, 1:2], False
    yield SHAPE[4:], around[:, 1:], False

    types = graph.type_names or ("",)
    sides = {"outgoing": graph.sources, "incoming": graph.indices} if graph.directed else {}
    if not sides and len(types) > 1:
        sides = {"links of type": graph.sources}
    for side, ends in sides.items():
        yield [f"{side} {name or 'links'}" for name in types], _by_type(graph, ends).log1p(), True
    if graph.weights is not None:
        # A type whose weights are all 1 has none, and its links must not pass for money.
        codes = np.zeros(len(graph.indices), int) if graph.types is None else graph.types
        weighted = np.unique(codes[graph.weights != 1])
        kinds = [f"{types[code]} weight" if len(types) > 1 else "weight" for code in weighted]
        for side, ends in (sides if graph.directed else {"total": graph.sources}).items():
            totals = _by_type(graph, ends, graph.weights)[:, weighted]
            yield [f"{side} {kind}" for kind in kinds], totals.log1p(), True
    if len(graph.label_sets) > 1:
        names = graph.label_names
        carried = sparse.csr_array([[name in own for name in names] for own in graph.label_sets])
        yield [f":{name}" for name in names], carried[graph.labels].astype(np.float32), False


def _by_type(graph: Graph, ends: Array, weights: Array | None = None) -> Matrix:
    if graph.types is None:
        return sparse.csr_array(np.bincount(ends, weights, graph.node_count)[:, None], dtype=float)
    cells = np.ones(len(ends), np.float32) if weights is None else weights, (ends, graph.types)
    return sparse.csr_array(cells, (graph.node_count, len(graph.type_names)))


def _summarise(
    places: Array, sizes: Array, run: Run, names: Sequence[str], table: Matrix, logged: bool
) -> Measured:
    def moments(block: slice) -> tuple[Matrix, Matrix]:
        rows, own = table[block].astype(float), places[block]
        cells = np.ones(len(own)), own, np.arange(len(own) + 1, dtype=own.dtype)
        members = sparse.csc_array(cells, (len(sizes) + 1, len(own)))
        return members @ rows, members @ (rows * rows)

    parts = zip(*run.map(moments, len(places), size=BLOCK), strict=True)
    sums, squares = (dense(sum(each))[:-1] for each in parts)
    means, overall = sums / sizes, sums.sum(axis=0) / sizes.sum()
    variance = squares.sum(axis=0) / sizes.sum() - overall**2
    varies = variance > 1e-6 * overall**2 + 1e-12
    contrasts = varies * (means - overall) / np.sqrt(np.where(varies, variance, 1))
    return Measured(list(names), np.expm1(means) if logged else means, contrasts)
