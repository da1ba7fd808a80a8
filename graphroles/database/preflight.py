"""Tries out what a write needs of the server, in transactions that are rolled back."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from ..compute.arrays import Array
from ..errors import DatabaseError
from ..properties import RUN_LABEL, Properties, property_name
from . import tuning
from .connection import Database
from .cypher import asking, common, writing
from .failures import GRANTS, DeniedError, LockedError
from .indexes import IndexPlan

if TYPE_CHECKING:
    from neo4j import Transaction

OLDEST_FOR_VECTORS, OLDEST_FOR_INDEXES = (5, 18), (5, 23)


def server_version(db: Database) -> tuple[int, ...] | None:
    """Such as (5, 26) or (2026, 8). None if the server doesn't say."""
    with suppress(DeniedError):
        for (version,) in db.read(common.VERSION):
            if numbers := re.match(r"(\d+)\.(\d+)", version):
                return tuple(map(int, numbers.groups()))
    return None


def check_version(db: Database, vectors: bool, index: bool) -> None:
    oldest = OLDEST_FOR_INDEXES if index else OLDEST_FOR_VECTORS
    if vectors and (version := server_version(db)) and version < oldest:
        needs = "--index" if index else "Storing vectors"
        remedy = "leave --index out" if index else "use --no-write with --output"
        raise DatabaseError(
            f"{needs} needs Neo4j {oldest[0]}.{oldest[1]} or later, and this server is "
            f"{version[0]}.{version[1]}. Upgrade it, or {remedy}."
        )


def check_bookkeeping(db: Database) -> None:
    remedy = "Use --no-write, with --output to keep the result in a file."
    _try(db, f"write to the database {db.title}", remedy, writing.WRITE_PROBE)


def check_properties(db: Database, prefix: str, columns: Sequence[str], ids: Array) -> None:
    """`ids` are a node of each set of labels, since privileges go by label."""
    if not len(ids):
        return
    statement, embedding = writing.probe_nodes(prefix, columns), property_name(prefix, "embedding")
    _try(db, f"set {prefix}_* on the nodes", GRANTS, statement, ids=ids, embedding=embedding)


def check_indexes(db: Database, names: Properties, plan: IndexPlan) -> None:
    """The index that is tried is on our own label, so that it locks none of the user's."""
    remedy, name = f"Leave --index out. {GRANTS}", f"{RUN_LABEL}_probe"
    if plan.missing:
        _try(db, "create an index", remedy, asking.create_index(name, RUN_LABEL, names, 1))
    if plan.obsolete:
        _try(db, f"drop the index {plan.obsolete[0]!r}", GRANTS, asking.drop_index(name))


def _try(db: Database, action: str, remedy: str, statement: str, **parameters: Any) -> None:
    def probe(tx: Transaction) -> None:
        tx.run(statement, parameters).consume()
        tx.rollback()

    try:
        with suppress(LockedError):  # that tells nothing, and the write will wait its turn
            db.transact(probe, write=True, seconds=tuning.BATCH_SECONDS)
    except DeniedError as error:
        raise DeniedError(f"Can't {action}. {error} {remedy}") from None
