"""Which nodes may hold a prefix's values, so that nobody has to search the database for them."""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil

import numpy as np

from ..compute.arrays import Array
from ..properties import property_name
from . import tuning
from .attachments import Arrays, attached
from .batches import in_batches
from .connection import Database
from .cypher import common, writing
from .failures import TooLargeError
from .record import StoredRun

ROSTER = "roster"


def roster_of(ids: Array) -> Arrays:
    """The attachment for these ascending ids. Their steps pack far better than they do."""
    steps = np.diff(ids, prepend=0)
    return {"steps": steps.astype(np.min_scalar_type(steps.max(initial=0)))}


def is_at_home(db: Database, record: StoredRun) -> bool:
    """Whether the ids in the record's attachments are those of this database."""
    return bool(record.store == db.identify()["id"])


def stored_roster(db: Database, record: StoredRun) -> Array | None:
    """None for a prefix of format 1, and for one that was copied from another database."""
    if not is_at_home(db, record) or (found := attached(db, record, ROSTER)) is None:
        return None
    ids: Array = np.cumsum(found["steps"], dtype=np.int64)
    return ids


def written_ids(db: Database, record: StoredRun) -> Array:
    """Ascending ids, among which are those of the nodes that a finished run wrote."""
    ids = stored_roster(db, record)
    if ids is None:
        return search_stamped(db, record.prefix, record.labels, record.node_count)
    return ids


def search_stamped(
    db: Database, prefix: str, labels: Sequence[str] = (), expected: int = 0
) -> Array:
    """The ascending ids of the nodes with values of the prefix, by a scan of `labels` or all."""
    if not ever_set(db, prefix, ["run"]):
        return np.empty(0, np.int64)
    statement = writing.stamped_ids(labels, prefix)
    parts = ceil(expected / tuning.IDS_PER_SCAN) | 1  # odd, as ids often advance in even steps
    while True:
        try:
            found = [db.scan(statement, parts=parts, part=part)[0][0] for part in range(parts)]
            return np.unique(np.concatenate([np.array(ids, np.int64) for ids in found]))
        except TooLargeError:
            if (parts := 2 * parts + 1) > tuning.MOST_PARTS:
                raise


def count_stamped(db: Database, prefix: str, ids: Array) -> int:
    """How many of these nodes have values of the prefix."""
    statement = writing.count_stamped(prefix)
    counts = in_batches(lambda some: db.read(statement, ids=some)[0][0], ids, tuning.NODES_PER_READ)
    return int(sum(counts))


def ever_set(db: Database, prefix: str, columns: Sequence[str]) -> bool:
    """Whether any node may have one of the columns. A name that is new spares a search."""
    names = {property_name(prefix, column) for column in columns}
    return not names.isdisjoint(db.read(common.PROPERTY_KEYS)[0][0])


def union(first: Array, second: Array) -> Array:
    """`np.union1d` for ids or rows, several times as fast where both are nearly in order."""
    both = np.sort(np.concatenate([first, second]), kind="stable")
    return both[np.diff(both, prepend=-1) > 0]
