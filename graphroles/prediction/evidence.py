"""What is learnt from, whoever is known: measures, attributes and a method's vectors."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from ..compute.arrays import Array, text_order
from ..compute.run import Run
from ..compute.svd import leading_axes
from ..graph.attributes import Attribute
from ..graph.graph import Graph
from ..measuring.measure import Measure, Measures, from_logarithms
from ..measuring.table import measure
from ..measuring.traits import MOST_COLUMNS
from ..measuring.wording import in_name, in_phrase
from ..result import Result


def evidence(graph: Graph, run: Run, result: Result | None) -> Measures:
    """All columns. Those that mean nothing one by one, such as a vector's, share one `Measure`."""
    own = measure(graph, run)
    tables = [own, _further(own, graph, run)]
    for attribute in graph.attributes:
        if attribute.matrix.shape[1] > MOST_COLUMNS:
            tables.append(_components(attribute, graph, run))
    if result is not None:
        if result.measures:
            tables.append(result.measures.only(set(result.measures.names) - set(own.names)))
        phrase = f"resembles known nodes of its class by {result.method}"
        whole = Measure(f"{result.method} vector", phrase)
        tables.append(Measures([whole] * result.dimensions, [result.vectors]))
    return Measures.joined(tables)


def _further(table: Measures, graph: Graph, run: Run) -> Measures:
    """The shape, and the neighbours' attributes and commonest kinds, averaged one step further."""
    common = np.argsort(-np.bincount(graph.kinds), kind="stable")[:MOST_COLUMNS]
    kinds = [each for each in table.columns if each.topic == "kinds" and each.unit == "count"]
    names = [kinds[kind].name for kind in common] if kinds else []
    for each in table.columns:
        if each.topic == "shape" or (each.topic == "attributes" and each.hops):
            names.append(each.name)
    present = set(table.names)
    near = table.only(name for name in names if f"neighbours' {name}" not in present)
    columns = [
        replace(
            each,
            name=f"neighbours' {each.name}",
            phrase=f"typically has a neighbour that {each.phrase}",
            hops=each.hops + 1,
        )
        for each in near.columns
    ]
    means = graph.neighbour_means(run.stack(near.scaled_rows, graph.node_count), run)
    logarithmic = [each.logarithmic for each in columns]
    means[:, logarithmic] = from_logarithms(np.ascontiguousarray(means[:, logarithmic]))
    return Measures(columns, [means])


def _components(attribute: Attribute, graph: Graph, run: Run) -> Measures:
    """A text or an embedding, cut to its principal components, and their means over neighbours."""
    order = text_order(graph.ids)  # so that rounding doesn't depend on the order of the rows
    rows = sparse.csr_array(attribute.matrix[order], dtype=np.float32)
    if sparse.issparse(attribute.matrix):
        rows = normalize(rows)  # a long text says no more than a short one
    axes, values = leading_axes(rows, MOST_COLUMNS, 2, run)
    own: Array = np.empty_like(axes)
    own[order] = axes * values
    name, alike = (
        in_name(attribute.name),
        f"known nodes of its class in {in_phrase(attribute.name)}",
    )
    columns = (
        Measure(f"attribute {name}", f"resembles {alike}"),
        Measure(f"neighbours' attribute {name}", f"has neighbours like those of {alike}", hops=1),
    )
    parts = [own, graph.neighbour_means(own, run)]
    return Measures([column for column in columns for _ in values], parts)
