"""The contents of a report, from a result."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..compute.arrays import Array
from ..errors import OptionError
from ..excerpt import (
    MAP_POINTS,
    NEEDS_ROLES,
    OUTLIERS,
    Contents,
    Link,
    Member,
    Neighbourhood,
    drawn_roles,
    sample_rows,
)
from ..graph.graph import Graph

if TYPE_CHECKING:
    from ..result import Result


@dataclass(frozen=True)
class _Source:
    graph: Graph
    roles: Array
    """For each node of the graph, or -1."""
    scores: Array

    def members(self, nodes: Sequence[int]) -> dict[int, Member]:
        return {node: self._member(node) for node in nodes}

    def _member(self, node: int) -> Member:
        graph, role = self.graph, int(self.roles[node])
        labels = () if graph.labels is None else graph.label_sets[graph.labels[node]]
        found = (role, float(self.scores[node])) if role >= 0 else (None, None)
        return Member(str(graph.ids[node]), labels, *found)

    def neighbours(self, node: int, most: int) -> tuple[int, list[int]]:
        simple = self.graph.simple
        others = simple.indices[simple.indptr[node] : simple.indptr[node + 1]]
        return len(others), others[:: len(others) // most + 1].tolist()

    def links(self, nodes: Sequence[int]) -> list[Link]:
        graph, links = self.graph, []
        for node in nodes:
            start, end = graph.indptr[node : node + 2]
            for entry in start + np.flatnonzero(np.isin(graph.indices[start:end], nodes)):
                code = 0 if graph.types is None else graph.types[entry]
                links.append(Link(node, int(graph.indices[entry]), (*graph.type_names, "")[code]))
        return [link for link in links if graph.directed or link.source < link.target]


def contents_of(result: Result, prefix: str | None = None) -> Contents:
    if (found := result.assignment) is None:
        raise OptionError(NEEDS_ROLES)
    graph, nodes = result.graph, result.nodes
    source = _Source(graph, np.full(graph.node_count, -1), np.zeros(graph.node_count))
    source.roles[nodes], source.scores[nodes] = found.roles, found.outlier_scores

    def members(rows: Array) -> list[Member]:
        return list(source.members(nodes[rows].tolist()).values())

    def typical(number: int, name: object) -> int:
        rows = np.flatnonzero(found.roles == number)
        return int(nodes[rows[result.ids[rows].tolist().index(name)]])

    rows = sample_rows(found.roles, MAP_POINTS)
    return Contents(
        prefix=prefix or result.method,
        run=None,
        settings=result.settings,
        labels=[result.write_label] if result.write_label else [],
        profiles=result.profiles,
        sample=members(rows),
        vectors=result.embedding.vectors[rows],
        outliers=members(np.argsort(-found.outlier_scores, kind="stable")[:OUTLIERS]),
        neighbourhoods={
            role.number: Neighbourhood.around(source, typical(role.number, role.typical[0]))
            for role in drawn_roles(result.profiles)
        },
    )
