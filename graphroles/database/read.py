"""Reads a graph from Neo4j."""

from __future__ import annotations

import weakref
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..compute.arrays import Array
from ..errors import DatabaseError, InputError, suggest
from ..graph.attributes import encode_attributes
from ..graph.graph import Graph
from ..graph.window import Bound, Window, storable
from ..properties import RUN_LABEL
from .connection import Database
from .cypher import common
from .fetch import Admit, fetch
from .keys import default_keys, node_names, parse_keys, rival_keys, unique_properties
from .leases import end_lease, in_use, open_guard, take_lease
from .nodes import Nodes, property_names, read_nodes, read_properties
from .origin import Origin
from .selection import Key, Selection, as_names

if TYPE_CHECKING:
    from neo4j import Driver

ATTEMPTS = 3


def read_neo4j(
    driver: Driver | Database,
    *,
    labels: Iterable[str] = (),
    types: Iterable[str] = (),
    via: Iterable[str] = (),
    query: str | None = None,
    parameters: Mapping[str, Any] | None = None,
    key: str | Iterable[str] | None = None,
    weight: str | None = None,
    time: str | None = None,
    since: Bound = None,
    until: Bound = None,
    time_format: str | None = None,
    directed: bool | None = None,
    attributes: Iterable[str] = (),
    text: Iterable[str] = (),
    properties: Iterable[str] = (),
    database: str | None = None,
    admit: Admit | None = None,
) -> Graph:
    """Read the nodes with any of `labels` and their relationships of any of `types` (default: all).

    Nodes with a label in `via` are events, which are read as relationships. `time` names the
    property that says when each happened, and `since` and `until` keep a window of time. Or `query`
    returns nodes as `source` and `target`, and perhaps `weight`, `type` and `time`. `key` is a
    property or several `Label.property`, by default those of the uniqueness constraints; its
    values become the graph's ids. With `directed=None` the method decides. `attributes` and `text`
    name properties for methods to use, and `properties` some to keep as they are. `admit` is
    called with the numbers of nodes and relationships before they are read, and may raise.

    If some node has no key, an idle transaction keeps the server from reusing ids. It ends when the
    result is written, or when the graph has been left alone for two minutes.
    """
    db = Database.of(driver, database)
    selection = Selection(
        labels=as_names(labels),
        types=as_names(types),
        query=query,
        weight=weight,
        directed=directed,
        attributes=as_names(attributes),
        text=as_names(text),
        via=as_names(via),
        time=time,
        since=storable(since),
        until=storable(until),
        time_format=time_format,
        parameters=parameters or {},
    )
    window = Window.of(since, until)
    return _read_guarded(db, selection, window, as_names(key), as_names(properties), admit)


def read_again(db: Database, origin: Origin) -> Graph:
    """The graph that `origin` describes, as it is now, in the same window of time."""
    return _read_guarded(db, origin.selection, origin.window, origin.given_keys, (), None)


def _read_guarded(
    db: Database,
    selection: Selection,
    window: Window,
    keys: tuple[str, ...],
    properties: Sequence[str],
    admit: Admit | None,
) -> Graph:
    store = db.identify()
    for _ in range(ATTEMPTS):
        lease = take_lease(db)
        try:
            with in_use(lease):
                graph = _read(db, store, selection, window, keys, properties, admit, lease)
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
    window: Window,
    given_keys: tuple[str, ...],
    properties: Sequence[str],
    admit: Admit | None,
    lease: str,
) -> Graph:
    known = [label for label in db.read(common.LABELS)[0][0] if label != RUN_LABEL]
    check_names("label", selection.labels + selection.via, known)
    check_names(
        "relationship type", selection.types, [*db.read(common.TYPES)[0][0], *selection.via]
    )
    given = parse_keys(given_keys, known)
    wanted = [*selection.attributes, *selection.text, *properties, *(k.property for k in given)]
    wanted += [name for name in (selection.weight, selection.time) if name]
    check_names("property", wanted, db.read(common.PROPERTY_KEYS)[0][0])
    unique = unique_properties(db, selection.labels)
    keys = list(dict.fromkeys(given + default_keys(unique)))

    fetched = fetch(db, selection, window, keys, admit)
    nodes, edges = fetched.nodes, fetched.edges
    rivals = [key for key in rival_keys(unique, nodes.label_sets) if key not in given]
    if set(rivals) & set(keys):  # of two labels that some nodes have both of
        keys = [key for key in keys if key not in rivals]
        nodes = read_nodes(db, nodes.ids, (), keys, "Reading nodes")
    _check_keys(nodes, given)
    ids = node_names(keys, nodes.key_of, nodes.values)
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
        window=window,
    )
    weakref.finalize(origin, end_lease, lease).atexit = False
    return Graph.from_indices(
        ids,
        **edges,
        directed=selection.directed is not False,
        direction_optional=selection.directed is None and edges["times"] is None,
        labels=nodes.labels,
        label_sets=nodes.label_sets,
        named_labels=selection.labels,
        attributes=_attributes(db, nodes, ids, selection),
        properties=read_properties(db, nodes, properties),
        property_names=property_names(db, nodes),
        notes=fetched.notes,
        origin=origin,
    )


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


def _attributes(db: Database, nodes: Nodes, ids: Array, selection: Selection) -> tuple[Any, ...]:
    if not selection.attributes + selection.text:
        return ()
    values = read_properties(db, nodes, selection.attributes, packed=True)
    return encode_attributes(ids, values, read_properties(db, nodes, selection.text))
