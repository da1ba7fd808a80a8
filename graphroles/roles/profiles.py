"""Explains each role: its measures, its name, its typical nodes and whom it links to."""

from __future__ import annotations

from functools import reduce
from heapq import nsmallest
from typing import TYPE_CHECKING, Any

import numpy as np

from ..compute.arrays import Array
from ..compute.kernels import kernel, prefetch
from ..compute.run import Run
from ..graph.graph import Graph
from .measures import SHAPE, measure
from .naming import name_roles
from .records import Role

if TYPE_CHECKING:
    from ..result import Result

TRAITS, TYPICAL_NODES = 4, 5
TELLING = 0.25
"""The contrast, in standard deviations, below which a measure sets nothing apart."""


def describe(result: Result, roles: Array, distances: Array, known: list[Role]) -> list[Role]:
    """The roles in order of number. One that is `known` keeps its name if its profile holds."""
    graph, by_attributes = result.graph, "attributes" in result.recipe.uses
    sizes = np.bincount(roles)
    numbers, run = np.flatnonzero(sizes), result.run.local
    place_of = np.full(graph.node_count, len(numbers), np.int32)
    place_of[result.nodes] = (np.cumsum(sizes > 0, dtype=np.int32) - 1)[roles]
    measured = measure(graph, place_of, len(numbers), by_attributes, run)
    traits = [_traits(measured.names, row, by_attributes) for row in measured.contrasts]
    # Hundreds of types or thousands of words would bloat every stored profile.
    shown = {*SHAPE, *(name for names in traits for name in names)}
    few = len(measured.names) <= 40
    columns = {name: place for place, name in enumerate(measured.names) if few or name in shown}

    shares = _link_shares(graph, place_of, len(numbers), run)

    def profile(block: slice) -> Role:
        place = block.start
        own = np.flatnonzero(roles == numbers[place])
        partners = np.argsort(-shares[place], kind="stable")[: np.count_nonzero(shares[place])]
        return Role(
            number=int(numbers[place]),
            name="",
            size=len(own),
            measures={name: _tidy(measured.values[place, at]) for name, at in columns.items()},
            contrasts={name: _tidy(measured.contrasts[place, at]) for name, at in columns.items()},
            traits=traits[place],
            typical=_typical(graph.ids, result.nodes[own], distances[own]),
            links={int(numbers[other]): _tidy(shares[place, other]) for other in partners[:24]},
        )

    profiles = list(run.map(profile, len(numbers), size=1))
    return name_roles(profiles, measured, result.recipe.method.finds == "communities", known)


def _tidy(value: float) -> float:
    return float(f"{value:.4g}") if abs(value) > 1e-6 else 0.0


def _traits(names: list[str], contrasts: Array, by_attributes: bool) -> list[str]:
    strength = np.abs(contrasts).round(4)
    if by_attributes:  # what the members have, however slight: a single word never says much
        strength = np.where([name.startswith("@") for name in names], contrasts.round(4), 0)
    strongest = np.argsort(-strength, kind="stable")[:TRAITS]
    least = 0 if by_attributes else TELLING
    return [names[place] for place in strongest if strength[place] > least]


def _typical(ids: Array, nodes: Array, distances: Array) -> list[Any]:
    """The nearest to the centre. Ties, of which there can be millions, go by id as text."""
    chosen: list[Any] = []
    count = min(TYPICAL_NODES, len(nodes))
    for distance in np.unique(np.partition(distances, count - 1)[:count]):
        tied = ids[nodes[distances == distance]].tolist()
        chosen += nsmallest(count - len(chosen), tied, key=str)
    return chosen


def _link_shares(graph: Graph, place_of: Array, count: int, run: Run) -> Array:
    """The share of each role's links that lead to each role."""

    def links_from(block: slice) -> Array:
        indptr = graph.indptr[block.start : block.stop + 1]
        return _count_links(indptr, graph.indices, place_of[block], place_of, count + 1)

    links = reduce(np.add, run.map(links_from, graph.node_count, size=2**16))[:-1]
    return np.asarray(links[:, :-1] / np.maximum(links.sum(axis=1, keepdims=True), 1))


@kernel
def _count_links(indptr: Array, indices: Array, own: Array, place_of: Array, count: int) -> Array:
    links = np.zeros((count, count), np.int64)
    for node in range(len(own)):
        for entry in range(indptr[node], indptr[node + 1]):
            prefetch(place_of, indices[min(entry + 32, len(indices) - 1)])
            links[own[node], place_of[indices[entry]]] += 1
    return links
