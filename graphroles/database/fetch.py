"""A selection's nodes and relationships: by pattern, through events, or from a user's query."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..compute.arrays import Array
from ..compute.progress import track
from ..errors import InputError, OptionError
from ..graph.events import Legs, through_events, via_hint
from ..graph.links import OUTSIDE, Links, edge_arguments
from ..graph.window import Window
from .chunks import Chunk, times_of_chunks
from .connection import Database
from .cypher import reading
from .edges import count_relationships, read_edges
from .nodes import Nodes, Places, candidate_ids, read_nodes
from .query import checked_query, count_rows, read_query
from .selection import Key, Selection

Admit = Callable[[int, int], object]


@dataclass(frozen=True, eq=False)
class Fetched:
    nodes: Nodes
    edges: dict[str, Any]
    """The keywords of `Graph.from_indices` that concern relationships."""
    notes: tuple[str, ...] = ()


def fetch(
    db: Database, selection: Selection, window: Window, keys: Sequence[Key], admit: Admit | None
) -> Fetched:
    if selection.query is None:
        return _by_pattern(db, selection, window, keys, admit)
    return _by_query(db, selection, window, keys, admit)


def _by_pattern(
    db: Database, selection: Selection, window: Window, keys: Sequence[Key], admit: Admit | None
) -> Fetched:
    labels, via = selection.labels, selection.via
    with track("Counting"):
        count, low, high = db.scan(reading.node_extent(labels, via))[0]
        extents = {
            label: db.scan(reading.node_extent([label], via[:place]))[0]
            for place, label in enumerate(via)
        }
        relationships = count_relationships(db, labels, selection.types, via)
    event_count = sum(extent[0] for extent in extents.values())
    if not count:
        if via:
            raise InputError("Every selected node is an event. Change --via or --label.")
        raise InputError(f"The database {db.title} has no nodes. Add some with: graphroles load")
    if selection.types and not relationships and not via:
        _require_attributes(db, selection)
    if admit:
        admit(count, relationships + event_count)
    candidates = candidate_ids(db, labels, count, low, high, via)
    nodes = read_nodes(db, candidates, labels, keys, "Reading nodes", via)
    found = _Found(nodes, selection)
    # What leaves a selected node may lead to an event, whatever its type.
    scan = reading.Scan(() if via else selection.types, selection.weight, selection.time)
    expected = relationships + event_count
    found.add(read_edges(db, scan, nodes.ids, expected, "Reading relationships", selection.types))
    for place, (label, (events, low, high)) in enumerate(extents.items()):
        scan = reading.Scan((), selection.weight, selection.time, label, via[:place])
        ids = candidate_ids(db, [label], events, low, high) if events else nodes.ids[:0]
        found.add_events(label, events, list(read_edges(db, scan, ids, events, f"Reading {label}")))
    if not found.any and (found.outside.total() or selection.types):
        _require_attributes(db, selection)
    return Fetched(nodes, found.arguments(selection.weight, selection.time, window))


def _by_query(
    db: Database, selection: Selection, window: Window, keys: Sequence[Key], admit: Admit | None
) -> Fetched:
    query = checked_query(db, selection.query or "", selection.parameters)
    if (window or selection.time_format) and "time" not in query.columns:
        raise OptionError("--since, --until and --time-format need the query to return `time`.")
    with track("Counting"):
        rows, count = count_rows(db, query, admit is not None)
    if not rows:
        raise InputError("The query returned no rows. Check its labels and conditions.")
    if admit:
        admit(count, rows)
    with track("Reading relationships"):
        chunks = read_query(db, query, rows)
    ends = _joined([end for chunk in chunks for end in (chunk.sources, chunk.targets)])
    nodes = read_nodes(db, np.unique(ends[ends >= 0]), (), keys, "Reading nodes")
    found = _Found(nodes, selection)
    # A row with one end is a node, not an edge.
    found.add(chunk.where((chunk.sources >= 0) & (chunk.targets >= 0)) for chunk in chunks)
    edges = found.arguments(query.columns.get("weight"), query.columns.get("time"), window)
    unused = f"The query's columns {', '.join(query.unused)} play no part. "
    note = f"{unused}It may return source, target, weight, type and time."
    return Fetched(nodes, edges, (note,) if query.unused else ())


@dataclass(eq=False)
class _Found:
    """Gathers the relationships between selected nodes, and counts the others."""

    nodes: Nodes
    selection: Selection
    chunks: list[Chunk] = field(default_factory=list)
    ends: list[tuple[Array, Array]] = field(default_factory=list)
    """For each chunk, its sources and targets as positions among the nodes."""
    leading_out: list[Chunk] = field(default_factory=list)
    """What may lead to an event. Its sources are positions among the nodes."""
    outside: Counter[str] = field(default_factory=Counter)
    dropped: Counter[str] = field(default_factory=Counter)

    @property
    def any(self) -> bool:
        return any(len(sources) for sources, _ in self.ends)

    def add(self, chunks: Iterable[Chunk]) -> None:
        for chunk in chunks:
            sources, targets = self.nodes.rows(chunk.sources), self.nodes.rows(chunk.targets)
            inside = (sources >= 0) & (targets >= 0)
            if self.selection.via:
                leaving = Chunk(chunk.type, sources, chunk.targets)
                self.leading_out.append(leaving.where((sources >= 0) & ~inside))
            if self._selects(chunk.type):
                self.outside[chunk.type] += len(inside) - int(inside.sum())
                self._keep(chunk.where(inside), sources[inside], targets[inside])

    def add_events(self, label: str, count: int, chunks: list[Chunk]) -> None:
        """`chunks` are what leaves the events, each row with its event's weight and time."""
        whole = Chunk.joined(label, chunks)
        ids, first = np.unique(whole.sources, return_index=True)
        events = Places(ids)
        arriving = _legs((c.type, events.rows(c.targets), c.sources) for c in self.leading_out)
        leaving = _legs(
            (c.type, events.rows(c.sources), self.nodes.rows(c.targets)) for c in chunks
        )
        paths = through_events(label, count, arriving, leaving, self.selection.types)
        self._keep(whole.taken(first[paths.events]), paths.sources, paths.targets)
        self.dropped.update(paths.dropped)
        for code, legs in enumerate(np.bincount(arriving.types)):
            if self._selects(name := arriving.type_names[code]):
                self.outside[name] -= int(legs)
        self.outside[label] += len(whole.sources) - len(leaving.events)

    def arguments(self, weight: str | None, time: str | None, window: Window) -> dict[str, Any]:
        times = times_of_chunks(self.chunks, self.selection.time_format)
        parts = [
            Links(*ends, [chunk.type], weights=chunk.weights, times=when)
            for chunk, ends, when in zip(self.chunks, self.ends, times, strict=True)
        ]
        edges = edge_arguments(parts, weight, time, window)
        edges["dropped"].update(self.dropped | Counter({OUTSIDE: self.outside.total()}))
        absent = set(self.selection.types) - {chunk.type for chunk in self.chunks}
        for name in [] if self.selection.via else sorted(absent):
            edges["dropped"][f"among them every {name} (--label its other end)"] = self.outside[
                name
            ]
        return edges

    def _selects(self, name: str) -> bool:
        return not self.selection.types or name in self.selection.types

    def _keep(self, chunk: Chunk, sources: Array, targets: Array) -> None:
        if len(sources):
            self.chunks.append(replace(chunk, targets=targets))
            self.ends.append((sources, targets))


def _legs(parts: Iterable[tuple[str, Array, Array]]) -> Legs:
    """From each part's type, events and nodes, where -1 marks one that isn't such."""
    names: dict[str, int] = {}
    events, nodes, types = [], [], []
    for name, some_events, some_nodes in parts:
        kept = (some_events >= 0) & (some_nodes >= 0)
        events.append(some_events[kept])
        nodes.append(some_nodes[kept])
        types.append(np.full(kept.sum(), names.setdefault(name, len(names)), np.int32))
    return Legs(_joined(events), _joined(nodes), _joined(types), list(names))


def _require_attributes(db: Database, selection: Selection) -> None:
    """For a selection without relationships."""
    if selection.attributes + selection.text:
        return
    if selection.labels and (between := db.scan(reading.commonest_between(selection.labels))):
        raise InputError(via_hint(between[0][0]))
    raise InputError(
        "No selected relationship joins two selected nodes. Select the labels at both ends, "
        "and use --write-label to find the roles of one."
    )


def _joined(parts: Sequence[Array]) -> Array:
    return np.concatenate([np.empty(0, np.int32), *parts])
