"""Files into Neo4j. A load adds only what is missing, so it can be run again."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from ..compute.arrays import Array
from ..compute.progress import track
from ..errors import DatabaseError, InputError
from ..graph.rows import Rows, count_names
from ..properties import RUN_LABEL, quote
from .batches import in_batches, shrinking
from .connection import Database
from .cypher import loading, reading
from .edges import read_parts
from .guard import Guard
from .keys import constrained_keys
from .selection import Key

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


def load_rows(db: Database, groups: Sequence[Rows], kinds: Sequence[Rows]) -> Loaded:
    """Store the groups of nodes and the kinds of relationship that the database lacks."""
    _check_names(groups, kinds)
    _constrain(db, sorted({group.names[0] for group in groups}))
    guard = Guard(db)
    try:
        ids = np.empty(sum(map(len, groups)), np.int64)
        new_nodes = sum(_merge_nodes(db, group, ids) for group in groups)
        added = sum(_add_relationships(db, guard, kind, ids) for kind in kinds)
    finally:
        guard.release()
    names = count_names(groups), count_names(kinds)
    return Loaded(len(ids), new_nodes, sum(map(len, kinds)), added, *names)


def _check_names(groups: Sequence[Rows], kinds: Sequence[Rows]) -> None:
    for rows in [*groups, *kinds]:
        for name in [*rows.names, *rows.properties.column_names]:
            quote(name)
    if RUN_LABEL in count_names(groups):
        raise InputError(f"{RUN_LABEL} is the label of our own bookkeeping. Choose another.")


def _constrain(db: Database, labels: Sequence[str]) -> None:
    for label in labels:
        for (value,) in db.read(loading.id_that_is_not_text(label)):
            raise DatabaseError(
                f"A node with the label {label!r} has the id {value!r:.60}, which isn't text, so "
                "loading would double it. Choose another --label."
            )
    known = constrained_keys(db, labels)
    for label in (label for label in labels if Key(label, "id") not in known):
        db.write(loading.constrain_id(label))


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
    return sum(in_batches(write, np.arange(len(group)), size, label))


def _add_relationships(db: Database, guard: Guard, kind: Rows, ids: Array) -> int:
    """One batch at a time: relationships lock both ends, so writers would deadlock at the hubs."""
    sources, targets = ids[kind.key("source")], ids[kind.key("target")]
    some_stored = db.read(reading.relationship_count([], kind.names, []))[0][0] > 0
    size, added = _batch_size(kind, RELATIONSHIPS_PER_BATCH), 0

    def create(batch: Array) -> int:
        return _create(db, guard, kind, batch, sources[batch], targets[batch])

    with track(f"Loading {kind.names[0]} relationships", len(kind)) as advance:
        for rows in _whole_sources(kind.key("source"), size):
            new = _not_stored(db, kind, rows, sources[rows], targets[rows]) if some_stored else rows
            advance(len(rows) - len(new))
            for batch in (new[start : start + size] for start in range(0, len(new), size)):
                added += sum(shrinking(create, batch))
                advance(len(batch))
    return added


def _whole_sources(sources: Array, size: int) -> Iterator[Array]:
    """About `size` rows at a time, never parting a source's, so that a hub is read only once."""
    starts = np.unique(np.searchsorted(sources, sources[::size]))
    yield from np.split(np.arange(len(sources)), starts[1:])


def _not_stored(db: Database, kind: Rows, rows: Array, sources: Array, targets: Array) -> Array:
    """A stored relationship stands for one row with its ends and values, so parallel rows stay."""
    statement = loading.stored_relationships(kind.names[0], kind.properties.column_names)
    parts = read_parts(db, statement, len(rows), _as_rows, ids=np.unique(sources))
    stored = Counter(chain.from_iterable(parts))
    missing = np.empty(len(rows), bool)
    for place, row in enumerate(_as_rows([sources.tolist(), targets.tolist(), *kind.values(rows)])):
        stored[row] -= 1
        missing[place] = stored[row] < 0
    absent: Array = rows[missing]
    return absent


def _as_rows(columns: Sequence[list[Any]]) -> Iterator[tuple[Any, ...]]:
    sources, targets, *values = columns
    return zip(sources, targets, *(map(_comparable, each) for each in values), strict=True)


def _comparable(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return tuple(map(_comparable, value))
    if hasattr(value, "to_native"):
        return value.to_native()
    return "NaN" if value != value else value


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
        if count < len(batch) or not guard.holds:
            raise DatabaseError(
                "Nodes were deleted, or the connection broke, during the load. "
                "Run it again: it adds only what is missing."
            )
        return len(batch)

    return db.transact(create, write=True)
