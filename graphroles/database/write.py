"""Writes named columns to the nodes that a graph was read from, and records what it wrote."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..compute.columns import Columns
from ..properties import Properties
from ..roles.lineage import Lineage
from .attachments import Arrays, attach
from .bookkeeping import Claim
from .differences import Held, changed_rows, vector_tolerance
from .drop import NAMED, remove_values
from .indexes import IndexPlan, create_indexes, drop_indexes
from .leases import end_lease
from .prefix import Prefix
from .preflight import check_indexes
from .record import StoredRun, new_run_id
from .recovery import guarded
from .roster import ROSTER, roster_of, union
from .rows import forget_moves, write_rows


@dataclass(frozen=True)
class Written:
    prefix: str
    run: str
    """The value of `<prefix>_run`. It stays for as long as runs write only what changed."""
    written: int
    vanished: int
    """Nodes that were deleted, or lost their label or key, after they were read."""
    cleared: int
    """Nodes that had an earlier run's values and are no longer selected."""
    indexes: list[str]
    unchanged: int
    """Nodes that held their values already, and were left alone."""
    tolerance: float
    """How far the vector of an unchanged node may be from this run's."""
    new: int
    """Nodes that the last run didn't have. 0 for a run that continues none."""
    gone: int
    """Nodes of the last run that were deleted since, or have left the selection."""
    new_nodes: list[Any]
    gone_nodes: list[Any]
    """The first few of each. A deleted node has taken its name with it."""


@dataclass(frozen=True)
class Provenance:
    """What is recorded of a run beside its columns."""

    settings: Mapping[str, Any]
    lineage: Lineage | None = None
    """What the numbers of any roles mean."""
    space: str = ""
    """Identifies the vector space, if there are vectors."""
    asked: Mapping[str, Any] = field(default_factory=dict)
    inputs: Mapping[str, Arrays | None] = field(default_factory=dict)
    """Attachments that a rerun needs, which are stored before any node is written."""
    findings: Mapping[str, Arrays | None] = field(default_factory=dict)
    """Attachments that describe the values, which are stored after the last node."""


def write_columns(prefix: Prefix, columns: Columns, provenance: Provenance) -> Written:
    """Store the columns as `<prefix>_*`, on those nodes that don't hold them already."""
    db, graph, names = prefix.db, prefix.graph, Properties.of(prefix.target.prefix)
    ids, total = graph.origin.ids[prefix.nodes], len(prefix.nodes)
    indexes, tolerance = prefix.index_plan(columns.width), vector_tolerance(columns)
    check_indexes(db, names, indexes._replace(missing={}))
    held = prefix.held if _can_keep_values(prefix, columns, provenance, indexes) else None
    rows = np.arange(total) if held is None else changed_rows(held, columns, tolerance)
    guarded(db, graph, lambda token: prefix.check_nodes_remain())

    record = replace(_begun(prefix, columns, provenance, indexes, held), tolerance=tolerance)
    claim = Claim.take(db, record, prefix.earlier)
    # Until now, a previous role told of the last run's move. From now on it tells of this one's.
    moved_before = np.empty(0, int) if held is None else held.rows_with("previous_role")
    forget_moves(claim, ids[moved_before], record.run)
    record = replace(record, attempts=[*record.attempts, record.run], store=graph.origin.store)
    roster = {ROSTER: roster_of(union(prefix.former, ids))}
    record = attach(claim, record, {**roster, **provenance.inputs})

    drop_indexes(db, indexes.obsolete)
    vanished = write_rows(claim, prefix, columns, record, rows)
    end_lease(graph.origin.lease)
    prefix.check_written(total - len(vanished), total)
    remaining = np.sort(np.delete(ids, vanished))
    leavers = union(prefix.former[~np.isin(prefix.former, ids)], ids[vanished])
    cleared, gone_nodes = remove_values(claim, leavers, record)
    finished = replace(
        record,
        finished=True,
        settled=record.run,
        attempts=[],
        columns={record.run: columns.names},
        lineage=provenance.lineage or Lineage(next_number=record.next_number),
        node_count=len(remaining),
        edge_count=graph.edge_count,
    )
    record = attach(claim, finished, {ROSTER: roster_of(remaining), **provenance.findings})
    if indexes.missing:
        create_indexes(db, names, columns.width, indexes.missing)
        claim.save(replace(record, indexes_owed=[]))

    written = len(union(rows, moved_before)) - len(vanished)
    earlier = prefix.earlier if prefix.start else None
    new = np.flatnonzero(~prefix.stored.ours) if earlier else np.empty(0, int)
    return Written(
        prefix=record.prefix,
        run=record.run,
        written=written,
        vanished=len(vanished),
        cleared=cleared,
        indexes=sorted([*indexes.kept, *indexes.missing.values()]),
        unchanged=len(remaining) - written,
        tolerance=tolerance,
        new=len(new),
        gone=max(earlier.node_count - (total - len(new)), 0) if earlier else 0,
        new_nodes=columns.ids[new[:NAMED]].tolist(),
        gone_nodes=gone_nodes,
    )


def _can_keep_values(
    prefix: Prefix, columns: Columns, provenance: Provenance, indexes: IndexPlan
) -> bool:
    """Whether a value of the last run can stand beside those of this one.

    A run that is unfinished may still be at work, and only taking every node's lock outlasts it.
    """
    earlier = prefix.earlier
    return bool(
        earlier
        and prefix.start
        and earlier.finished
        and not prefix.target.rewrites
        and earlier.columns.get(earlier.run) == columns.names
        and earlier.space == provenance.space
        and (earlier.indexed or not indexes.any)
    )


def _begun(
    prefix: Prefix, columns: Columns, provenance: Provenance, indexes: IndexPlan, held: Held | None
) -> StoredRun:
    """The record while the write lasts. The numbers that it hands out are taken from now on."""
    origin, latest, lineage = prefix.graph.origin, new_run_id(), provenance.lineage
    earlier = prefix.earlier or StoredRun(prefix.target.prefix, latest)
    base = earlier if prefix.start else StoredRun(earlier.prefix, latest)
    run = latest if held is None else earlier.run
    taken = max(base.next_number, lineage.next_number if lineage else 0)
    return replace(
        base,
        run=run,
        latest=latest,
        owner=latest,
        finished=False,
        columns=earlier.columns | {run: columns.names},
        selection=origin.selection,
        settings=dict(provenance.settings),
        asked=dict(provenance.asked),
        space=provenance.space,
        lineage=replace(base.lineage, next_number=taken),
        labels=prefix.labels,
        keys=origin.keys,
        given_keys=list(origin.given_keys),
        indexes=indexes.ours,
        indexes_owed=list(indexes.missing),
        indexed=indexes.any or (held is not None and earlier.indexed),
        store=earlier.store,
        attachments=earlier.attachments,
    )
