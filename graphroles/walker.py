"""Random walks on demand: encoders ask for a block at a time, so no corpus is ever held."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from scipy import sparse

from .arrays import Array, Matrix, State
from .kernels import kernel, uniform


@dataclass(frozen=True, eq=False)
class Walker:
    """Walks among `size` states, which are nodes unless the stage walks a sample."""

    size: int
    walk: Callable[[Array, int, int], Array]
    """`walk(starts, length, seed)`: an int32 row of states for each start, beginning with it.
    A walk that ends early is filled with -1."""
    tokens: Array | None = None
    """What each state is written as, numbered from 0. States with one token share a vector."""
    joined: Array | None = None
    """Further columns for each state, which are appended to its vector."""
    state: State = field(default_factory=dict)
    """What `Walks.place` needs."""

    @classmethod
    def over(cls, transitions: Matrix, tokens: Array | None = None) -> Walker:
        """First-order walks: a step follows a row of the matrix, in proportion to its entries."""
        matrix = sparse.csr_array(transitions)
        indptr = matrix.indptr.astype(np.int64)
        table = _alias_table(indptr, matrix.indices.astype(np.int32), matrix.data.astype(float))
        return cls(matrix.shape[0], partial(_walk, indptr, table), tokens)

    @property
    def token_count(self) -> int:
        return self.size if self.tokens is None else int(self.tokens.max()) + 1

    def sentences(self, starts: Array, length: int, *stream: int) -> Array:
        """Walks as tokens. `stream` is the run's seed and whatever tells this call from others."""
        seed = int(np.random.SeedSequence(stream).generate_state(1, np.uint64)[0] >> np.uint64(1))
        walks = np.ascontiguousarray(self.walk(starts.astype(np.int32), length, seed), np.int32)
        # Compiled encoders index with these values unchecked.
        if walks.shape != (len(starts), length) or walks.min() < -1 or walks.max() >= self.size:
            raise ValueError(
                f"walks must be {len(starts)} x {length} states, -1 to {self.size - 1}"
            )
        if self.tokens is None:
            return walks
        return np.where(walks < 0, -1, self.tokens[walks]).astype(np.int32)


SHARES = 2**30


@kernel
def _alias_table(indptr: Array, indices: Array, weights: Array) -> Array:
    """Vose's method. An entry is its own target's share of `SHARES`, that target, and another."""
    table = np.empty((len(indices), 3), np.int32)
    scaled = np.empty(len(indices))
    pending = np.empty(len(indices), np.int64)
    for row in range(len(indptr) - 1):
        start, stop = indptr[row], indptr[row + 1]
        total = 0.0
        for entry in range(start, stop):
            total += weights[entry]
        light, heavy = start, stop  # two stacks that grow towards each other
        for entry in range(start, stop):
            scaled[entry] = weights[entry] * (stop - start) / total
            table[entry, 0] = SHARES
            table[entry, 1] = table[entry, 2] = indices[entry] if total > 0 else -1
            if scaled[entry] < 1:
                pending[light] = entry
                light += 1
            else:
                heavy -= 1
                pending[heavy] = entry
        while light > start and heavy < stop:
            taker, giver = pending[light - 1], pending[heavy]
            table[taker, 0], table[taker, 2] = scaled[taker] * SHARES, indices[giver]
            scaled[giver] -= 1 - scaled[taker]
            if scaled[giver] < 1:
                pending[light - 1] = giver
                heavy += 1
            else:
                light -= 1
    return table


@kernel
def _walk(indptr: Array, table: Array, starts: Array, length: int, seed: int) -> Array:
    walks = np.empty((len(starts), length), np.int32)
    for walk in range(len(starts)):
        walks[walk, 0] = starts[walk]
    # A few hundred walks advance together, so that their cache misses overlap.
    for first in range(0, len(starts), 256):
        for step in range(1, length):
            for walk in range(first, min(first + 256, len(starts))):
                here, there = walks[walk, step - 1], -1
                if here >= 0 and indptr[here + 1] > indptr[here]:
                    draw = uniform(seed, walk * length + step) * (indptr[here + 1] - indptr[here])
                    entry = indptr[here] + int(draw)
                    there = table[entry, 1 + ((draw - int(draw)) * SHARES >= table[entry, 0])]
                walks[walk, step] = there
    return walks
