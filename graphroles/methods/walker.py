"""Random walks on demand: encoders ask for a block at a time, so no corpus is ever held."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
from scipy import sparse

from ..compute.arrays import Array, Matrix, State
from ..compute.kernels import kernel, prefetch, uniform


@dataclass(frozen=True, eq=False)
class Walker:
    """Walks among `size` states, which are nodes unless the stage walks a sample."""

    size: int
    walk: Callable[[Array, int, int], Array]
    """`walk(starts, length, seed)`: an int32 row of states for each start, beginning with it.
    A walk that ends early is filled with -1."""
    tokens: Array | None = None
    """What each state is written as: any numbers or text, which encoders see numbered from 0.
    States with one token share a vector."""
    joined: Array | None = None
    """Further columns for each state, which are appended to its vector."""
    state: State = field(default_factory=dict)
    """What `Walks.place` needs."""
    extra_tokens: int = 0
    """A walk may also hold this many numbers from `size` up. They are no states, but words for
    what was met, which may depend on where the walk began."""
    _blame: Callable[[], AbstractContextManager[None]] = nullcontext
    """Walks are made while the encoder runs, but their faults aren't its own."""

    @classmethod
    def over(cls, transitions: Matrix, tokens: Array | None = None) -> Walker:
        """First-order walks: a step follows a row of the matrix, in proportion to its entries."""
        if not hasattr(transitions, "shape"):
            raise TypeError("Walker.over takes a square matrix, such as graph.adjacency")
        matrix = sparse.csr_array(transitions)
        return cls(matrix.shape[0], partial(_walk, *_tables([matrix])), tokens)

    @classmethod
    def biased(
        cls, layers: Sequence[Matrix], shares: Array, biases: Sequence[tuple[float, float]]
    ) -> Walker:
        """Second-order walks, as in node2vec, that choose a layer before every step.

        `shares` has a row for each state: the relative chances of the layers in which it has an
        exit. `biases` holds each layer's p and q. A step back weighs 1/p, and one to a state with
        no link to the previous one 1/q, provided that the previous step is a link of this layer.
        """
        layers = [sparse.csr_array(layer) for layer in layers]
        totals = np.column_stack([layer.sum(axis=1) for layer in layers])
        chances = shares * (totals > 0)
        if all(p == q == 1 for p, q in biases):
            scales = np.divide(chances, totals, out=np.zeros(totals.shape), where=totals > 0)
            return cls(len(shares), partial(_walk, *_tables(layers, scales)))
        stack = sparse.csr_array(sparse.vstack(layers)).sorted_indices()
        links = stack.indices.astype(np.int32), stack.data.astype(float)
        bounds, factors = chances.cumsum(axis=1, dtype=float), 1 / np.array(biases, float)
        return cls(len(shares), partial(_biased_walk, *_tables([stack]), *links, bounds, factors))

    @property
    def token_count(self) -> int:
        of_states = self.size if self.tokens is None else int(self.tokens.max()) + 1
        return of_states + self.extra_tokens

    def sentences(self, starts: Array, length: int, *stream: int) -> Array:
        """Walks as tokens. `stream` is the run's seed and whatever tells this call from others."""
        seed = int(np.random.SeedSequence(stream).generate_state(1, np.uint64)[0] >> np.uint64(1))
        with self._blame():
            walks = np.ascontiguousarray(self.walk(starts.astype(np.int32), length, seed), np.int32)
            # Compiled encoders index with these values unchecked.
            if walks.shape != (len(starts), length):
                raise ValueError(f"its walks are {walks.shape}, not {len(starts), length}")
            last = self.size + self.extra_tokens - 1
            for state in (walks.min(), walks.max()):
                if not -1 <= state <= last:
                    raise ValueError(f"a walk reaches {state}, outside -1 to {last}")
        return walks if self.tokens is None else self._spelling[walks]

    @cached_property
    def _spelling(self) -> Array:
        """The token for each number that a walk can hold. The last is for -1."""
        extra = np.arange(self.token_count - self.extra_tokens, self.token_count)
        spelling: Array = np.r_[self.tokens, extra, -1].astype(np.int32)
        return spelling


SHARES = 2**30
TOGETHER = 256
TABLE_ROWS = 2**13


def _tables(layers: Sequence[Matrix], scales: Array | None = None) -> tuple[Array, Array]:
    """The exits of the layers' sum, in which `scales` weighs each layer's rows."""
    indptr = np.array([layer.indptr for layer in layers], np.int64).sum(axis=0)
    table = np.empty((indptr[-1], 3), np.int32)  # numpy asks for huge pages, and numba doesn't
    for first in range(0, len(indptr) - 1, TABLE_ROWS):
        rows = slice(first, first + TABLE_ROWS)
        parts = [layer[rows].astype(float) for layer in layers]
        if scales is not None:
            for part, scale in zip(parts, scales[rows].T, strict=True):
                part.data *= scale.repeat(np.diff(part.indptr))
        joined = sparse.hstack(parts, format="csr")
        bounds, targets = joined.indptr.astype(np.int64), joined.indices % parts[0].shape[1]
        most = int(np.diff(bounds).max())
        _fill_aliases(bounds, targets.astype(np.int32), joined.data, table[indptr[first] :], most)
    return indptr, table


