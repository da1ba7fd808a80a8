"""Writes named columns to the nodes that a graph was read from, and records what it wrote."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..compute.arrays import Array
from ..compute.columns import Coded, Columns
from ..errors import DatabaseError
from ..properties import Properties, property_name
from ..roles.lineage import Lineage
from . import tuning
from .batches import shrinking
from .bookkeeping import Claim
from .cypher import writing
from .drop import known_columns, remove_other_runs
from .indexes import IndexPlan, create_indexes, drop_indexes
from .leases import end_lease
from .origin import Origin
from .prefix import Prefix
from .record import StoredRun, new_run_id
from .recovery import guarded, vouch
from .stored import ever_set

if TYPE_CHECKING:
    from neo4j import Transaction


@dataclass(frozen=True)
class Written:
    prefix: str
    run: str
    written: int
    vanished: int
    """Nodes that were deleted, or lost their label or key, after they were read."""
    cleared: int
    """Nodes that had an earlier run's values and are no longer selected."""
    indexes: list[str]


def write_columns(
    prefix: Prefix, columns: Columns, settings: Mapping[str, Any], lineage: Lineage | None
) -> Written:
    """Store the columns as `<prefix>_*`. `lineage` says what the numbers of any roles mean."""
    db, graph, name, earlier = prefix.db, prefix.graph, prefix.target.prefix, prefix.earlier
    names, total = Properties.of(name), len(prefix.nodes)
    to_index = (prefix.labels or graph.label_names) if prefix.target.index else []
    indexes = IndexPlan.of(db, names, columns.width, to_index, earlier.indexes if earlier else [])
    guarded(db, graph, lambda token: prefix.check_nodes_remain())

    rewrite = ever_set(db, name, ["run"])
    record = _begun(prefix, columns, settings, lineage, indexes.ours)
    claim = Claim.take(db, record, earlier)
    drop_indexes(db, indexes.obsolete)
    written = _write_nodes(claim, prefix, columns, record)
    end_lease(graph.origin.lease)
    prefix.check_written(written, total)
    cleared = remove_other_runs(claim, record.columns) if rewrite else 0
    finished = replace(
        record,
        finished=True,
        settled=record.run,
        attempts=[],
        columns={record.run: columns.names},
        lineage=lineage or Lineage(next_number=record.next_number),
        node_count=written,
        edge_count=graph.edge_count,
    )
    claim.save(finished)
    create_indexes(db, names, columns.width, indexes.missing)
    all_indexes = sorted([*indexes.kept, *indexes.missing.values()])
    return Written(name, record.run, written, total - written, cleared, all_indexes)


def _begun(
    prefix: Prefix,
    columns: Columns,
    settings: Mapping[str, Any],
    lineage: Lineage | None,
    indexes: list[str],
) -> StoredRun:
    """The record while the write lasts. The numbers that it hands out are taken from now on."""
    origin, earlier, run = prefix.graph.origin, prefix.earlier, new_run_id()
    base = earlier if earlier and prefix.start else StoredRun(prefix.target.prefix, run)
    taken = max(base.next_number, lineage.next_number if lineage else 0)
    return replace(
        base,
        run=run,
        finished=False,
        attempts=[*base.attempts, run],
        columns=(earlier.columns if earlier else {}) | {run: columns.names},
        selection=origin.selection,
        settings=dict(settings),
        lineage=replace(base.lineage, next_number=taken),
        labels=prefix.labels,
        keys=origin.keys,
        given_keys=list(origin.given_keys),
        indexes=indexes,
    )


@dataclass(frozen=True, eq=False, repr=False)
class _Rows:
    """All that a thread, or a worker on another machine, needs to write some of the rows."""

    claim: Claim
    origin: Origin
    statement: str
    nodes: Array
    vectors: Any
    columns: dict[str, Any]
    constants: dict[str, Any]

    def write(self, rows: Array, token: str | None) -> int:
        parameters = self.constants | self.origin.parameters(self.nodes[rows])
        parameters |= {name: column[rows] for name, column in self.columns.items()}
        if self.vectors is not None:
            # The driver packs one array of doubles ten times as fast as lists.
            parameters["vectors"] = np.asarray(self.vectors[rows], np.float64)

        def work(tx: Transaction) -> int:
            written, refused = tx.run(self.statement, parameters).single(strict=True)
            vouch(token, tx)
            if refused:
                raise DatabaseError(
                    f"Something else set {property_name(self.claim.prefix, refused[0])} during the "
                    "run, so the write stopped. Use another --prefix, or --overwrite to replace it."
                )
            return int(written)

        return self.claim.write(work)


def _write_block(block: slice, rows: _Rows, first: int, token: str | None) -> tuple[int, int]:
    chosen = np.arange(first + block.start, first + block.stop)
    return len(chosen), sum(shrinking(lambda part: rows.write(part, token), chosen))


def _rows(claim: Claim, prefix: Prefix, columns: Columns, record: StoredRun) -> _Rows:
    overwrite, origin = prefix.target.overwrite, prefix.graph.origin
    constants = {"run": claim.run, "overwrite": overwrite, "columns": record.columns}
    constants["embedding"] = property_name(claim.prefix, "embedding")
    lists, coded = {}, {}
    for place, (name, column) in enumerate(columns.values.items()):
        coded[name] = isinstance(column, Coded)
        lists[f"c{place}"] = column.codes if coded[name] else column
        constants[f"v{place}"] = list(column.values) if coded[name] else []
    # Only --overwrite gets past values whose run the record doesn't know.
    former = known_columns(record.columns) if overwrite else set().union(*record.columns.values())
    obsolete = sorted(set(former) - set(columns.names))
    vectors = columns.vectors is not None
    statement = writing.write_nodes(claim.prefix, origin.same_node, coded, vectors, obsolete)
    return _Rows(claim, origin, statement, prefix.nodes, columns.vectors, lists, constants)


def _write_nodes(claim: Claim, prefix: Prefix, columns: Columns, record: StoredRun) -> int:
    rows = _rows(claim, prefix, columns, record)
    run = columns.run if claim.db.login else columns.run.local  # a caller's driver can't travel
    run = replace(run, threads=min(run.threads, tuning.WRITERS))
    size = min(tuning.NODES_PER_WRITE, tuning.FLOATS_PER_WRITE // max(columns.width, 1))
    done = written = 0

    def write_the_rest(token: str | None) -> None:
        nonlocal done, written
        shared, left = (rows, done, token), len(prefix.nodes) - done
        for tried, count in run.map(_write_block, left, *shared, size=size, label="Writing"):
            done, written = done + tried, written + count

    guarded(claim.db, prefix.graph, write_the_rest)
    return written
