"""The columns for direction, weights, types and labels that models of graphroles 0.1 expect."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from graphroles import Array, Graph, Run, State

from .folding import directions
from .shape import Columns


def released_columns(graph: Graph, state: State, run: Run) -> Iterator[Columns]:
    if graph.directed:
        yield from _direction_columns(graph, run)
    if usual := float(state["usual_weight"]):
        # float32 values add up exactly in float64, whatever their order.
        weights = np.minimum(np.asarray(graph.weights) / usual, 1e30).astype(np.float32)
        for ends in _sides(graph):
            totals = np.bincount(ends, weights, graph.node_count)
            links = np.bincount(ends, minlength=graph.node_count)
            yield 0.75, np.log((totals + 1e-3) / (links + 1e-3)).astype(np.float32)
    if len(state["types"]):
        types = np.zeros(len(graph.indices), int) if graph.types is None else graph.types
        shape = graph.node_count, max(len(graph.type_names), 1)
        ones = np.ones(len(types), np.float32)
        counts = [sparse.csr_array((ones, (ends, types)), shape) for ends in _sides(graph)]
        typed = sparse.hstack(counts).log1p() @ directions(_typed_names(graph), state["types"])
        yield 1.0, typed
        yield 0.35, graph.neighbour_means(typed, run)
    if len(state["labels"]):
        names, sets = graph.label_names, graph.label_sets or ((),)
        carried = np.array([[name in own for name in names] for own in sets], np.float32)
        codes = np.zeros(graph.node_count, int) if graph.labels is None else graph.labels
        labels = (carried.astype(float) @ directions(names, state["labels"]))[codes]
        yield 6.0, labels.astype(np.float32)
        yield 1.5, graph.neighbour_means(labels, run)


def _sides(graph: Graph) -> list[Array]:
    return [graph.sources, graph.indices] if graph.directed else [graph.sources]


def _direction_columns(graph: Graph, run: Run) -> Iterator[Columns]:
    outgoing = graph.adjacency.sign()
    sent = np.diff(outgoing.indptr)
    received = np.bincount(outgoing.indices, minlength=graph.node_count)
    flows = np.log1p(np.column_stack([sent, received]), dtype=np.float32)
    degree = np.maximum(graph.degrees, 1)
    yield 1.0, flows
    yield 1.0, ((sent - received) / degree).astype(np.float32)
    yield 1.0, ((sent + received - graph.degrees) / degree).astype(np.float32)  # reciprocity
    for matrix, count in (outgoing, sent), (outgoing.T, received):
        yield 0.3, (matrix @ flows.astype(float) / np.maximum(count, 1)[:, None]).astype(np.float32)


def _typed_names(graph: Graph) -> list[str]:
    sides = [">", "<"] if graph.directed else [""]
    return [side + name for side in sides for name in graph.type_names or ("",)]
