"""Nodes with equal rows are merged, and a few thousand rows stand in for all of them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from .arrays import Array, Matrix
from .graph import Graph
from .kernels import kernel, scramble
from .run import Run


@dataclass(frozen=True, eq=False)
class Sample:
    """Distinct feature rows that cover the graph, rare structures included."""

    features: Matrix
    weights: Array
    """How many of the graph's nodes each row stands for."""
    degrees: Array
    """The degree of the nodes that have each row."""


@dataclass(frozen=True, eq=False)
class Groups:
    """Nodes grouped by equal rows, in an order that depends on the rows' content alone."""

    leaders: Array
    """One node of each group."""
    of_node: Array
    sizes: Array

    @classmethod
    def of(cls, rows: Matrix) -> Groups:
        if sparse.issparse(rows):
            indptr = rows.indptr.astype(np.int64)
            return cls.by(_hash_sparse(indptr, rows.indices, rows.data.view(np.uint32)))
        return cls.by(_hash_dense(rows.view(np.uint32)))

    @classmethod
    def by(cls, keys: Array) -> Groups:
        order = np.argsort(keys)
        ordered = keys[order]
        opens = np.r_[True, ordered[1:] != ordered[:-1]]
        of_node = np.empty(len(keys), np.int32)
        of_node[order] = np.cumsum(opens, dtype=np.int32) - 1
        return cls(order[opens], of_node, np.diff(np.r_[np.flatnonzero(opens), len(keys)]))

    def largest(self, values: Array) -> Array:
        """Each group's largest value: members can differ in what their rows don't record."""
        largest: Array = values[self.leaders]
        np.maximum.at(largest, self.of_node, values)
        return largest

    def cover(self, strata: Array, size: int) -> tuple[Array, Array, Array]:
        """About `size` groups, the nodes that each stands for, and the nodes in its stratum.

        Every stratum is represented, a crowded one by the square root of its size. Groups are in
        hash order, so the first few of a stratum are a random choice that ignores node ids.
        """
        keys = self.largest(strata)
        while len(np.unique(keys)) > max(size // 2, 1):
            keys >>= STRATUM_BITS  # forget the least telling measure
        kinds = Groups.by(keys)
        stratum = kinds.of_node
        population = np.bincount(stratum, self.sizes)
        low, high = 0.0, float(size)
        for _ in range(40):
            scale = (low + high) / 2
            fits = np.minimum(kinds.sizes, np.ceil(scale * np.sqrt(population))).sum() <= size
            low, high = (scale, high) if fits else (low, scale)
        quotas = np.clip(np.ceil(low * np.sqrt(population)), 1, kinds.sizes).astype(np.int64)
        # A group of many nodes gets as many chances.
        luck = np.arange(1, len(keys) + 1) / self.sizes
        order = np.argsort(stratum + luck / (len(keys) + 1), kind="stable")
        firsts = np.cumsum(kinds.sizes) - kinds.sizes
        chosen = np.sort(
            np.concatenate([order[first:][:n] for first, n in zip(firsts, quotas, strict=True)])
        )
        home = stratum[chosen]
        unchosen = population - np.bincount(home, self.sizes[chosen])
        return chosen, self.sizes[chosen] + (unchosen / quotas)[home], population[home]


STRATUM_BITS = 6


def strata(graph: Graph, run: Run) -> Array:
    """A coarse kind for each node: its orders of magnitude, the most telling in the high bits."""
    reach = graph.neighbour_means(graph.degrees[:, None], run.local)[:, 0]
    measures = [graph.degrees, np.sqrt(graph.triangles), np.sqrt(reach)]
    if graph.directed:
        measures.insert(1, np.diff(graph.indptr))
    keys = np.zeros(graph.node_count, np.int64)
    for place, measure in enumerate(measures):
        keys = keys << STRATUM_BITS | np.frexp(measure.astype(np.float32))[1]
        if place == 0 and graph.labels is not None:
            by_name = sorted(graph.label_sets)
            ranks = np.array([by_name.index(names) for names in graph.label_sets])
            keys = keys << STRATUM_BITS | ranks[graph.labels] % 2**STRATUM_BITS
    return keys


@kernel
def _hash_cell(column: int, bits: int) -> np.uint64:
    """Zero, of either sign, adds nothing, so that a sparse row hashes as its dense twin does."""
    if bits & 0x7FFFFFFF == 0:
        return np.uint64(0)
    return scramble(np.uint64(column) << np.uint64(32) | np.uint64(bits))


@kernel
def _hash_dense(bits: Array) -> Array:
    hashes = np.zeros(len(bits), np.uint64)
    for row in range(len(bits)):
        for column in range(bits.shape[1]):
            hashes[row] += _hash_cell(column, bits[row, column])
    return hashes


@kernel
def _hash_sparse(indptr: Array, indices: Array, bits: Array) -> Array:
    hashes = np.zeros(len(indptr) - 1, np.uint64)
    for row in range(len(hashes)):
        for entry in range(indptr[row], indptr[row + 1]):
            hashes[row] += _hash_cell(indices[entry], bits[entry])
    return hashes
