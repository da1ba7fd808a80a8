"""What a report shows of a run, be it in memory or in a database."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import numpy as np

from .compute.arrays import Array
from .graph.graph import Graph
from .measuring.measure import Measures
from .roles.flows import Flows
from .roles.role import Role

MOST_NODES = 110_000
"""Up to so many nodes, a report holds them all."""
BEST, TYPICAL, SAMPLED, PEERS = 1000, 10, 1000, 1000
"""What it holds beyond: the best scores, each role's typical nodes, and two samples."""
NEEDS_ROLES = "A report describes roles, and this run has none. Run it with --roles auto."


@dataclass(frozen=True, eq=False)
class Keys:
    """How a query finds each node of a graph."""

    properties: Sequence[tuple[str | None, str]]
    """Each with the label that it applies to, if it is limited to one."""
    of_node: Array
    """An index into `properties`, or -1 for the element id."""
    values: Array


@dataclass(frozen=True)
class Provenance:
    source: str = "a graph in memory"
    selection: Mapping[str, Any] = field(default_factory=dict)
    """The reader's keywords."""
    keys: Keys | None = None
    """None unless the graph is in a database."""
    stored: datetime | None = None
    """When the run began, if its values were read from the database."""
    labels: Sequence[str] = ()
    """Every node with values has one of these, if there are any."""


@dataclass(frozen=True, eq=False)
class Choice:
    """Which of a run's nodes a report holds, as rows of its arrays."""

    rows: Array
    """From the best score down, with known cases last."""
    ranked: int
    """How many of the first are the best of the whole run, without a gap."""
    fair: Array
    """A sample without bias, to compare nodes with."""

    @classmethod
    def of(cls, order: Array, unknown: int, roles: Array | None, whole: bool) -> Choice:
        """`order` has all rows as `rows` should, and its first `unknown` are no known cases."""
        if whole:
            return cls(order, unknown, order)
        fair = np.random.default_rng(0).choice(len(order), min(PEERS, len(order)), replace=False)
        kept = [fair, order[:BEST], order[unknown:][:BEST]]
        if roles is not None:
            kept.append(sample_rows(roles, SAMPLED))
            kept += [order[roles[order] == number][-TYPICAL:] for number in np.unique(roles)]
        return cls(order[np.isin(order, np.concatenate(kept))], min(BEST, unknown), fair)


@dataclass(frozen=True, eq=False)
class FoundRoles:
    profiles: list[Role]
    numbers: Array
    """For each node of the graph, or -1."""
    vectors: Array
    """For each held node."""
    twins: Array | None
    """For each held node, how many nodes of the run have its vector, if that is known."""
    flows: Flows | None
    ruled: Measures
    """The measures that the roles' rules speak of."""


@dataclass(frozen=True, eq=False)
class FoundClasses:
    """Each array has a row for each held node."""

    classes: Array
    known: Array
    """The class that was given, or None."""
    reasons: Sequence[Sequence[str]]


@dataclass(frozen=True, eq=False)
class Contents:
    prefix: str
    """That of the properties in the example queries."""
    settings: Mapping[str, Any]
    provenance: Provenance
    total: int
    """How many nodes the run gave values to."""
    graph: Graph
    """All of it, or the part around the held nodes."""
    nodes: Array
    """Those that the report holds, in the order of `Choice.rows`."""
    ranked: int
    peers: Array
    scores: Array
    """For each node of the graph, its outlier score or its predicted one, or NaN."""
    measures: Measures
    found: FoundRoles | FoundClasses
    shown: Mapping[str, Array]
    """For each node of the graph, the properties that the user asked for."""
    complete: Array | None = None
    """In a part of a graph, whether each node has all its relationships."""
    notes: Sequence[str] = ()


def spread(graph: Graph, nodes: Array, values: Array, missing: float | None) -> Array:
    """The values of some nodes, as an array for all nodes of the graph."""
    filled = np.full(graph.node_count, missing)
    filled[nodes] = values
    return filled


def flows_of(graph: Graph, numbers: Array, profiles: Sequence[Role]) -> Flows:
    """Between the roles, given each node's role number or -1."""
    places = np.searchsorted([role.number for role in profiles], numbers)
    return Flows.of(graph, np.where(numbers < 0, len(profiles), places), len(profiles))


def quotas(sizes: Array, total: int) -> Array:
    """Shares of `total` that grow with the square root of size, so that rare roles are kept."""
    if sizes.sum() <= total:
        return sizes
    scales = np.geomspace(1e-6, total, 500)[:, None]
    least = max(total // (4 * len(sizes)), 1)
    choices: Array = np.minimum(sizes, np.maximum(scales * np.sqrt(sizes), least)).astype(int)
    chosen: Array = choices[max(int((choices.sum(axis=1) <= total).sum()) - 1, 0)]
    return chosen


def sample_rows(roles: Array, total: int) -> Array:
    """About `total` rows, role by role."""
    numbers, sizes = np.unique(roles, return_counts=True)
    random = np.random.default_rng(0)
    rows = [
        np.sort(random.choice(np.flatnonzero(roles == number), quota, replace=False))
        for number, quota in zip(numbers, quotas(sizes, total), strict=True)
    ]
    return np.concatenate([np.empty(0, int), *rows])
