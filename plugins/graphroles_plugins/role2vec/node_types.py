"""A node's type is the bins that its features fall into."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from graphroles import Array, Graph, Run, State, Walker, group_rows

from ..refex import logarithmic_tops


def fit_types(rows: Array, share: float, most: int, run: Run) -> tuple[State, Array]:
    """The bins and the `most` commonest types, in an order that ignores ids; each row's type."""
    found = [_tops(column, share) for column in rows.T]
    tops = np.full((len(found), max(map(len, found))), np.inf)
    for own, values in zip(tops, found, strict=True):
        own[: len(values)] = values
    bins = _bins(rows, tops)
    leaders, groups = group_rows(bins, run)
    commonest = np.argsort(-np.bincount(groups), kind="stable")[:most]
    state = {"tops": tops, "types": bins[leaders[commonest]]}
    return state, types_of(rows[leaders], state)[groups]


def types_of(rows: Array, state: State) -> Array:
    """The known type that each row has, or else the nearest."""
    nearest: Array = KDTree(state["types"]).query(_bins(rows, state["tops"]))[1]
    return nearest.astype(np.int32)


def merged_walker(graph: Graph, types: Array, state: State) -> Walker:
    """Walks on the graph that is left when the nodes of each type are merged into one."""
    count, ends = len(state["types"]), (types[graph.sources], types[graph.indices])
    links = sparse.csr_array((np.ones(len(graph.indices)), ends), shape=(count, count))
    return replace(Walker.over(links), state=state)


def _tops(column: Array, share: float) -> Array:
    """The bounds between bins. Where most nodes tie for the top, the rest must not join them."""
    tops = logarithmic_tops(column, share)
    return tops[:-1] if len(tops) > 1 else np.nextafter(tops, -np.inf)


def _bins(rows: Array, tops: Array) -> Array:
    bins = [np.searchsorted(own, column) for own, column in zip(tops, rows.T, strict=True)]
    return np.stack(bins, axis=1).astype(np.float32)
