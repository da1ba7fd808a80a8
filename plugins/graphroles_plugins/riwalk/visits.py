"""The tokens that walks from each node are expected to meet, computed and not sampled."""

from typing import Any

import numpy as np
from scipy import sparse

from graphroles import Array, Graph, Matrix, Run, kernel, prefetch

from .tokens import BINS, by_degree, by_neighbours, token_count

WALKS = 2**40
"""Whole numbers of walks are counted, so the order of the neighbours leaves no trace."""
NODE, DEGREE, HOP, NEARER, LEVEL, HERE, ARRIVING, VISITS = range(8)


def expected_visits(graph: Graph, variant: str, hops: int, tolerance: float, run: Run) -> Matrix:
    """Nodes by tokens: how often a walk of `hops` steps meets each.

    The start has no token, so its own degree takes the columns of hop 0.
    """
    width, floor = token_count(variant, hops), int(tolerance * WALKS)
    shared = width, graph.indptr, graph.indices, variant == "wl", hops, floor
    size = max(512, graph.node_count // 256)  # each block has a slot for every node
    blocks = run.map(_block, graph.node_count, *shared, size=size, label="Expected visits")
    return sparse.vstack(list(blocks), format="csr")


def _block(block: slice, width: int, *shared: Any) -> Matrix:
    arrays = _rows(block.start, block.stop, width, *shared)
    return sparse.csr_array(arrays, shape=(block.stop - block.start, width)).sorted_indices()


@kernel
def _rows(
    first: int,
    last: int,
    width: int,
    indptr: Array,
    indices: Array,
    wl: bool,
    hops: int,
    floor: int,
) -> tuple[Array, Array, Array]:
    slots, met = np.zeros(len(indptr), np.int32), np.empty((len(indptr), 8), np.int64)
    totals, starts = np.zeros(width, np.int64), np.zeros(last - first + 1, np.int32)
    tokens, visits = [np.int32(0)][:0], [np.float32(0)][:0]  # empty, but typed
    for node in range(first, last):
        filled = np.log2(indptr[node + 1] - indptr[node] + 1)
        for bin_ in range(min(int(np.ceil(filled)), BINS)):
            tokens.append(np.int32(bin_))
            visits.append(np.float32(min(filled - bin_, 1)))
        for slot in range(2, _spread(node, indptr, indices, hops, floor, slots, met)):
            hop, degree = met[slot, HOP], met[slot, DEGREE]
            nearer, level = met[slot, NEARER], met[slot, LEVEL]
            if wl:
                token = by_neighbours(hop, nearer, level, degree - nearer - level)
            else:
                token = by_degree(hop, degree)
            if totals[token] == 0 and met[slot, VISITS]:
                tokens.append(np.int32(token))
            totals[token] += met[slot, VISITS]
            slots[met[slot, NODE]] = 0
        slots[node] = 0
        for place in range(len(visits), len(tokens)):
            visits.append(np.float32(totals[tokens[place]] / WALKS))
            totals[tokens[place]] = 0
        starts[node - first + 1] = len(tokens)
    return np.array(visits), np.array(tokens), starts


@kernel
def _spread(
    source: int, indptr: Array, indices: Array, hops: int, floor: int, slots: Array, met: Array
) -> int:
    """Fills `met[1:end]` for the nodes that the walks reach, and returns `end`.

    Walks end at a node if fewer than `floor` of them would take each of its links.
    """
    met[1], slots[source], end = 0, 1, 2
    met[1, NODE], met[1, DEGREE] = source, indptr[source + 1] - indptr[source]
    met[1, HERE] = WALKS
    for step in range(1, hops + 1):
        known = end
        for slot in range(1, known):
            if met[slot, HERE] <= (floor * met[slot, DEGREE] if step > 1 else 0):
                continue
            node, share = met[slot, NODE], met[slot, HERE] // max(met[slot, DEGREE], 1)
            foremost = met[slot, HOP] == step - 1
            for entry in range(indptr[node], indptr[node + 1]):
                other = indices[entry]
                if slots[other] == 0:
                    for field in range(8):
                        met[end, field] = 0
                    slots[other], met[end, NODE], met[end, HOP] = end, other, step
                    prefetch(indptr, other)
                    end += 1
                there = slots[other]
                met[there, ARRIVING] += share
                met[there, NEARER] += met[there, HOP] == step
                met[there, LEVEL] += foremost & (met[there, HOP] == step - 1)
        for slot in range(known, end):
            met[slot, DEGREE] = indptr[met[slot, NODE] + 1] - indptr[met[slot, NODE]]
        for slot in range(1, end):
            met[slot, VISITS] += met[slot, ARRIVING]
            met[slot, HERE], met[slot, ARRIVING] = met[slot, ARRIVING], 0
    return end
