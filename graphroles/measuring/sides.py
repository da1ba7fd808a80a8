"""Each node's relationships of one direction, side by side in memory and in order of time."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..compute.arrays import Array
from ..compute.kernels import kernel, prefetch
from ..compute.run import Run
from .measure import block_size
from .setting import Setting
from .yardsticks import GREATEST, SMALLEST

AHEAD = 16
"""How many entries early a scattered value is asked for."""
GAPS = np.array([*(round(701 * 2.25**k) for k in range(17, -1, -1)), 301, 132, 57, 23, 10, 4, 1])
"""Ciura's steps for Shell's sort."""


@dataclass(frozen=True)
class Words:
    """How one direction is written in names and phrases."""

    adjective: str
    short: str
    verb: str
    preposition: str
    ends: str
    """What the nodes at the other end are called."""


OUTGOING = Words("outgoing ", " out", "sends", "to", "targets")
INCOMING = Words("incoming ", " in", "receives", "from", "sources")
UNDIRECTED = Words("", "", "has", "with", "neighbours")


@dataclass(frozen=True, eq=False)
class Side:
    """Node `u` has the entries `starts[u]:starts[u + 1]`, ordered by time and then by weight.

    So sums over them don't depend on the order of rows. What the graph lacks is an empty array.
    """

    words: Words
    starts: Array
    others: Array
    """The node at the other end."""
    weights: Array
    """Multiples of the small amount, and negative where the weight doesn't count as an amount."""
    types: Array
    times: Array
    """Ticks from the end of the data, so at most 0. Infinite for a relationship without a time."""

    def block(self, nodes: slice) -> Side:
        """The entries of some nodes, which are then numbered from 0."""
        starts = self.starts[nodes.start : nodes.stop + 1]
        entries = slice(starts[0], starts[-1])
        return Side(
            self.words,
            starts - starts[0],
            *(each[entries] for each in (self.others, self.weights, self.types, self.times)),
        )

    def where(self, kept: Array) -> Side:
        """The entries that a mask keeps."""
        if kept.all():
            return self
        columns = {name: getattr(self, name) for name in ("others", "weights", "types", "times")}
        columns = {name: column[kept] for name, column in columns.items() if len(column)}
        return replace(self, starts=np.r_[0, kept.cumsum()][self.starts], **columns)

    @property
    def node_count(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def counts(self) -> Array:
        return np.diff(self.starts)

    @cached_property
    def owners(self) -> Array:
        """The node that each entry belongs to."""
        return np.repeat(np.arange(self.node_count), self.counts)

    @cached_property
    def paid(self) -> Side:
        """The entries that have an amount. Without weights, all of them, each with 1."""
        if len(self.weights):
            return self.where(self.weights > 0)
        return replace(self, weights=np.ones(len(self.others), np.float32))

    @cached_property
    def timed(self) -> Side:
        """The entries that have a time."""
        return self.where(self.times < np.inf)

    def sums(self, values: Array) -> Array:
        """Each node's sum of a value of its entries."""
        return np.bincount(self.owners, values, self.node_count)


def sides_of(setting: Setting, run: Run) -> list[Side]:
    """The outgoing and the incoming side, or the one side of an undirected graph."""
    links, count = setting.relationships, setting.graph.node_count
    sources, targets = links.sources, links.targets
    ends = [(OUTGOING, sources, targets), (INCOMING, targets, sources)]
    if not setting.graph.directed:
        ends = [(UNDIRECTED, np.r_[sources, targets], np.r_[targets, sources])]
    buckets = list(run.local.map(lambda at: _bucket(ends[at.start][1], count), len(ends), size=1))
    return [_side(words, *buckets.pop(0), others, setting, run.local) for words, _, others in ends]


def _side(
    words: Words, starts: Array, rows: Array, others: Array, setting: Setting, run: Run
) -> Side:
    links, yardsticks, end = setting.relationships, setting.yardsticks, setting.end

    def empty(column: Array | None, dtype: type) -> Array:
        return np.empty(0 if column is None else len(rows), dtype)

    side = Side(
        words,
        starts,
        empty(others, np.int32),
        empty(links.weights, np.float32),
        empty(links.types, np.int32),
        empty(links.times, np.float64),
    )

    def fill(nodes: slice) -> None:
        block, own = side.block(nodes), rows[starts[nodes.start] : starts[nodes.stop]]
        # An undirected side has every row twice, which "wrap" undoes.
        if links.weights is not None:
            amounts = links.weights.take(own, mode="wrap").clip(SMALLEST, GREATEST)
            block.weights[:] = (amounts / yardsticks.amount).clip(SMALLEST, GREATEST)
            if links.types is not None:
                block.weights[~setting.paid[links.types.take(own, mode="wrap")]] *= -1
        if links.times is not None:
            ticks = (links.times.take(own, mode="wrap") - end).clip(-GREATEST) / yardsticks.tick
            block.times[:] = np.fmin(ticks.clip(-GREATEST), np.inf)
        if len(block.weights) or len(block.times):
            times = block.times if len(block.times) else np.zeros(len(own))
            weights = block.weights if len(block.weights) else np.zeros(len(own), np.float32)
            _sort(block.starts, times, weights, own)
        block.others[:] = others.take(own)
        if links.types is not None:
            block.types[:] = links.types.take(own, mode="wrap")

    list(run.map(fill, side.node_count, size=block_size(side.node_count)))
    return side


def _bucket(ends: Array, count: int) -> tuple[Array, Array]:
    """Where each node's entries start, and the row of each entry."""
    starts, rows = np.zeros(count + 2, np.int64), np.empty(len(ends), np.uint32)
    ends = ends.view()
    ends.setflags(write=False)  # or the kernel is compiled for both sorts of array
    _counting_sort(ends, starts, rows)
    return starts[:-1], rows


@kernel
def _counting_sort(ends: Array, starts: Array, rows: Array) -> None:
    for row in range(len(ends)):
        starts[ends[row] + 2] += 1
    for node in range(1, len(starts)):
        starts[node] += starts[node - 1]
    for row in range(len(ends)):
        prefetch(starts, ends[min(row + 2 * AHEAD, len(ends) - 1)] + 1)
        prefetch(rows, starts[ends[min(row + AHEAD, len(ends) - 1)] + 1])
        rows[starts[ends[row] + 1]] = row
        starts[ends[row] + 1] += 1


@kernel
def _sort(starts: Array, times: Array, weights: Array, rows: Array) -> None:
    """Shell's sort of each node's entries: in place, and a plain insertion sort for a few."""
    for node in range(len(starts) - 1):
        first, end = starts[node], starts[node + 1]
        widest = len(GAPS) - 1
        while widest and 3 * GAPS[widest - 1] < end - first:
            widest -= 1
        for step in range(widest, len(GAPS)):
            gap = GAPS[step]
            for entry in range(first + gap, end):
                time, weight, row, at = times[entry], weights[entry], rows[entry], entry
                while at - gap >= first and (times[at - gap], weights[at - gap]) > (time, weight):
                    times[at], weights[at] = times[at - gap], weights[at - gap]
                    rows[at] = rows[at - gap]
                    at -= gap
                times[at], weights[at], rows[at] = time, weight, row
