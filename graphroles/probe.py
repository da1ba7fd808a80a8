"""Tells whether a method's code still does what it did when a model was saved.

A model keeps the vectors that it gives one small graph, so that graph can never change.
"""

from typing import Any

import numpy as np

from .arrays import Array, State
from .embedding import compute_embedding
from .graph import Graph
from .method import Recipe
from .run import Run
from .threads import single_threaded_libraries

NODES, KEPT = 1024, 64
TOLERANCE = 0.01


def probe_vectors(recipe: Recipe, settings: dict[str, Any], states: dict[str, State]) -> Array:
    """Of a tree with triangles and hubs of up to 500 links. The first nodes have the most."""
    nodes = np.arange(1, NODES)
    parents, hubs = np.sqrt(nodes - 1).astype(int), np.frexp(nodes & -nodes)[1]
    linked = nodes[nodes % 3 == 0]
    sources, targets = np.r_[nodes, linked, hubs], np.r_[parents, linked - 1, nodes]
    edges = sources, targets, sources % 5 + 1.0
    graph = Graph.from_indices(np.arange(NODES), *edges, directed=settings["directed"])
    run = Run(settings["dimensions"], settings["seed"], threads=1)
    with single_threaded_libraries():
        return compute_embedding(graph, np.arange(KEPT), recipe, run, {}, states).gather(run)


def agree(then: Array, now: Array) -> bool:
    """Another machine rounds otherwise, which can tip the odd node over the edge of a bin."""
    moved = np.linalg.norm(now - then, axis=1)
    scale = np.linalg.norm(then - then.mean(axis=0), axis=1).mean()
    return bool(np.mean(moved > TOLERANCE * scale + 1e-5) < 0.05)