@kernel
def _fill_aliases(indptr: Array, indices: Array, weights: Array, table: Array, most: int) -> None:
    """Vose's method. An entry is its own target's share of `SHARES`, that target, and another."""
    scaled, pending = np.empty(most), np.empty(most, np.int64)
    for row in range(len(indptr) - 1):
        start, count = indptr[row], indptr[row + 1] - indptr[row]
        total = 0.0
        for entry in range(start, start + count):
            total += weights[entry]
        light, heavy = 0, count  # two stacks that grow towards each other
        for place in range(count):
            entry = start + place
            scaled[place] = weights[entry] * count / total
            table[entry, 0] = SHARES
            table[entry, 1] = table[entry, 2] = indices[entry] if total > 0 else -1
            if scaled[place] < 1:
                pending[light] = place
                light += 1
            else:
                heavy -= 1
                pending[heavy] = place
        while light > 0 and heavy < count:
            taker, giver = pending[light - 1], pending[heavy]
            table[start + taker, 0] = scaled[taker] * SHARES
            table[start + taker, 2] = indices[start + giver]
            scaled[giver] -= 1 - scaled[taker]
            if scaled[giver] < 1:
                pending[light - 1] = giver
                heavy += 1
            else:
                light -= 1


@kernel
def _walk(indptr: Array, table: Array, starts: Array, length: int, seed: int) -> Array:
    """Walks advance together, so that each one's next read arrives while the others move."""
    walks = np.empty((len(starts), length), np.int32)
    entries, marks = np.empty(TOGETHER, np.int64), np.empty(TOGETHER, np.int32)
    for first in range(0, len(starts), TOGETHER):
        heres = starts[first : first + TOGETHER].copy()
        for walk in range(len(heres)):
            walks[first + walk, 0] = heres[walk]
        for step in range(1, length):
            for walk in range(len(heres)):
                here = heres[walk]
                exits = indptr[here + 1] - indptr[here]  # none from -1, as indptr[0] is 0
                draw = uniform(seed, (first + walk) * length + step) * exits
                entries[walk] = indptr[here] + int(draw) if exits > 0 else -1
                marks[walk] = (draw - int(draw)) * SHARES
                prefetch(table, entries[walk])
            for walk in range(len(heres)):
                entry = entries[walk]
                there = table[entry, 1 + (marks[walk] >= table[entry, 0])] if entry >= 0 else -1
                walks[first + walk, step] = heres[walk] = there
                prefetch(indptr, there)
    return walks


@kernel
def _biased_walk(
    indptr: Array,
    table: Array,
    indices: Array,
    weights: Array,
    bounds: Array,
    factors: Array,
    starts: Array,
    length: int,
    seed: int,
) -> Array:
    """Steps are drawn by weight and accepted by bias, so no edge needs a table of its own."""
    walks = np.empty((len(starts), length), np.int32)
    draws = 0
    for walk in range(len(starts)):
        before, here = -1, int(starts[walk])
        for step in range(length):
            walks[walk, step] = here
            if here < 0 or bounds[here, -1] == 0 or step == length - 1:
                here = -1
                continue
            layer, mark = 0, uniform(seed, draws) * bounds[here, -1]
            while bounds[here, layer] <= mark:
                layer += 1
            draws += 1
            rows, back, away = layer * len(bounds), factors[layer, 0], factors[layer, 1]
            if before < 0 or not _linked(indptr, indices, rows + before, here):
                back = away = 1.0
            first, count = indptr[rows + here], indptr[rows + here + 1] - indptr[rows + here]
            there, trials = -1, 0
            while there < 0 and trials < count:
                draw = uniform(seed, draws) * count
                entry = first + int(draw)
                other = int(table[entry, 1 + ((draw - int(draw)) * SHARES >= table[entry, 0])])
                bias = _bias(indptr, indices, rows, before, other, back, away)
                if uniform(seed, draws + 1) * max(1.0, back, away) < bias:
                    there = other
                draws, trials = draws + 2, trials + 1
            if there < 0:  # by now one pass over all the exits costs no more than the refusals did
                total = 0.0
                for entry in range(first, first + count):
                    other = int(indices[entry])
                    share = weights[entry] * _bias(indptr, indices, rows, before, other, back, away)
                    total += share
                    if uniform(seed, draws) * total < share:
                        there = other
                    draws += 1
            before, here = here, there
    return walks


@kernel
def _bias(
    indptr: Array, indices: Array, rows: int, before: int, other: int, back: float, away: float
) -> float:
    if other == before:
        return back
    return 1.0 if away == 1 or _linked(indptr, indices, rows + other, before) else away


@kernel
def _linked(indptr: Array, indices: Array, row: int, target: int) -> bool:
    low, high = indptr[row], indptr[row + 1]
    while low < high:
        middle = (low + high) // 2
        if indices[middle] == target:
            return True
        low, high = (middle + 1, high) if indices[middle] < target else (low, middle)
    return False
