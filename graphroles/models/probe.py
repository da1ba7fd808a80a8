"""Tells whether a method's code still does what it did when a model was saved.

A model keeps the vectors that it gives one small graph, so that graph can never change.
"""

from typing import Any

import numpy as np

from ..compute.arrays import Array, State
from ..compute.run import Run
from ..compute.threads import single_threaded_libraries
from ..embedding.running import compute_embedding
from ..errors import GraphRolesError, PluginError
from ..graph.graph import Graph
from ..methods.method import Method
from ..methods.recipe import Recipe, resolve
from .model import Model

NODES, KEPT = 1024, 64
TOLERANCE = 0.01


def recipe_of(model: Model, method: Method | str) -> Recipe:
    """The model's stages and options, provided that they still do what they did."""
    name = model.settings["method"]
    versions = ", ".join(map(" ".join, model.settings.get("versions", {}).items()))
    fitted_with = f" It was fitted with {versions}." if versions else ""
    try:
        recipe = resolve(method, **model.settings["options"])
        if still_agrees(model, recipe):
            return recipe
    except GraphRolesError as error:
        raise PluginError(f"This model of {name} can't be used. {error}{fitted_with}") from error
    raise PluginError(
        f"{name} has changed since the model was fitted, so its roles no longer apply. "
        f"Fit a new model, or install the plugin's earlier version.{fitted_with}"
    )


def still_agrees(model: Model, recipe: Recipe) -> bool:
    """Whether the recipe gives the fixed graph the vectors that the model recorded, if any."""
    then = model.probe
    return then is None or _agree(then, probe_vectors(recipe, model.settings, model.states))


def probe_vectors(recipe: Recipe, settings: dict[str, Any], states: dict[str, State]) -> Array:
    """The vectors of a tree with triangles and hubs of up to 500 links."""
    nodes = np.arange(1, NODES)
    parents, hubs = np.sqrt(nodes - 1).astype(int), np.frexp(nodes & -nodes)[1]
    linked = nodes[nodes % 3 == 0]
    sources, targets = np.r_[nodes, linked, hubs], np.r_[parents, linked - 1, nodes]
    edges = sources, targets, sources % 5 + 1.0
    times = (sources * 7 + targets) % 1000 * 3600.0
    graph = Graph.from_indices(np.arange(NODES), *edges, directed=settings["directed"], times=times)
    run = Run(settings["dimensions"], settings["seed"], threads=1)
    with single_threaded_libraries():
        return compute_embedding(graph, np.arange(KEPT), recipe, run, {}, states).gather(run)


def _agree(then: Array, now: Array) -> bool:
    """Whether nearly all agree. Another machine's rounding can tip a node into another bin."""
    if now.shape != then.shape:
        return False
    moved = np.linalg.norm(now - then, axis=1)
    scale = np.linalg.norm(then - then.mean(axis=0), axis=1).mean()
    return bool(np.mean(moved > TOLERANCE * scale + 1e-5) < 0.05)
