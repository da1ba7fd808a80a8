"""Readable measures of nodes, averaged over each role and set against all nodes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..arrays import Array, Matrix
from ..graph import Graph
from ..run import Run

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


def measure(graph: Graph, members: Matrix, with_attributes: bool, run: Run) -> Measured:
    """`members` has a row for each role, with a one for each of its nodes."""
    parts = [_summarise(members, *table) for table in _structure(graph, run)]
    if with_attributes:
        for attribute in graph.attributes:
            width = attribute.matrix.shape[1]
            names = attribute.columns or [f"{attribute.name}[{index}]" for index in range(width)]
            parts.append(
                _summarise(members, [f"@{name}" for name in names], attribute.matrix, False)
            )
    return Measured.joined(parts)


def _structure(graph: Graph, run: Run) -> Iterator[tuple[Sequence[str], Matrix, bool]]:
    """Tables of measures: their names, their values, and whether they are logarithms of counts."""
    degrees = graph.degrees
    clustering = graph.triangles / np.maximum(degrees * (degrees - 1.0) / 2, 1)
    own = np.column_stack([np.log1p(degrees), clustering, degrees == 1]).astype(np.float32)
    around = graph.neighbour_means(own, run.local)
    counts = np.column_stack([own[:, 0], np.log1p(graph.cores), around[:, 0]])
    yield [SHAPE[0], SHAPE[2], SHAPE[3]], counts, True
    yield [SHAPE[1], SHAPE[4], SHAPE[5]], np.column_stack([own[:, 1], around[:, 1:]]), False

    types, ones = graph.type_names or ("",), np.ones(len(graph.indices), np.float32)
    codes = np.zeros(len(ones), np.int32) if graph.types is None else graph.types
    sides = {"outgoing": graph.sources, "incoming": graph.indices} if graph.directed else {}
    if not sides and len(types) > 1:
        sides = {"links of type": graph.sources}
    for side, ends in sides.items():
        typed = sparse.csr_array((ones, (ends, codes)), (graph.node_count, len(types))).log1p()
        yield [f"{side} {name or 'links'}" for name in types], typed, True
    if graph.weights is not None:
        for side, ends in (sides if graph.directed else {"total": graph.sources}).items():
            totals = np.bincount(ends, graph.weights, graph.node_count)
            yield [f"{side} weight"], np.log1p(totals)[:, None], True
    if len(graph.label_sets) > 1:
        names = graph.label_names
        carried = sparse.csr_array([[name in own for name in names] for own in graph.label_sets])
        yield [f":{name}" for name in names], carried[graph.labels].astype(np.float32), False


def _summarise(members: Matrix, names: Sequence[str], table: Matrix, logged: bool) -> Measured:
    def total(matrix: Matrix) -> Array:
        sums = members @ matrix
        return np.asarray(sums.toarray() if sparse.issparse(sums) else sums, float)

    sizes = members.sum(axis=1)[:, None]
    sums, squares = total(table), total(table * table)
    means, overall = sums / sizes, sums.sum(axis=0) / sizes.sum()
    variance = squares.sum(axis=0) / sizes.sum() - overall**2
    varies = variance > 1e-6 * overall**2 + 1e-12
    contrasts = varies * (means - overall) / np.sqrt(np.where(varies, variance, 1))
    return Measured(list(names), np.expm1(means) if logged else means, contrasts)
