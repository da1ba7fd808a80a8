"""Reads a graph from Neo4j."""

from __future__ import annotations

import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..compute.arrays import Array
from ..compute.progress import track
from ..errors import DatabaseError, InputError, suggest
from ..graph.attributes import encode_attributes
from ..graph.graph import Graph
from ..properties import RUN_LABEL
from .connection import Database
from .cypher import common, reading
from .edges import Chunk, count_relationships, query_columns, read_edges, read_query
from .keys import default_keys, node_names, parse_keys, rival_keys, unique_properties
from .leases import end_lease, in_use, open_guard, take_lease
from .nodes import Nodes, candidate_ids, property_names, read_nodes, read_properties
from .origin import Origin
from .selection import Key, Selection, as_names

if TYPE_CHECKING:
    from neo4j import Driver

Admit = Callable[[int, int], object]

ATTEMPTS = 3
OUTSIDE = "relationships that leave the selection"


def read_neo4j(
    driver: Driver | Database,
    *,
    labels: Iterable[str] = (),
    types: Iterable[str] = (),
    query: str | None = None,
    key: str | Iterable[str] | None = None,
    weight: str | None = None,
    directed: bool | None = None,
    attributes: Iterable[str] = (),
    text: Iterable[str] = (),
    properties: Iterable[str] = (),
    database: str | None = None,
    admit: Admit | None = None,
) -> Graph:
    """Read the nodes with any of `labels` and their relationships of any of `types` (default: all).

    Or `query` returns nodes as `source` and `target`, and perhaps `weight` and `type`. `key` is a
    property or several `Label.property`, by default those of the uniqueness constraints; its
    values become the graph's ids. With `directed=None` the method decides. `attributes` and `text`
    name properties for methods to use, and `properties` some to keep as they are. `admit` is
    called with the numbers of nodes and relationships before they are read, and may raise.

    If some node has no key, an idle transaction keeps the server from reusing ids. It ends when the
    result is written, or when the graph has been left alone for two minutes.
    """
    db = Database.of(driver, database)
    chosen = as_names(labels), as_names(types), query, weight, directed
    selection = Selection(*chosen, as_names(attributes), as_names(text))
    return _read_guarded(db, selection, as_names(key), as_names(properties), admit)


def read_again(db: Database, origin: Origin) -> Graph:
    """The graph that `origin` describes, as it is now."""
    return _read_guarded(db, origin.selection, origin.given_keys, (), None)


def _read_guarded(
    db: Database,
    selection: Selection,
    keys: tuple[str, ...],
    properties: Sequence[str],
    admit: Admit | None,
) -> Graph:
    store = db.identify()
    for _ in range(ATTEMPTS):
        lease = take_lease(db)
        try:
            with in_use(lease):
                graph = _read(db, store, selection, keys, properties, admit, lease)
        except BaseException:
            end_lease(lease)
            raise
        # Without the guard, one id may have meant two nodes in the course of the read.
        undisturbed = open_guard(lease) is not None
        if not (undisturbed and graph.origin.lease):
            end_lease(lease)
        if undisturbed:
            return graph
        db.read(common.STORE)  # waits for a server that is coming back
    raise DatabaseError(f"The connection broke in each of {ATTEMPTS} reads. Try again later.")


def _read(
    db: Database,
    store: Any,
    selection: Selection,
    given_keys: tuple[str, ...],
    properties: Sequence[str],
    admit: Admit | None,
    lease: str,
) -> Graph:
    known = [label for label in db.read(common.LABELS)[0][0] if label != RUN_LABEL]
    check_names("label", selection.labels, known)
    check_names("relationship type", selection.types, db.read(common.TYPES)[0][0])
    given = parse_keys(given_keys, known)
    wanted = [*selection.attributes, *selection.text, *properties, *(k.property for k in given)]
    wanted += [selection.weight] if selection.weight else []
    check_names("property", wanted, db.read(common.PROPERTY_KEYS)[0][0])
    unique = unique_properties(db, selection.labels)
    keys = list(dict.fromkeys(given + default_keys(unique)))

    fetch = _by_pattern if selection.query is None else _by_query
    nodes, chunks = fetch(db, selection, keys, admit)
    rivals = [key for key in rival_keys(unique, nodes.label_sets) if key not in given]
    if set(rivals) & set(keys):  # of two labels that some nodes have both of
        keys = [key for key in keys if key not in rivals]
        nodes = read_nodes(db, nodes.ids, (), keys, "Reading nodes")
    _check_keys(nodes, given)
    ids = node_names(keys, nodes.key_of, nodes.values)
    edges = _edge_arrays(nodes, chunks, selection)
    used = np.unique(nodes.key_of[nodes.key_of >= 0])
    origin = Origin(
        db.name,
        store["id"],
        selection,
        given_keys,
        nodes.ids,
        keys=[keys[place] for place in used],
        key_of=np.where(nodes.key_of < 0, -1, np.searchsorted(used, nodes.key_of)).astype(np.int16),
        values=nodes.values if len(used) else None,
        lease=lease if nodes.key_of.min() < 0 else None,
        passed_over=tuple(rivals),
    )
    weakref.finalize(origin, end_lease, lease).atexit = False
    return Graph.from_indices(
        ids,
        **edges,
        directed=selection.directed is not False,
        direction_optional=selection.directed is None,
        labels=nodes.labels,
        label_sets=nodes.label_sets,
        named_labels=selection.labels,
        attributes=_attributes(db, nodes, ids, selection),
        properties=read_properties(db, nodes, properties),
        property_names=property_names(db, nodes),
        origin=origin,
    )


