"""What is learnt from, whoever is known: measures, attributes and a method's vectors."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse

from ..compute.arrays import Array, dense, text_order
from ..compute.run import Run
from ..compute.svd import leading_axes
from ..graph.attributes import Attribute
from ..graph.graph import Graph
from ..measuring.measure import Measure, Measures
from ..measuring.table import measure
from ..result import Result

WIDEST = 64
"""An attribute with more columns is cut to so many principal components."""


def evidence(graph: Graph, run: Run, result: Result | None) -> Measures:
    """All columns. Those that mean nothing one by one, such as a vector's, share one `Measure`."""
    found = [measure(graph, run), *_attributes(graph, run)]
    if result is not None:
        phrase = f"lies near known nodes of its class by {result.method}"
        whole = Measure(f"{result.method} vector", phrase)
        found.append(Measures([whole] * result.dimensions, [result.vectors]))
    return Measures(
        [column for each in found for column in each.columns],
        [part for each in found for part in each.parts],
    )


def _attributes(graph: Graph, run: Run) -> Iterator[Measures]:
    """The nodes' own attributes, and their means one and two steps away."""
    if not graph.attributes:
        return
    named = [_columns(attribute, graph, run) for attribute in graph.attributes]
    values = np.hstack([part for _, part in named], dtype=np.float32)
    columns = [column for some, _ in named for column in some]
    yield Measures(columns, [values])
    for hops in (1, 2):
        values = graph.neighbour_means(values, run.local)
        yield Measures([_around(column, hops) for column in columns], [values])


def _columns(attribute: Attribute, graph: Graph, run: Run) -> tuple[list[Measure], Array]:
    name, matrix = attribute.name, attribute.matrix
    whole = Measure(name, f"resembles known nodes of its class in {name}")
    if matrix.shape[1] > WIDEST:
        components = _components(attribute, graph, run)
        return [whole] * components.shape[1], components
    if sparse.issparse(matrix) and attribute.columns:
        flags = [Measure(column, f"has {column}", "flag") for column in attribute.columns]
        return flags, dense(matrix > 0)
    return [whole] * matrix.shape[1], dense(matrix)


def _components(attribute: Attribute, graph: Graph, run: Run) -> Array:
    from sklearn.preprocessing import normalize

    order = text_order(graph.ids)  # so that rounding doesn't depend on the order of the rows
    rows = sparse.csr_array(attribute.matrix[order], dtype=np.float32)
    if sparse.issparse(attribute.matrix):
        rows = normalize(rows)  # a long text says no more than a short one
    axes, values = leading_axes(rows, WIDEST, 2, run.local)
    components = np.empty_like(axes)
    components[order] = axes * values
    return components


def _around(column: Measure, hops: int) -> Measure:
    whose = "neighbours" if hops == 1 else "neighbours' neighbours"
    if column.unit == "flag":
        phrase = f"has {column.name} at {{}} of its {whose}"
        column = replace(column, phrase=phrase, unit="share")
    elif "{}" in column.phrase:
        column = replace(column, phrase=f"has {whose} with a mean {column.name} of {{}}")
    else:
        column = replace(column, phrase=f"{column.phrase} among its {whose}")
    return replace(column, name=f"{whose}' {column.name}", hops=hops)
