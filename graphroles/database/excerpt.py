"""The contents of a report, from a stored run. Its values are the run's, and its links today's."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..compute.arrays import Array
from ..compute.groups import Groups
from ..compute.progress import track
from ..compute.run import Run, usable_cores
from ..errors import DatabaseError, OptionError
from ..excerpt import (
    MOST_NODES,
    NEEDS_ROLES,
    Choice,
    Contents,
    FoundClasses,
    FoundRoles,
    Keys,
    Provenance,
    flows_of,
    spread,
)
from ..explaining.peers import of_own_links
from ..graph.graph import Graph
from ..measuring.measure import Measures
from ..measuring.table import OF_RELATIONSHIPS, measure
from ..properties import property_name
from ..roles.flows import Flows
from .around import read_around
from .attachments import Arrays, attached
from .bookkeeping import load_record
from .connection import Database
from .cypher import common, reporting
from .finding import rows_among
from .findings import KNOWN
from .leases import end_lease
from .nodes import Nodes, Places, read_nodes, read_properties
from .read import check_names, read_neo4j
from .record import StoredRun
from .roster import is_at_home, written_ids

MOST_EDGES = 3_000_000
"""With more, only the relationships of the nodes that matter are read."""
ALWAYS_MEASURED = 15
"""So many of the best scores have their relationships read, however many they are."""


@dataclass(frozen=True, eq=False)
class _Written:
    """The nodes that hold the run's values."""

    ids: Array
    scores: Array
    groups: Array
    """Each one's role or, in a prediction, 1 if its class is known. Else -1."""

    def where(self, kept: Array) -> _Written:
        return _Written(self.ids[kept], self.scores[kept], self.groups[kept])

    def choice(self, record: StoredRun, whole: bool) -> Choice:
        if record.profiles:
            order = np.argsort(-self.scores, kind="stable")
            return Choice.of(order, len(order), self.groups, whole)
        order = np.lexsort((-self.scores, self.groups))
        return Choice.of(order, int((self.groups < 0).sum()), None, whole)


def read_excerpt(db: Database, record: StoredRun, show: Sequence[str] = ()) -> Contents:
    if record.command == "embed" and not record.profiles:
        raise OptionError(NEEDS_ROLES)
    check_names("property", show, db.read(common.PROPERTY_KEYS)[0][0])
    known = attached(db, record, KNOWN) if is_at_home(db, record) else None
    with track("Reading the scores"):
        written = _read_written(db, record, known)
    few = len(written.ids) <= MOST_NODES
    if record.selection.query or (few and record.edge_count <= MOST_EDGES):
        graph, complete = _whole_graph(db, record), None
        written = _some(record, written.where(np.isin(written.ids, graph.origin.ids)))
        choice = written.choice(record, few)
    else:
        choice = written.choice(record, whole=False)
        graph, complete = _part_of_graph(db, record, written, choice)
    places = Places(graph.origin.ids).rows(written.ids)
    named = read_nodes(db, graph.origin.ids, (), record.keys)
    now = load_record(db, record.prefix)
    changed = len(named.ids) < graph.node_count or places[choice.rows].min() < 0
    if changed or now is None or now.owner != record.owner:
        raise DatabaseError(f"The prefix {record.prefix!r} changed meanwhile. Try again.")

    nodes, inside = places[choice.rows], places >= 0
    groups = spread(graph, places[inside], written.groups[inside], -1)
    held = Nodes(
        named.ids[nodes],
        named.labels[nodes],
        named.label_sets,
        named.key_of[nodes],
        named.values[nodes],
    )
    measures = _measures(graph, complete, directed=True)
    found: FoundRoles | FoundClasses
    if record.profiles:
        found = _roles(db, record, graph, complete, groups, held, len(nodes) == len(written.ids))
    else:
        found = _classes(db, record, held, known)
    return Contents(
        prefix=record.prefix,
        settings=record.settings,
        provenance=Provenance(
            source=_source(db.name or db.identify()["name"]),
            selection=record.selection.to_json() | {"key": record.given_keys},
            keys=Keys(record.keys, named.key_of, named.values),
            stored=record.began,
            labels=record.labels,
        ),
        total=len(written.ids),
        graph=graph,
        nodes=nodes,
        ranked=choice.ranked,
        peers=places[choice.fair],
        scores=spread(graph, places[inside], written.scores[inside], np.nan),
        measures=measures,
        found=found,
        shown=read_properties(db, named, show),
        complete=complete,
        notes=_notes(record, len(written.ids), known),
    )


