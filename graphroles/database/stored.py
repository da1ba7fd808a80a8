"""Reads what earlier runs left in the database."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..compute.arrays import Array
from ..errors import DatabaseError, OptionError, OutageError, suggest
from ..graph.graph import Graph
from ..methods.method import DEFAULT_METHOD
from ..properties import DEFAULT_PREDICTION_PREFIX
from . import tuning
from .batches import in_batches
from .bookkeeping import load_record, stored_prefixes
from .connection import Database
from .cypher import writing
from .differences import Held
from .record import StoredRun
from .recovery import guarded, require_guard
from .roster import ever_set

if TYPE_CHECKING:
    from neo4j import Driver

DEFAULT_PREFIXES = {"embed": DEFAULT_METHOD, "predict": DEFAULT_PREDICTION_PREFIX}


def stored_run(
    driver: Driver | Database, prefix: str | None = None, command: str = "embed"
) -> StoredRun:
    """The record of a prefix that `command` wrote, with its roles as `profiles`.

    `prefix` defaults to the command's own default, or else to its only one.
    One whose last write is unfinished is refused.
    """
    db = Database.of(driver)
    if (prefix := prefix or default_prefix(db, command)) is None:
        found = "roles" if command == "embed" else "predictions"
        raise DatabaseError(f"The database holds no {found} yet. Run: graphroles {command}")
    if not (record := _existing(db, prefix)).finished:
        raise OutageError(
            f"The last write of {prefix!r} is unfinished, so its nodes may hold a mix of runs. "
            f"Wait for it if it still runs, or else mend it with rerun or {record.command}."
        )
    if record.command != command:
        raise OptionError(f"The prefix {prefix!r} is from {record.command}, not from {command}.")
    return record


def record_to_repeat(db: Database, prefix: str | None) -> StoredRun:
    """The record of a prefix, finished or not. `prefix` defaults as for roles, then predictions."""
    prefix = prefix or default_prefix(db, "embed") or default_prefix(db, "predict")
    if prefix is None:
        raise DatabaseError("The database holds no run to repeat. Run: graphroles embed")
    if not (record := _existing(db, prefix)).settings:
        raise DatabaseError(f"The prefix {prefix!r} is half dropped. Drop it again.")
    return record


def _existing(db: Database, prefix: str) -> StoredRun:
    if (record := load_record(db, prefix)) is None:
        remedy = suggest(prefix, stored_prefixes(db))
        raise OptionError(f"The database holds no prefix {prefix!r}. {remedy}")
    return record


def default_prefix(db: Database, command: str) -> str | None:
    """The prefix of `command` that is meant where none is named, or None if it has none."""
    if DEFAULT_PREFIXES[command] in (known := stored_prefixes(db)):
        return DEFAULT_PREFIXES[command]
    records = {prefix: load_record(db, prefix, damaged_is_absent=True) for prefix in known}
    own = [
        prefix for prefix, each in records.items() if (each.command if each else "embed") == command
    ]
    if len(own) > 1:
        raise OptionError(f"The database holds {', '.join(own)}. Choose one with --prefix.")
    return own[0] if own else None


@dataclass(frozen=True, eq=False)
class StoredValues:
    """What the nodes that are to be written hold now."""

    ours: Array
    roles: Array
    """Of the settled run, or -1."""
    foreign: tuple[int, str] | None
    """One row with a value that we didn't write, and its column."""
    held: Held | None
    """All their values, if those were asked for."""


def stored_values(
    db: Database,
    graph: Graph,
    nodes: Array,
    record: StoredRun,
    columns: Sequence[str],
    compare: bool = False,
) -> StoredValues:
    """One pass over the nodes. `compare` needs a finished run that wrote just these columns."""
    origin, foreign = graph.origin, []
    ours, roles = np.zeros(len(nodes), bool), np.full(len(nodes), -1)
    width = record.settings["dimensions"] if compare and "embedding" in columns else 0
    held = Held.empty(len(nodes), columns, width) if compare else None
    runs = {"settled": record.settled, "attempts": record.attempts, "columns": record.columns}

    def note(rows: Array, found: Sequence[Any]) -> None:
        ours[rows] = True
        roles[rows] = [role if type(role) is int else -1 for role in found] or -1

    def read(rows: Array) -> None:
        if held:
            statement = writing.held_values(record.prefix, origin.same_node, columns)
            given = origin.parameters(nodes[rows])
            own, *lists = db.read(statement, **given, settled=record.settled, nothing=np.nan)[0]
            held.fill(rows[own], values := dict(zip(columns, lists, strict=True)))
            note(rows[own], values.get("role", ()))
            rows = np.delete(rows, own)  # only the others can have a value that isn't ours
        if len(rows):
            statement = writing.stored_values(record.prefix, origin.same_node, columns)
            own, found, other = db.read(statement, **origin.parameters(nodes[rows]), **runs)[0]
            note(rows[own], found)
            if other:
                foreign.append((int(rows[other[0]]), other[1]))

    def read_all(token: str | None) -> None:
        size = min(tuning.NODES_PER_READ, tuning.FLOATS_PER_WRITE // max(width, 1))
        list(in_batches(read, np.arange(len(nodes)), size, "Reading the earlier values"))
        require_guard(origin.lease)

    if ever_set(db, record.prefix, ["run", *columns]):
        guarded(db, graph, read_all)
    roles[~np.isin(roles, [role.number for role in record.profiles])] = -1
    return StoredValues(ours, roles, min(foreign, default=None), held)
