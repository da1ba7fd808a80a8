"""The known classes one and two steps away from each node."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..compute.arrays import Array, Matrix, dense
from ..measuring.measure import Measure
from ..measuring.wording import in_phrase
from .cases import CASE, PARTS, Cases

MOST_CLASSES = 24
BLOCK = 2**12


class Way(NamedTuple):
    """The words for following edges in one direction, or in either."""

    ends: str
    onward: str
    of_one: str
    of_many: str


WAYS = {
    "out": Way(
        "targets", "sends to nodes", "sends {} of its {what} to", "send {} of their {what} to"
    ),
    "in": Way(
        "sources",
        "receives from nodes",
        "receives {} of its {what} from",
        "receive {} of their {what} from",
    ),
    "": Way(
        "neighbours", "has neighbours", "has {} of its {what} with", "have {} of their {what} with"
    ),
}


@dataclass(frozen=True, eq=False)
class Nearby:
    """Where short random walks from a node end, among the known nodes that it may see.

    A node that is learnt from sees none in its own part, so that its class can't come back to it
    by any path. Nobody sees the held-out ones.
    """

    cases: Cases
    steps: dict[str, Matrix]
    """The chance of a step from each node to each other, by the way that it follows edges."""
    counted: Array
    """The classes that get columns: the hunted one, or the largest."""

    @classmethod
    def of(cls, cases: Cases) -> Nearby:
        edges = cases.graph.adjacency
        ways = {"out": edges, "in": edges.T.tocsr()} if cases.graph.directed else {"": edges}
        for matrix in ways.values():
            matrix.data /= np.repeat(matrix.sum(axis=1), np.diff(matrix.indptr))
        sizes = cases.examples.sizes
        counted = np.sort(np.argsort(-sizes, kind="stable")[:MOST_CLASSES])
        if cases.hunted is not None:
            counted = np.union1d(counted if len(sizes) > 2 else counted[:0], [cases.hunted])
        return cls(cases, ways, counted)

    @cached_property
    def columns(self) -> list[Measure]:
        names = [self.cases.examples.names[code] for code in self.counted]
        columns = []
        for first in self.steps:
            for path in [first], *([first, second] for second in self.steps):
                columns += _named(path, names, self.cases)
        return columns

    def seeing(self, visible: Array) -> Sight:
        """What any node sees of the examples that a mask leaves visible."""
        reached = self._reached(visible, np.zeros(len(visible), int), 1)
        # What sees them all scores most nodes, and a dense table is quicker for that.
        return Sight(self, reached.toarray() if visible.all() else reached)

    def by_part(self, nodes: Array) -> Array:
        """For each node, path, part and class: the chance that a walk ends there."""
        everyone = np.ones(len(self.cases.examples.nodes), bool)
        reached = self._reached(everyone, self.cases.parts, PARTS)
        blocks = np.split(nodes, range(BLOCK, len(nodes), BLOCK))
        return np.concatenate([self.ends(block, reached, PARTS) for block in blocks])

    def ends(self, nodes: Array, reached: Matrix, groups: int) -> Array:
        chances = [(step[nodes] @ reached).astype(np.float32) for step in self.steps.values()]
        return np.hstack([dense(each) for each in chances]).reshape(
            len(nodes), -1, groups, len(self.counted) + 1
        )

    def described(self, ends: Array) -> Array:
        """The `columns`, from each node's chances by path and class."""
        own = ends[:, :, :-1]
        if not self.cases.positives_only:
            total = ends.sum(axis=2, keepdims=True)
            sizes = self.cases.examples.sizes
            usual = (sizes[self.counted] / sizes.sum()).astype(np.float32)
            shares = np.where(total > 0, own / np.maximum(total, 1e-30), usual)
            own = np.concatenate([own, shares], axis=2)
        return own.reshape(len(ends), -1)

    def _reached(self, visible: Array, groups: Array, group_count: int) -> Matrix:
        """A row for each node: its own group and class, and then those one step away."""
        examples, width = self.cases.examples, len(self.counted) + 1
        visible = visible & self.cases.known[examples.nodes]
        slots = np.full(len(examples.names), width - 1)  # the last is for all other classes
        slots[self.counted] = np.arange(width - 1)
        cells = examples.nodes[visible], (groups * width + slots[examples.codes])[visible]
        shape = self.cases.graph.node_count, group_count * width
        marks = sparse.csr_array((np.ones(visible.sum()), cells), shape=shape)
        return sparse.hstack([marks, *(step @ marks for step in self.steps.values())], "csr")


@dataclass(frozen=True, eq=False)
class Sight:
    nearby: Nearby
    reached: Matrix

    def rows(self, nodes: Array) -> Array:
        return self.nearby.described(self.nearby.ends(nodes, self.reached, 1)[:, :, 0])


def _named(path: Sequence[str], classes: list[str], cases: Cases) -> list[Measure]:
    """The columns of one path, in the order of `Nearby.described`."""
    first, last = WAYS[path[0]], WAYS[path[-1]]
    what = "links" if cases.graph.weights is None else "amount"
    if len(path) == 1:
        ends, opening = first.ends, first.of_one
    else:
        ends = f"{first.ends}' {last.ends}"
        opening = f"{first.onward} that {last.of_many}"
    opening, columns = opening.replace("{what}", what), []
    for name in classes:
        known = "known cases" if name == CASE else f"known {name!r} nodes"
        columns.append((f"{known} among {ends}", f"{opening} {in_phrase(known)}"))
    for name in [] if cases.positives_only else classes:
        phrase = f"{opening} {in_phrase(name)!r} nodes, counting only the known ones"
        columns.append((f"share of {name!r} among known {ends}", phrase))
    return [Measure(name, phrase, "share", hops=len(path) - 1) for name, phrase in columns]
