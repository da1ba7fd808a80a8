"""Reads a few nodes with all their relationships, as a stored run's selection sees them today."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..compute.arrays import Array
from ..graph.graph import Graph
from .connection import Database
from .cypher import surroundings
from .edges import links_of
from .keys import node_names
from .leases import end_lease
from .nodes import read_nodes
from .read import read_neo4j
from .record import StoredRun

BUSIEST_PEER = 2000
"""A node with more relationships would take most of the time, and move no percentile."""


def read_around(
    db: Database, record: StoredRun, nodes: Sequence[int], peers: Sequence[int]
) -> tuple[Graph, Array]:
    """The graph of the links of `nodes` and their `peers`, and their places, the nodes' first.

    A very busy peer is in the graph without links of its own, and has no place among those.
    """
    chosen, others = record.selection, [each for each in peers if each not in nodes]
    ids = [*nodes, *db.read(surroundings.QUIET, ids=others, most=BUSIEST_PEER)[0][0]]
    via = {"via": list(chosen.via)} if chosen.via else {}
    graph = read_neo4j(
        db,
        query=surroundings.all_links(links_of(db, chosen), chosen),
        parameters={"ids": ids, "everyone": [*nodes, *others], **via},
        since=chosen.since,
        until=chosen.until,
        time_format=chosen.time_format,
        directed=chosen.directed is not False,
    )
    end_lease(graph.origin.lease)
    named = read_nodes(db, graph.origin.ids, (), record.keys)
    if len(named.ids) == graph.node_count:  # else some have just been deleted
        graph = replace(graph, ids=node_names(record.keys, named.key_of, named.values))
    graph = replace(graph, named_labels=chosen.labels)
    places = np.searchsorted(graph.origin.ids, ids).clip(max=graph.node_count - 1)
    return graph, places[graph.origin.ids[places] == ids]