def provenance_of(graph: Graph) -> Provenance:
    """That of a graph in memory that was read from Neo4j."""
    origin = graph.origin
    keys = Keys(origin.keys, origin.key_of, graph.ids if origin.values is None else origin.values)
    selection = origin.selection.to_json() | {"key": origin.given_keys}
    return Provenance(_source(origin.database), selection, keys)


def _source(name: str | None) -> str:
    return f"the Neo4j database {name}" if name else "the home database in Neo4j"


def _read_written(db: Database, record: StoredRun, known: Arrays | None) -> _Written:
    statement = reporting.scores(record.prefix, "outlier_score" if record.profiles else "score")
    rows = rows_among(db, statement, written_ids(db, record), run=record.run)
    ids, scores, roles = (
        np.concatenate([np.empty(0, kind), *(np.array(row[at], kind) for row in rows)])
        for at, kind in enumerate((int, float, int))
    )
    if record.profiles:
        numbers = [role.number for role in record.profiles]
        return _some(record, _Written(ids, scores, roles).where(np.isin(roles, numbers)))
    given = np.isin(ids, known["ids"] if known else [])
    return _some(record, _Written(ids, scores, np.where(given, 1, -1)))


def _some(record: StoredRun, written: _Written) -> _Written:
    if not len(written.ids):
        raise DatabaseError(
            f"No node has the values of {record.prefix!r} now. Run {record.command} again."
        )
    return written


def _whole_graph(db: Database, record: StoredRun) -> Graph:
    selection = replace(record.selection, text=())  # no measure comes of it
    graph = read_neo4j(db, **selection.to_json(), key=record.given_keys)
    end_lease(graph.origin.lease)
    return graph


def _part_of_graph(
    db: Database, record: StoredRun, written: _Written, choice: Choice
) -> tuple[Graph, Array]:
    """The chosen nodes with their relationships, and which nodes have all of theirs."""
    rows = choice.rows
    typical = rows[::-1][np.unique(written.groups[rows[::-1]], return_index=True)[1]]
    needed = written.ids[np.union1d(rows[:ALWAYS_MEASURED], typical)]
    graph, places = read_around(db, record, needed.tolist(), written.ids[rows].tolist())
    return graph, spread(graph, places, np.ones(len(places), bool), False)


def _measures(graph: Graph, complete: Array | None, directed: bool) -> Measures:
    uses = {*OF_RELATIONSHIPS, "labels", "attributes"} - (set() if directed else {"direction"})
    measures = measure(graph, Run(threads=usable_cores()), uses)
    return measures if complete is None else of_own_links(measures)


def _roles(
    db: Database,
    record: StoredRun,
    graph: Graph,
    complete: Array | None,
    numbers: Array,
    held: Nodes,
    whole: bool,
) -> FoundRoles:
    name, directed = property_name(record.prefix, "embedding"), record.settings["directed"]
    vectors = read_properties(db, held, [name], packed=True)[name]
    if vectors.shape[1:] != (record.settings["dimensions"],):
        raise DatabaseError(f"Some nodes have lost their {name}. Run embed again with --refit.")
    equal = Groups.of(vectors, Run())
    flows = Flows.recorded(record.profiles, directed)
    return FoundRoles(
        profiles=record.profiles,
        numbers=numbers,
        vectors=vectors,
        twins=equal.sizes[equal.of_node] if whole and not record.indexed else None,
        flows=flows_of(graph, numbers, record.profiles) if complete is None else flows,
        ruled=_measures(graph, complete, directed),
    )


def _classes(db: Database, record: StoredRun, held: Nodes, known: Arrays | None) -> FoundClasses:
    names = [property_name(record.prefix, column) for column in ("class", "reasons")]
    classes, reasons = read_properties(db, held, names).values()
    given = (
        dict(zip(known["ids"].tolist(), known["classes"].tolist(), strict=True)) if known else {}
    )
    own = np.array([given.get(node) for node in held.ids.tolist()], object)
    return FoundClasses(classes, own, [each or [] for each in reasons])


def _notes(record: StoredRun, found: int, known: Arrays | None) -> list[str]:
    if record.command == "predict" and known is None:
        return ["The record of the known cases is lost, so they are listed too. Run predict again."]
    gone = sum(role.size for role in record.profiles) - found
    return [f"Nodes that have gone since the run are left out: {gone:,}."] if gone > 0 else []
