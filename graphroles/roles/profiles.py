"""Explains each role: its measures, its name, its typical nodes and whom it links to."""

from __future__ import annotations

from heapq import nsmallest
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from ..arrays import Array
from ..kernels import kernel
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
    numbers, places = np.flatnonzero(sizes), np.cumsum(sizes > 0)[roles] - 1
    cells = np.ones(len(places)), (places, result.nodes)
    members = sparse.csr_array(cells, (len(numbers), graph.node_count))
    measured = measure(graph, members, by_attributes, result.run)
    traits = [_traits(measured.names, row, by_attributes) for row in measured.contrasts]
    # Hundreds of types or thousands of words would bloat every stored profile.
    shown = {*SHAPE, *(name for names in traits for name in names)}
    few = len(measured.names) <= 40
    columns = {name: place for place, name in enumerate(measured.names) if few or name in shown}

    place_of = np.full(graph.node_count, len(numbers), np.int32)
    place_of[result.nodes] = places
    links = _count_links(graph.indptr, graph.indices, place_of, len(numbers) + 1)
    shares = links[:-1, :-1] / np.maximum(links[:-1].sum(axis=1, keepdims=True), 1)
    profiles = []
    for place, number in enumerate(numbers.tolist()):
        own = np.flatnonzero(places == place)
        partners = np.argsort(-shares[place], kind="stable")[: np.count_nonzero(shares[place])]
        role = Role(
            number=number,
            name="",
            size=len(own),
            measures={name: _tidy(measured.values[place, at]) for name, at in columns.items()},
            contrasts={name: _tidy(measured.contrasts[place, at]) for name, at in columns.items()},
            traits=traits[place],
            typical=_typical(graph.ids, result.nodes[own], distances[own]),
            links={int(numbers[other]): _tidy(shares[place, other]) for other in partners[:24]},
        )
        profiles.append(role)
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
    last = min(TYPICAL_NODES, len(nodes)) - 1
    near = distances <= np.partition(distances, last)[last]
    ranked = zip(distances[near].tolist(), ids[nodes[near]].tolist(), strict=True)
    return [node for _, node in nsmallest(TYPICAL_NODES, ranked, lambda x: (x[0], str(x[1])))]


@kernel
def _count_links(indptr: Array, indices: Array, place_of: Array, count: int) -> Array:
    links = np.zeros((count, count))
    for node in range(len(place_of)):
        for entry in range(indptr[node], indptr[node + 1]):
            links[place_of[node], place_of[indices[entry]]] += 1
    return links
