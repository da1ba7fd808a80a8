"""Removes what runs wrote, and nothing else."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..compute.arrays import Array
from ..errors import OptionError, suggest
from ..properties import Properties
from . import tuning
from .batches import in_batches
from .bookkeeping import Claim, StoredRun, load_record, new_run_id, stored_prefixes
from .connection import Database
from .cypher import writing
from .indexes import drop_indexes, vector_indexes

if TYPE_CHECKING:
    from neo4j import Driver


@dataclass(frozen=True)
class Dropped:
    prefix: str
    nodes: int
    indexes: list[str]


def drop_prefix(driver: Driver | Database, prefix: str) -> Dropped:
    """Remove a prefix's properties from the nodes that we wrote, its indexes and its record."""
    db, names, run = Database.of(driver), Properties.of(prefix), new_run_id()
    db.identify()
    known = stored_prefixes(db)
    if prefix not in known and not db.read(writing.stale_ids(names), run=run, limit=1)[0][0]:
        raise OptionError(f"The database holds no prefix {prefix!r}. {suggest(prefix, known)}")
    earlier = load_record(db, prefix, damaged_is_absent=True)
    ours = earlier.indexes if earlier else []
    indexes = [index.name for index in vector_indexes(db, names) if index.name in ours]
    claim = Claim.take(db, StoredRun(prefix, run, indexes=indexes), earlier)
    drop_indexes(db, indexes)
    nodes = remove_other_runs(claim)
    db.write(writing.DELETE_RECORD, prefix=prefix, run=run)
    return Dropped(prefix, nodes, indexes)


def remove_other_runs(claim: Claim) -> int:
    """Clear every node that another run of the prefix wrote, and count them."""
    names, removed = Properties.of(claim.prefix), 0
    find, clear = writing.stale_ids(names), writing.remove_stale(names)

    def remove(ids: Array) -> int:
        return int(claim.write(lambda tx: tx.run(clear, ids=ids, run=claim.run).value()[0]))

    while True:
        ids = np.sort(claim.db.read(find, run=claim.run, limit=tuning.IDS_PER_SCAN)[0][0])
        removed += sum(in_batches(remove, ids, tuning.NODES_PER_REMOVAL, "Removing old values"))
        if len(ids) < tuning.IDS_PER_SCAN:
            return removed
