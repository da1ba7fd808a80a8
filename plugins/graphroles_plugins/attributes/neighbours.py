"""Each node's most similar nodes by cosine: exact while that is cheap, else to a checked recall."""

import logging
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse

from graphroles import Array, Matrix, Run, group_rows, kernel

from .search import Found, Postings, exact

EXACT_ROWS = 2**15
RECALL, PROBES = 0.93, 256  # aims above 0.9 by what so few probes can miss

Search = Callable[[Array, int, int], Found]
"""`search(queries, count, effort)`, where the effort is a number of candidates for each query."""


def similar_nodes(rows: Matrix, count: int, effort: int, run: Run) -> Matrix:
    """Nodes by nodes: the `count` largest positive cosines of each unit row with the others."""
    size = rows.shape[0]
    count = min(count, size - 1)
    # Equal rows are searched once. They would crowd an index, and all choose the same few nodes.
    firsts, group = group_rows(rows, run)
    filled = (rows != 0).sum(axis=1) if sparse.issparse(rows) else rows.any(axis=1)
    members = np.random.default_rng(run.seed).permutation(np.flatnonzero(filled))
    if count < 1 or not len(members):
        return sparse.csr_array((size, size), dtype=np.float32)
    if len(members) == len(firsts) == size:
        chosen, weights = nearest(rows, count, effort, run)
    else:
        members = members[np.argsort(firsts[group[members]], kind="stable")]
        leaders, sizes = np.unique(firsts[group[members]], return_counts=True)
        found = nearest(rows[leaders], count, effort, run)
        chosen, weights = np.zeros((size, count), np.int32), np.zeros((size, count), np.float32)
        _share_out(members, np.r_[0, sizes.cumsum()], *found, chosen, weights)
    indptr = np.arange(size + 1, dtype=sparse.get_index_dtype(maxval=chosen.size)) * count
    similar = sparse.csr_array((weights.ravel(), chosen.ravel(), indptr), shape=(size, size))
    similar.eliminate_zeros()
    return similar


def nearest(rows: Matrix, count: int, effort: int, run: Run) -> Found:
    """The nearest others of each of these distinct rows. `effort` is the most to spend."""
    size = rows.shape[0]
    search, order = _searcher(rows, run)
    effort = size * rows.shape[1] if size <= EXACT_ROWS else _needed(search, rows, count, effort)
    found = np.empty((size, count), np.int32), np.empty((size, count), np.float32)
    shared, label = (search, order, count, effort), "Finding similar nodes"
    for queries, block in run.map(_search_block, size, *shared, size=2048, label=label):
        found[0][queries], found[1][queries] = block
    return found


def _searcher(rows: Matrix, run: Run) -> tuple[Search, Array]:
    """A way to search, and the order in which it likes its queries."""
    if sparse.issparse(rows):
        return Postings(rows), np.arange(rows.shape[0])
    if len(rows) <= EXACT_ROWS:
        return partial(_search_all, rows), np.arange(len(rows))
    from .cells import Cells

    cells = Cells(rows, run)
    return cells, cells.order


def _search_all(rows: Array, queries: Array, count: int, effort: int) -> Found:
    return exact(rows, queries, count)


def _search_block(
    block: slice, search: Search, order: Array, count: int, effort: int
) -> tuple[Array, Found]:
    return order[block], search(order[block], count, effort)


def _needed(search: Search, rows: Matrix, count: int, limit: int) -> int:
    """The least effort that finds enough of the true neighbours of a few rows."""
    probes = np.linspace(0, rows.shape[0] - 1, PROBES).astype(np.int64)
    if sparse.issparse(rows):
        truth = search(probes, count, rows.shape[0] * rows.shape[1])[1]
    else:
        truth = exact(rows, probes, count)[1]
    effort = min(256, limit)
    while True:
        cosines = search(probes, count, effort)[1]
        hits = (cosines > 0) & (cosines >= truth[:, -1:] - 1e-6)  # a tie is as good
        if hits.sum() >= RECALL * (wanted := np.count_nonzero(truth)):
            return effort
        if effort == limit:
            if hits.sum() < 0.9 * wanted:
                logging.getLogger("graphroles").warning(
                    f"The search finds {hits.sum() / wanted:.0%} of the most similar nodes, and "
                    f"near misses for the rest. Raise search_effort above {limit} for more."
                )
            return effort
        effort = min(effort * 3 // 2, limit)


@kernel
def _share_out(
    members: Array, starts: Array, groups: Array, cosines: Array, chosen: Array, weights: Array
) -> None:
    """A node takes the next members of its own group, then members of the nearest groups."""
    count = chosen.shape[1]
    for own in range(len(groups)):
        for place in range(starts[own], starts[own + 1]):
            node, filled, rank = members[place], 0, -1
            while filled < count and rank < count and (rank < 0 or cosines[own, rank] > 0):
                group = own if rank < 0 else groups[own, rank]
                size = starts[group + 1] - starts[group]
                for step in range(min(size - (rank < 0), count - filled)):
                    turn = (place - starts[own] + 1 + step + (rank >= 0) * own) % size
                    chosen[node, filled] = members[starts[group] + turn]
                    weights[node, filled] = 1 if rank < 0 else cosines[own, rank]
                    filled += 1
                rank += 1
