"""Removes what runs wrote, and nothing else."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..compute.arrays import Array
from ..errors import OptionError, suggest
from ..properties import PREDICTION, ROLES, VECTORS, Properties
from . import tuning
from .batches import in_batches
from .bookkeeping import Claim, load_record, stored_prefixes
from .connection import Database
from .cypher import writing
from .indexes import drop_indexes, vector_indexes
from .record import StoredRun, new_run_id
from .stored import count_other_runs

if TYPE_CHECKING:
    from neo4j import Driver


@dataclass(frozen=True)
class Dropped:
    prefix: str
    nodes: int
    indexes: list[str]


def drop(driver: Driver | Database, prefix: str) -> Dropped:
    """Remove the properties that runs wrote under a prefix, their indexes and their record."""
    db, names, run = Database.of(driver), Properties.of(prefix), new_run_id()
    db.identify()
    known = stored_prefixes(db)
    if prefix not in known and not count_other_runs(db, prefix):
        raise OptionError(f"The database holds no prefix {prefix!r}. {suggest(prefix, known)}")
    earlier = load_record(db, prefix, damaged_is_absent=True)
    ours, columns = (earlier.indexes, earlier.columns) if earlier else ([], {})
    indexes = [index.name for index in vector_indexes(db, names) if index.name in ours]
    claim = Claim.take(db, StoredRun(prefix, run, columns=columns, indexes=indexes), earlier)
    drop_indexes(db, indexes)
    nodes = remove_other_runs(claim, columns)
    db.write(writing.DELETE_RECORD, prefix=prefix, run=run)
    return Dropped(prefix, nodes, indexes)


def known_columns(columns: dict[str, list[str]]) -> list[str]:
    """All that a run of the prefix may have written."""
    return sorted({*VECTORS, *ROLES, *PREDICTION}.union(*columns.values()))


def remove_other_runs(claim: Claim, columns: dict[str, list[str]]) -> int:
    """Clear what other runs of the prefix wrote, by their `columns`, and count the nodes."""
    find = writing.stale_ids(claim.prefix)
    clear, removed = writing.remove_stale(claim.prefix, known_columns(columns)), 0

    def remove(ids: Array) -> int:
        parameters = {"ids": ids, "run": claim.run, "columns": columns}
        return int(claim.write(lambda tx: tx.run(clear, parameters).value()[0]))

    while True:
        ids = np.sort(claim.db.read(find, run=claim.run, limit=tuning.IDS_PER_SCAN)[0][0])
        removed += sum(in_batches(remove, ids, tuning.NODES_PER_REMOVAL, "Removing old values"))
        if len(ids) < tuning.IDS_PER_SCAN:
            return removed
