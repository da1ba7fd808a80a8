"""Removes what runs wrote, and nothing else."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from ..compute.arrays import Array
from ..errors import OptionError, suggest
from ..properties import PREDICTION, ROLES, VECTORS, Properties
from ..roles.lineage import Lineage
from .batches import patiently
from .bookkeeping import Claim, load_record, stored_prefixes
from .connection import Database
from .cypher import writing
from .indexes import IndexPlan, drop_indexes, vector_indexes
from .preflight import check_indexes, check_properties
from .record import StoredRun, new_run_id
from .roster import search_stamped, stored_roster

if TYPE_CHECKING:
    from neo4j import Driver

NAMED = 10
"""How many of the nodes that are new, or gone, a summary names."""


@dataclass(frozen=True)
class Dropped:
    prefix: str
    nodes: int
    indexes: list[str]


def drop(driver: Driver | Database, prefix: str) -> Dropped:
    """Remove the properties that runs wrote under a prefix, their indexes and their record."""
    db, names, owner = Database.of(driver), Properties.of(prefix), new_run_id()
    db.identify()
    known, earlier = stored_prefixes(db), load_record(db, prefix, damaged_is_absent=True)
    record = earlier or StoredRun(prefix, owner, latest=owner)
    roster = stored_roster(db, record)
    ids = search_stamped(db, prefix, expected=record.node_count) if roster is None else roster
    if prefix not in known and not len(ids):
        raise OptionError(f"The database holds no prefix {prefix!r}. {suggest(prefix, known)}")
    existing = vector_indexes(db, names) if record.indexes else []
    indexes = [index.name for index in existing if index.name in record.indexes]
    check_indexes(db, names, IndexPlan(indexes, {}, [], []))
    check_properties(db, prefix, [], ids[:1])
    # What a later `drop` needs to finish this one stays, and nothing that a run would continue.
    forgotten: dict[str, Any] = {
        "settings": {},
        "lineage": Lineage(),
        "settled": "",
        "attempts": [],
    }
    record = replace(record, owner=owner, finished=False, indexes_owed=[], **forgotten)
    claim = Claim.take(db, record, earlier)
    drop_indexes(db, indexes)
    nodes, _ = remove_values(claim, ids, record)
    if roster is not None and not record.selection.query:  # copies within the selection
        nodes += remove_values(claim, search_stamped(db, prefix, record.labels), record)[0]
    claim.save(replace(record, attachments={}))
    db.write(writing.DELETE_RECORD, prefix=prefix, owner=owner)
    return Dropped(prefix, nodes, indexes)


def known_columns(columns: dict[str, list[str]]) -> list[str]:
    """All that a run of the prefix may have written."""
    return sorted({*VECTORS, *ROLES, *PREDICTION}.union(*columns.values()))


def remove_values(claim: Claim, ids: Array, record: StoredRun) -> tuple[int, list[Any]]:
    """Clear what runs of the prefix wrote on these nodes. Returns their number, and some names."""
    statement = writing.remove_values(claim.prefix, known_columns(record.columns), record.keys)
    given = {"columns": record.columns, "named": NAMED}

    def remove(some: Array) -> Any:
        return claim.write(lambda tx: tx.run(statement, given, ids=some).single(strict=True))

    done = [found for _, found in patiently(remove, ids, label="Removing old values")]
    return sum(count for count, _ in done), [x for _, names in done for x in names][:NAMED]
