"""The graphs that the checks run on. All have attributes, for the methods that need them."""

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
from scipy import sparse

from ..compute.arrays import Array
from ..graph.graph import Graph

LARGE = 9000  # more than one block of `Run.map`


def word_counts(count: int) -> Array:
    return np.random.default_rng(0).poisson(0.5, (count, 24)).astype(np.float32)


def _graph(count: int, edges: Any, **details: Any) -> Graph:
    pairs = np.array(edges, np.int64).reshape(-1, 2)
    details.setdefault("attributes", word_counts(count))
    return Graph.from_edges(pairs, nodes=np.arange(count), **details)


def _varied_edges(count: int) -> Array:
    """Hubs, leaves and triangles. No pair of nodes comes twice."""
    sources = np.repeat(np.arange(1, count), np.arange(1, count) % 4 + 1)
    targets = (sources * np.random.default_rng(0).random(len(sources)) ** 2).astype(np.int64)
    return np.unique(np.c_[sources, targets], axis=0)


def varied(count: int = 90, *more: int) -> Graph:
    """Directed, weighted and typed, in parts of these sizes. Parts of one size are alike."""
    edges, weights, types, times, first = [], [], [], [], 0
    for size in (count, *more):
        own, random = _varied_edges(size), np.random.default_rng(1)
        edges.append(own + first)
        weights.append(random.integers(1, 20, len(own)))
        types.append(random.choice(["KNOWS", "PAID"], len(own)))
        times.append(random.integers(1000, size=len(own)))
        first += size
    return _graph(
        first,
        np.concatenate(edges),
        weights=np.concatenate(weights),
        types=np.concatenate(types),
        times=np.concatenate(times),
        attributes=np.concatenate([word_counts(size) for size in (count, *more)]),
        directed=True,
    )


def with_other(use: str) -> Graph:
    """`varied()`, changed in nothing but one of the things that a stage can use."""
    graph = varied()
    links, random = graph.relationships, np.random.default_rng(2)
    if use == "attributes":
        return graph.with_attributes(random.permutation(graph.attributes[0].matrix))
    if use == "labels":
        return replace(graph, labels=np.arange(graph.node_count) % 2, label_sets=(("A",), ("B",)))
    if use == "direction":
        return graph.with_relationships(
            replace(links, sources=links.targets, targets=links.sources)
        )
    shuffled = {use: random.permutation(getattr(links, use))}
    return graph.with_relationships(replace(links, **shuffled))


def _one_label_has_attributes() -> Graph:
    labels = np.arange(40) % 2
    words = sparse.csr_array(word_counts(40) * labels[:, None])
    graph = _graph(40, _varied_edges(40), attributes=words)
    return replace(graph, labels=labels, label_sets=(("Account",), ("Person",)))


def _path(count: int, first: int = 0) -> list[tuple[int, int]]:
    return [(node, node + 1) for node in range(first, first + count - 1)]


AWKWARD: dict[str, Callable[[], Graph]] = {
    "one node": lambda: _graph(1, []),
    "one edge": lambda: _graph(2, [(0, 1)]),
    "no edges": lambda: _graph(12, []),
    "isolated nodes": lambda: _graph(40, _varied_edges(25) + 5),
    "many components": lambda: _graph(
        200, [edge for part in range(50) for edge in _path(2 + part % 3, 4 * part)]
    ),
    "self-loops": lambda: _graph(8, _path(6) + [(node, node) for node in range(8)]),
    "parallel and opposite edges": lambda: _graph(
        6, _path(6) * 2 + [(1, 0), (3, 2)], types=list("AAAAAABABAAB"), directed=True
    ),
    "dead ends": lambda: _graph(9, [*_path(5), (5, 4), (6, 4), (0, 7), (0, 8)], directed=True),
    "cycle": lambda: _graph(12, [*_path(12), (11, 0)], attributes=np.ones((12, 3))),
    "complete graph": lambda: _graph(10, list(combinations(range(10), 2))),
    "huge star": lambda: _graph(LARGE, [(0, leaf) for leaf in range(1, LARGE)]),
    "zero and extreme weights": lambda: _graph(7, _path(7), weights=[0, 1e-30, 1, 1e30, 2, 0]),
    "attributes on one label only": _one_label_has_attributes,
}
