"""Rows into Neo4j. All is checked before the first write, and a load can be run again."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ..compute.arrays import Array
from ..compute.progress import track
from ..errors import DatabaseError
from ..graph.rows import Rows, count_names
from . import load_checks as checks
from .batches import in_batches, shrinking
from .connection import Database
from .cypher import loading, reading
from .guard import Guard, is_open
from .repeats import judge_repeats, stored_rows

if TYPE_CHECKING:
    from neo4j import Transaction

NODES_PER_BATCH = 10_000
RELATIONSHIPS_PER_BATCH = 25_000
BYTES_PER_BATCH = 2**22


@dataclass(frozen=True)
class Loaded:
    """What the files hold, and how much of it the database didn't have yet."""

    nodes: int
    new_nodes: int
    relationships: int
    new_relationships: int
    labels: dict[str, int]
    types: dict[str, int]
    notes: tuple[str, ...] = ()
    """How the files were understood."""


def load_rows(
    db: Database,
    groups: Sequence[Rows],
    kinds: Sequence[Rows],
    repeats: str | None = None,
    label_given: bool = True,
) -> Loaded:
    """Store the groups of nodes and the kinds of relationship that the database lacks."""
    checks.check_names(groups, kinds)
    constraints = checks.unique_constraints(db)
    keyed = [each.name for each in constraints if each.on_nodes and each.properties == ("id",)]
    groups = checks.by_stored_labels(groups, keyed)
    labels = sorted({group.names[0] for group in groups})
    for label in labels:
        checks.check_ids(db, label, keyed)
    if not label_given:
        checks.check_default_label(db, groups, keyed)
    guard = Guard(db)
    try:
        ids = np.full(sum(map(len, groups)), -1)
        new, note = _new_rows(db, groups, kinds, repeats, ids)
        nodes = [(group, np.arange(len(group))) for group in groups]
        for unique in {*constraints, *(checks.Unique(True, label, ("id",)) for label in labels)}:
            checks.check_unique(db, unique, nodes if unique.on_nodes else new)
        _constrain(db, [label for label in labels if label not in keyed])
        new_nodes = sum(_merge_nodes(db, group, ids) for group in groups)
        added = sum(_add_relationships(db, guard, kind, rows, ids) for kind, rows in new)
    finally:
        guard.release()
    names, notes = (count_names(groups), count_names(kinds)), (note,) if note else ()
    return Loaded(len(ids), new_nodes, sum(map(len, kinds)), added, *names, notes)


def _new_rows(
    db: Database, groups: Sequence[Rows], kinds: Sequence[Rows], repeats: str | None, ids: Array
) -> tuple[list[tuple[Rows, Array]], str | None]:
    """Each kind with those of its rows that are to be added, and any note on the others."""
    counts = [db.read(reading.relationship_count([], kind.names, []))[0][0] for kind in kinds]
    stored = [np.zeros(len(kind), bool) for kind in kinds]
    if repeats != "add" and any(counts):
        _find_nodes(db, groups, ids)
        with track("Comparing with what is stored"):
            for place in np.flatnonzero(counts).tolist():
                stored[place] = stored_rows(db, kinds[place], ids)
    note = None if repeats else judge_repeats(kinds, stored, counts)
    return [(kind, np.flatnonzero(~old)) for kind, old in zip(kinds, stored, strict=True)], note


def _find_nodes(db: Database, groups: Sequence[Rows], ids: Array) -> None:
    """Fill in Neo4j's `ids` of the nodes that are stored."""

    def find(statement: str, keys: Array, places: Array, batch: Array) -> None:
        place_of = dict(zip(keys[batch], places[batch], strict=True))
        names, found = db.read(statement, keys=keys[batch])[0]
        ids[[place_of[name] for name in names]] = found

    for group in groups:
        work = partial(
            find, loading.find_nodes(group.names[0]), group.key("id"), group.key("place")
        )
        list(in_batches(work, np.arange(len(group)), NODES_PER_BATCH, "Finding stored nodes"))


def _constrain(db: Database, labels: Sequence[str]) -> None:
    """In one transaction, so that a failure leaves none."""

    def constrain(tx: Transaction) -> None:
        for label in labels:
            tx.run(loading.constrain_id(label)).consume()

    if labels:
        db.transact(constrain, write=True)


def _batch_size(rows: Rows, most: int) -> int:
    return int(np.clip(BYTES_PER_BATCH * len(rows) // max(rows.properties.nbytes, 1), 1, most))


def _parameters(rows: Rows, batch: Array) -> dict[str, Array]:
    """Arrays, because the driver would format a list for its log."""
    values = rows.values(batch)
    return {f"p{place}": np.fromiter(column, object) for place, column in enumerate(values)}


def _merge_nodes(db: Database, group: Rows, ids: Array) -> int:
    """Fill in `ids`, and count the new nodes."""
    statement = loading.merge_nodes(group.names, group.properties.column_names)
    keys, places = group.key("id"), group.key("place")

    def merge(batch: Array, tx: Transaction) -> int:
        result = tx.run(statement, _parameters(group, batch), keys=keys[batch])
        rows, found = result.single(strict=True)
        ids[places[batch[rows]]] = found
        return result.consume().counters.nodes_created

    def write(batch: Array) -> int:
        return db.transact(partial(merge, batch), write=True)

    size, label = _batch_size(group, NODES_PER_BATCH), f"Loading {group.names[0]} nodes"
    has_more_than_ids = group.properties.num_columns > 0 or len(group.names) > 1
    return sum(
        in_batches(write, np.flatnonzero((ids[places] < 0) | has_more_than_ids), size, label)
    )


def _add_relationships(db: Database, guard: Guard, kind: Rows, rows: Array, ids: Array) -> int:
    """One batch at a time: relationships lock both ends, so writers would deadlock at the hubs."""
    sources, targets = ids[kind.key("source")], ids[kind.key("target")]
    size, added = _batch_size(kind, RELATIONSHIPS_PER_BATCH), 0

    def create(batch: Array) -> int:
        return _create(db, guard, kind, batch, sources[batch], targets[batch])

    with track(f"Loading {kind.names[0]} relationships", len(rows)) as advance:
        for batch in (rows[start : start + size] for start in range(0, len(rows), size)):
            added += sum(shrinking(create, batch))
            advance(len(batch))
    return added


def _create(
    db: Database, guard: Guard, kind: Rows, batch: Array, sources: Array, targets: Array
) -> int:
    statement = loading.create_relationships(kind.names[0], kind.properties.column_names)
    first, witness = [int(sources[0]), int(targets[0]), kind.names[0]], None

    def create(tx: Transaction) -> int:
        nonlocal witness
        # If only the answer to our commit was lost, doing it again would double the batch.
        if witness is not None and tx.run(loading.RELATIONSHIP, id=witness).values() == [first]:
            return len(batch)
        result = tx.run(statement, _parameters(kind, batch), sources=sources, targets=targets)
        count, witness = result.single(strict=True)
        if count < len(batch) or not is_open(guard.token, tx):
            raise DatabaseError(
                "Nodes were deleted, or the connection broke, during the load. "
                "Run it again: it adds only what is missing."
            )
        return len(batch)

    return db.transact(create, write=True)
