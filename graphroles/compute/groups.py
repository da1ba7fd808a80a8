"""Nodes with equal rows are merged, and a few thousand rows stand in for all of them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from .arrays import Array, Matrix
from .kernels import kernel, scramble
from .run import Run

STRATUM_BITS = 6


@dataclass(frozen=True, eq=False)
class Groups:
    """Nodes grouped by equal rows, in an order that depends on the rows' content alone."""

    leaders: Array
    """One node of each group."""
    of_node: Array
    sizes: Array

    @classmethod
    def of(cls, rows: Matrix, run: Run) -> Groups:
        keys = run.local.stack(_hashes, rows.shape[0], rows, size=2**15)
        order = np.argsort(keys)
        ordered = keys[order]
        opens = np.r_[True, ordered[1:] != ordered[:-1]]
        of_node = np.empty(len(keys), np.int32)
        of_node[order] = np.cumsum(opens, dtype=np.int32) - 1
        return cls(order[opens], of_node, np.diff(np.r_[np.flatnonzero(opens), len(keys)]))

    def within(self, nodes: Array) -> Groups:
        """The groups of some nodes, which are numbered anew from 0."""
        if len(nodes) == len(self.of_node):
            return self
        _, leaders, of_node, sizes = np.unique(
            self.of_node[nodes], return_index=True, return_inverse=True, return_counts=True
        )
        return Groups(leaders, of_node, sizes)

    def largest(self, values: Array) -> Array:
        """Each group's largest value: members can differ in what their rows don't record."""
        largest: Array = values[self.leaders]
        np.maximum.at(largest, self.of_node, values)
        return largest

    def cover(self, strata: Array, size: int) -> tuple[Array, Array, Array]:
        """About `size` groups, the nodes that each stands for, and the nodes in its stratum.

        `strata` has each group's. All are represented, a crowded one by the root of its size.
        Groups are in hash order, so a stratum's first few are a random choice that ignores ids.
        """
        kinds, shift = np.unique(strata), 0
        while len(kinds) > max(size // 2, 1):  # forget the least telling measure
            kinds, shift = np.unique(kinds >> STRATUM_BITS), shift + STRATUM_BITS
        stratum = np.searchsorted(kinds, strata >> shift)
        counts, population = np.bincount(stratum), np.bincount(stratum, self.sizes)
        low, high = 0.0, float(size)
        for _ in range(40):
            scale = (low + high) / 2
            fits = np.minimum(counts, np.ceil(scale * np.sqrt(population))).sum() <= size
            low, high = (scale, high) if fits else (low, scale)
        quotas = np.clip(np.ceil(low * np.sqrt(population)), 1, counts).astype(np.int64)

        def luckiest(own: Array, quota: int) -> Array:
            """A group of many nodes gets as many chances."""
            draws = (own + 1) / self.sizes[own]
            near = np.flatnonzero(draws <= draws[:quota].max())  # few, so that sorting is quick
            return own[near[np.argsort(draws[near], kind="stable")[:quota]]]

        order = np.argsort(stratum.astype(np.min_scalar_type(len(kinds))), kind="stable")
        members = np.split(order, counts.cumsum()[:-1])
        chosen = np.sort(np.concatenate(list(map(luckiest, members, quotas))))
        home = stratum[chosen]
        unchosen = population - np.bincount(home, self.sizes[chosen])
        return chosen, self.sizes[chosen] + (unchosen / quotas)[home], population[home]


def group_rows(rows: Matrix, run: Run) -> tuple[Array, Array]:
    """The first row of each group of equal float32 rows, and the group of each row."""
    groups = Groups.of(rows if sparse.issparse(rows) else np.ascontiguousarray(rows), run)
    return -groups.largest(-np.arange(rows.shape[0])), groups.of_node


def _hashes(block: slice, rows: Matrix) -> Array:
    if sparse.issparse(rows):
        indptr = rows.indptr[block.start : block.stop + 1].astype(np.int64)
        return _hash_sparse(indptr, rows.indices, rows.data.view(np.uint32))
    return _hash_dense(rows[block].view(np.uint32))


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
