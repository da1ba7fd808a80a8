"""Holding links out of a graph, to see whether its vectors predict them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..compute.arrays import Array
from ..graph.graph import Graph

MAX_PAIRS = 10_000


@dataclass(frozen=True, eq=False)
class LinkTest:
    """A graph that lacks some links, with as many unlinked as linked pairs to learn and test on."""

    graph: Graph
    known: tuple[Array, Array]
    tested: tuple[Array, Array]

    @classmethod
    def of(cls, graph: Graph, share: float, random: np.random.Generator) -> LinkTest | None:
        """None if the graph has too few links, or too few pairs without one."""
        count = graph.node_count
        links = random.permutation(_links(graph))
        held, kept = np.split(links, [round(share * len(links))])
        tested, known = held[:MAX_PAIRS], kept[:MAX_PAIRS]
        first, second = random.integers(count, size=(2, 20 * (len(tested) + len(known))))
        pairs = _keys(first, second, count)[first != second]
        unlinked = random.permutation(np.setdiff1d(pairs, links))
        if min(len(tested), len(known), len(unlinked) // 2) < 2:
            return None
        for_tests = min(len(tested), len(unlinked) // 2)
        return cls(
            _without(graph, held),
            _examples(known, unlinked[for_tests:][: len(known)], count),
            _examples(tested, unlinked[:for_tests], count),
        )


def _links(graph: Graph) -> Array:
    simple = graph.simple
    once = (sources := simple.sources) < simple.indices
    return _keys(sources[once], simple.indices[once], graph.node_count)


def _keys(first: Array, second: Array, count: int) -> Array:
    """One number for each unordered pair."""
    keys: Array = np.minimum(first, second).astype(np.int64) * count + np.maximum(first, second)
    return keys


def _without(graph: Graph, links: Array) -> Graph:
    """A pair goes in both directions and all types, or what stays would give it away."""
    known = graph.relationships
    held = np.isin(_keys(known.sources, known.targets, graph.node_count), links)
    return graph.with_relationships(known.where(~held))


def _examples(linked: Array, unlinked: Array, count: int) -> tuple[Array, Array]:
    keys = np.r_[linked, unlinked]
    return np.column_stack(np.divmod(keys, count)), np.arange(len(keys)) < len(linked)