def _by_pattern(
    db: Database, selection: Selection, keys: Sequence[Key], admit: Admit | None
) -> tuple[Nodes, Iterable[Chunk]]:
    with track("Counting"):
        count, low, high = db.read(reading.node_extent(selection.labels))[0]
        relationships = count_relationships(db, selection)
    if not count:
        raise InputError(f"The database {db.title} has no nodes. Add some with: graphroles load")
    if selection.types and not relationships:
        _require_attributes(selection)
    if admit:
        admit(count, relationships)
    candidates = candidate_ids(db, selection.labels, count, low, high)
    nodes = read_nodes(db, candidates, selection.labels, keys, "Reading nodes")
    return nodes, read_edges(db, selection, nodes.ids, relationships)


def _by_query(
    db: Database, selection: Selection, keys: Sequence[Key], admit: Admit | None
) -> tuple[Nodes, Iterable[Chunk]]:
    query = selection.query or ""
    columns = query_columns(db, query)
    with track("Counting"):
        rows, count = db.read(reading.query_counts(query, columns, admit is not None))[0]
    if not rows:
        raise InputError("The query returned no rows. Check its labels and conditions.")
    if admit:
        admit(count, rows)
    with track("Reading relationships"):
        chunks = read_query(db, query, columns, rows)
    ends = _joined([end for chunk in chunks for end in (chunk.sources, chunk.targets)], np.int64)
    return read_nodes(db, np.unique(ends[ends >= 0]), (), keys, "Reading nodes"), chunks


def check_names(kind: str, names: Iterable[str], known: Sequence[str]) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"The database has no {kind} {name!r}. {suggest(name, known)}")


def _check_keys(nodes: Nodes, given: Sequence[Key]) -> None:
    """A node that a given key applies to must have it. Given keys lead the list of all keys."""
    unnamed = (nodes.key_of < 0) | (nodes.key_of >= len(given))
    for key in given:
        applies = np.array([key.label in (None, *names) for names in nodes.label_sets])
        if not applies.any():
            raise InputError(f"No selected node has the label of the key {key}. Leave it out.")
        if len(lacking := np.flatnonzero(unnamed & applies[nodes.labels])):
            labels = ":".join(nodes.label_sets[nodes.labels[lacking[0]]]) or "no label"
            limit = f", or limit it to a label, as in --key Label.{key.property}"
            raise InputError(
                f"The key {key} is missing on {len(lacking):,} of the selected nodes, such as "
                f"{nodes.values[lacking[0]]} ({labels}). "
                f"Fill it in, or choose another key{'' if key.label else limit}."
            )


def _edge_arrays(nodes: Nodes, chunks: Iterable[Chunk], selection: Selection) -> dict[str, Any]:
    """The edges of `Graph.from_indices`."""
    names: dict[str, int] = {}
    sources, targets, weights, types = [], [], [], []
    outside: Counter[str] = Counter()
    missing: Counter[str] = Counter()
    weighted = 0
    for chunk in chunks:
        starts, ends = nodes.rows(chunk.sources), nodes.rows(chunk.targets)
        inside = (starts >= 0) & (ends >= 0)
        lone = int(((chunk.sources < 0) | (chunk.targets < 0)).sum())  # a node, not an edge
        outside[chunk.type] += len(inside) - int(inside.sum()) - lone
        if len(chunk.weights):
            missing[chunk.type] += max(len(inside) - lone - chunk.weighted, 0)
            weighted += chunk.weighted
            weights.append(chunk.weights[inside])
        if inside.any():
            sources.append(starts[inside])
            targets.append(ends[inside])
            types.append(np.full(inside.sum(), names.setdefault(chunk.type, len(names)), np.int32))
    if not sources and (outside.total() or selection.types):
        _require_attributes(selection)
    if missing.total() and not weighted:
        raise InputError(f"No selected relationship has a {selection.weight or 'weight'!r} value.")
    lacking = ", ".join(sorted(+missing)[:5]) if len(names) > 1 else ""
    dropped = {f"missing weights{lacking and f' of {lacking}'} (taken as 1)": missing.total()}
    dropped[OUTSIDE] = outside.total()
    for name in sorted(set(selection.types) - names.keys()):
        dropped[f"among them every {name} (--label its other end)"] = outside[name]
    return {
        "sources": _joined(sources, np.int32),
        "targets": _joined(targets, np.int32),
        "weights": _joined(weights, np.float64) if weights else None,
        "types": _joined(types, np.int32),
        "type_names": [] if list(names) == [""] else list(names),
        "dropped": dropped,
    }


def _require_attributes(selection: Selection) -> None:
    """For a selection without relationships."""
    if not selection.attributes + selection.text:
        raise InputError(
            "No selected relationship joins two selected nodes. Select the labels at both ends, "
            "and use --write-label to find the roles of one."
        )


def _attributes(db: Database, nodes: Nodes, ids: Array, selection: Selection) -> tuple[Any, ...]:
    if not selection.attributes + selection.text:
        return ()
    values = read_properties(db, nodes, selection.attributes, packed=True)
    return encode_attributes(ids, values, read_properties(db, nodes, selection.text))


def _joined(parts: Sequence[Array], dtype: type) -> Array:
    return np.concatenate([np.empty(0, dtype), *parts])
