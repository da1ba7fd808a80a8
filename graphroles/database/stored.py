"""Reads what earlier runs left in the database."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ..compute.arrays import Array
from ..errors import DatabaseError, OptionError, suggest
from ..methods.method import DEFAULT_METHOD
from ..properties import Properties
from ..roles.records import Previous
from . import tuning
from .batches import in_batches, in_parts
from .bookkeeping import Baseline, StoredRun, load_record, stored_prefixes
from .connection import Database
from .cypher import writing
from .origin import Origin, origin_of
from .recovery import guarded
from .selection import Selection

if TYPE_CHECKING:
    from neo4j import Driver

    from ..graph.graph import Graph


def stored_run(driver: Driver | Database, prefix: str | None = None) -> StoredRun:
    """The record of a prefix, by default the only one or `embed`'s. Raises for a mix of runs."""
    db = Database.of(driver)
    known = stored_prefixes(db)
    if not known:
        raise DatabaseError("The database holds no roles yet. Run: graphroles embed")
    if prefix is None and DEFAULT_METHOD in known:
        prefix = DEFAULT_METHOD
    if prefix is None and len(known) > 1:
        raise OptionError(f"The database holds {', '.join(known)}. Choose one with --prefix.")
    prefix = prefix or known[0]
    if (record := load_record(db, prefix)) is None:
        raise OptionError(f"The database holds no prefix {prefix!r}. {suggest(prefix, known)}")
    if not record.finished:
        raise DatabaseError(
            f"The last write of {prefix!r} is unfinished, so its nodes may hold a mix of runs. "
            "Wait for it if it still runs, or else run embed again."
        )
    others = writing.count_other_runs(record.labels, Properties.of(prefix))
    if count := sum(count for (count,) in in_parts(db, others, run=record.run)):
        raise DatabaseError(
            f"The prefix {prefix!r} holds a mix of runs: {count:,} nodes have the values of "
            "another run than the last. Run embed again."
        )
    return record


def read_previous(
    driver: Driver | Database,
    graph: Graph,
    prefix: str,
    *,
    method: str | None = None,
    write_label: str | None = None,
) -> Previous | None:
    """The roles of the last finished run under `prefix`, if it had the graph's selection.

    Where `method` is given, that run must have had it and `write_label` too.
    """
    origin, db = origin_of(graph, driver)
    if (record := load_record(db, prefix, damaged_is_absent=True)) is None:
        return None
    if method is None:
        method, write_label = record.settings.get("method"), record.settings.get("write_label")
    baseline = baseline_of(record, origin.selection, method, write_label)
    return previous_roles(db, graph, record, baseline) if baseline else None


def baseline_of(
    record: StoredRun, selection: Selection, method: str | None, write_label: str | None
) -> Baseline | None:
    """The roles that a new run with these choices starts from."""
    if differences(record, selection, method, write_label):
        return None
    if not record.finished:
        return record.baseline
    return Baseline(record.run, record.profiles, []) if record.profiles else None


def differences(
    record: StoredRun, selection: Selection, method: str | None, write_label: str | None
) -> list[str]:
    """What would give the role numbers of `record` another meaning."""
    if not record.settings:
        return []
    then = record.selection.to_json() | record.settings | {"directed": record.selection.directed}
    now = selection.to_json() | {"method": method, "write_label": write_label}
    return [
        f"{name.replace('_', ' ')} {_shown(then[name])}, not {_shown(value)}"
        for name, value in now.items()
        if then[name] != value
    ]


def previous_roles(db: Database, graph: Graph, record: StoredRun, baseline: Baseline) -> Previous:
    origin: Origin = graph.origin
    statement = writing.stored_roles(Properties.of(record.prefix), origin.same_node)
    roles = np.full(graph.node_count, -1)

    def read(nodes: Array) -> None:
        runs = {"run": baseline.run, "attempts": baseline.attempts}
        rows, found = db.read(statement, **origin.parameters(nodes), **runs)[0]
        roles[nodes[rows]] = [role if type(role) is int else -1 for role in found]

    def read_all() -> None:
        nodes = np.arange(graph.node_count)
        list(in_batches(read, nodes, tuning.NODES_PER_READ, "Reading the earlier roles"))
        origin.vouch()

    guarded(db, graph, read_all)
    roles[~np.isin(roles, [role.number for role in baseline.profiles])] = -1
    return Previous(roles, baseline.profiles, record.next_number, baseline.run)


def _shown(value: Any) -> str:
    if value in (None, ()):
        return "the default"
    return ", ".join(value) if isinstance(value, tuple) else f"{value!s:.60}"
