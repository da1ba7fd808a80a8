"""Tells whether a method's code still does what it did when a model was saved.

A model keeps the vectors that it gives one small graph, so that graph can never change.
"""

from typing import Any

import numpy as np

from .arrays import Array, State
from .embedding import compute_embedding
from .errors import GraphRolesError
from .graph import Graph
from .method import Recipe
from .run import Run
from .threads import single_threaded_libraries

NODES = 64
TOLERANCE = 0.01


def probe_vectors(
    recipe: Recipe, settings: dict[str, Any], states: dict[str, State]
) -> Array | None:
    """None if the method needs more than links, such as attributes."""
    nodes = np.arange(1, NODES)
    linked = nodes[nodes % 3 == 0]
    sources, targets = np.r_[nodes, linked], np.r_[np.sqrt(nodes - 1).astype(int), linked - 1]
    weights = sources % 5 + 1.0
    graph = Graph.from_indices(
        np.arange(NODES), sources, targets, weights, directed=settings["directed"]
    )
    run = Run(settings["dimensions"], settings["seed"], threads=1)
    try:
        with single_threaded_libraries():
            return compute_embedding(graph, graph.ids, recipe, run, {}, states).gather(run)
    except GraphRolesError:
        return None


def agree(then: Array, now: Array | None) -> bool:
    """Another machine rounds otherwise, which can tip the odd node over the edge of a bin."""
    if now is None:
        return False
    moved = np.linalg.norm(now - then, axis=1)
    scale = np.linalg.norm(then - then.mean(axis=0), axis=1).mean()
    return bool(np.mean(moved > TOLERANCE * scale + 1e-5) < 0.2)
