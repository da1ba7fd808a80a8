"""Work that relies on the guard, and going on after its loss where that is provably safe."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from scipy import sparse

from ..errors import DatabaseError, InputError
from ..graph.graph import Graph
from .connection import Database
from .guard import is_open
from .leases import end_lease, in_use, open_guard, renew_lease
from .read import ATTEMPTS, read_again

if TYPE_CHECKING:
    from neo4j import Transaction

T = TypeVar("T")


class GuardLostError(DatabaseError):
    """Ids may have passed to other nodes."""


def vouch(token: str | None, tx: Transaction) -> None:
    """Call after statements have found their nodes, and before what they did counts."""
    if token and not is_open(token, tx):
        raise GuardLostError("The guard has ended.")


def require_guard(lease: str | None) -> None:
    """`vouch`, for reads that the lease's own process made."""
    if lease and not open_guard(lease):
        raise GuardLostError("The guard has ended.")


def guarded(db: Database, graph: Graph, work: Callable[[str | None], T]) -> T:
    """Return `work(token)`, where the token names the guard, or is None if all nodes have keys.

    If the guard has ended but the graph is unchanged, `work` runs again under a new one. Each id
    then has the very values that a new run would compute for it, whatever happened.
    """
    if (lease := graph.origin.lease) is None:
        return work(None)
    for _ in range(1 + ATTEMPTS):
        if guard := open_guard(lease):
            try:
                with in_use(lease):
                    return work(guard.token)
            except GuardLostError:
                pass
        _renew(db, graph)
    raise DatabaseError(f"The connection broke {ATTEMPTS} times in a row. Try again later.")


def _renew(db: Database, graph: Graph) -> None:
    try:
        fresh = read_again(db, graph.origin)
    except InputError:  # such as a label that has gone
        fresh = None
    same = fresh is not None and _same(graph, fresh)
    if fresh and same:
        renew_lease(graph.origin.lease, fresh.origin.lease)
    end_lease(fresh.origin.lease if fresh else None)
    if not same:
        raise GuardLostError(
            "The graph has changed, and the transaction that kept its ids from reuse has ended, so "
            "nodes without a key can't be told from newer ones. Run again; --key or a uniqueness "
            "constraint avoids this."
        )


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
