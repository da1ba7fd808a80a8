"""Going on after the guard was lost, where that is provably safe."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import numpy as np
from scipy import sparse

from ..errors import InputError
from ..graph.graph import Graph
from .connection import Database
from .origin import GuardLostError
from .read import ATTEMPTS, read_neo4j

T = TypeVar("T")


def guarded(db: Database, graph: Graph, work: Callable[[], T]) -> T:
    """Do `work`, and again under a new guard if the old one is lost but the graph is unchanged.

    Each id then has the very values that a new run would compute for it, whatever happened.
    """
    for _ in range(ATTEMPTS):
        try:
            return work()
        except GuardLostError:
            if not _renew(db, graph):
                raise
    return work()


def _renew(db: Database, graph: Graph) -> bool:
    origin = graph.origin
    with suppress(InputError):  # such as a label that has gone
        fresh = read_neo4j(db, key=origin.given_keys, **origin.selection.to_json())
        if fresh.origin.guard and _same(graph, fresh if graph.directed else fresh.undirected()):
            origin.guard = fresh.origin.guard
            return True
    return False


def _same(graph: Graph, other: Graph) -> bool:
    arrays = ("ids", "labels", "indptr", "indices", "weights", "types")
    return (
        np.array_equal(graph.origin.ids, other.origin.ids)
        and (graph.label_sets, graph.type_names) == (other.label_sets, other.type_names)
        and all(np.array_equal(getattr(graph, name), getattr(other, name)) for name in arrays)
        and len(graph.attributes) == len(other.attributes)
        and all(
            one.matrix.shape == two.matrix.shape
            and sparse.issparse(one.matrix) == sparse.issparse(two.matrix)
            and not (one.matrix != two.matrix).sum()
            for one, two in zip(graph.attributes, other.attributes, strict=True)
        )
    )
