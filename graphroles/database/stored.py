"""Reads what earlier runs left in the database."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..compute.arrays import Array
from ..errors import DatabaseError, OptionError, suggest
from ..graph.graph import Graph
from ..methods.method import DEFAULT_METHOD
from ..properties import DEFAULT_PREDICTION_PREFIX, property_name
from . import tuning
from .batches import in_batches, in_parts
from .bookkeeping import load_record, stored_prefixes
from .connection import Database
from .cypher import common, writing
from .record import StoredRun
from .recovery import guarded, require_guard

if TYPE_CHECKING:
    from neo4j import Driver

DEFAULT_PREFIXES = {"embed": DEFAULT_METHOD, "predict": DEFAULT_PREDICTION_PREFIX}


def stored_run(
    driver: Driver | Database, prefix: str | None = None, command: str = "embed"
) -> StoredRun:
    """The record of a prefix that `command` wrote, with its roles as `profiles`.

    `prefix` defaults to the command's own default, or else to its only one.
    A mix of runs is refused.
    """
    db = Database.of(driver)
    if (prefix := prefix or default_prefix(db, command)) is None:
        found = "roles" if command == "embed" else "predictions"
        raise DatabaseError(f"The database holds no {found} yet. Run: graphroles {command}")
    if (record := load_record(db, prefix)) is None:
        remedy = suggest(prefix, stored_prefixes(db))
        raise OptionError(f"The database holds no prefix {prefix!r}. {remedy}")
    if not record.finished:
        raise DatabaseError(
            f"The last write of {prefix!r} is unfinished, so its nodes may hold a mix of runs. "
            f"Wait for it if it still runs, or else run {record.command} again."
        )
    if record.command != command:
        raise OptionError(f"The prefix {prefix!r} is from {record.command}, not from {command}.")
    if count := count_other_runs(db, prefix, record.labels, record.run):
        raise DatabaseError(
            f"The prefix {prefix!r} holds a mix of runs: {count:,} nodes have the values of "
            f"another run than the last. Run {command} again."
        )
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


def ever_set(db: Database, prefix: str, columns: Sequence[str]) -> bool:
    """Whether any node may have one of the columns. A name that is new spares a search."""
    names = {property_name(prefix, column) for column in columns}
    return not names.isdisjoint(db.read(common.PROPERTY_KEYS)[0][0])


def count_other_runs(db: Database, prefix: str, labels: Sequence[str] = (), run: str = "") -> int:
    """How many nodes have values of the prefix from another run than `run`."""
    if not ever_set(db, prefix, ["run"]):
        return 0
    return sum(
        count for (count,) in in_parts(db, writing.count_other_runs(labels, prefix), run=run)
    )


@dataclass(frozen=True, eq=False)
class StoredValues:
    """What the nodes that are to be written hold now."""

    ours: Array
    roles: Array
    """Of the settled run, or -1."""
    foreign: tuple[int, str] | None
    """One row with a value that we didn't write, and its column."""


def stored_values(
    db: Database, graph: Graph, nodes: Array, record: StoredRun, columns: Sequence[str]
) -> StoredValues:
    origin, foreign = graph.origin, []
    ours, roles = np.zeros(len(nodes), bool), np.full(len(nodes), -1)
    statement = writing.stored_values(record.prefix, origin.same_node, columns)
    runs = {"settled": record.settled, "attempts": record.attempts, "columns": record.columns}

    def read_all(token: str | None) -> None:
        def read(rows: Array) -> None:
            parameters = origin.parameters(nodes[rows]) | runs
            own, found, other = db.read(statement, **parameters)[0]
            ours[rows[own]] = True
            roles[rows[own]] = [role if type(role) is int else -1 for role in found]
            if other:
                foreign.append((int(rows[other[0]]), other[1]))

        rows = np.arange(len(nodes))
        list(in_batches(read, rows, tuning.NODES_PER_READ, "Reading the earlier values"))
        require_guard(origin.lease)

    if ever_set(db, record.prefix, ["run", *columns]):
        guarded(db, graph, read_all)
    roles[~np.isin(roles, [role.number for role in record.profiles])] = -1
    return StoredValues(ours, roles, min(foreign, default=None))
