"""Writes a result back to the nodes that its graph was read from."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..compute.arrays import Array
from ..errors import DatabaseError, InputError
from ..properties import Properties
from . import tuning
from .batches import shrinking
from .bookkeeping import Baseline, Claim, StoredRun, load_record, new_run_id
from .connection import Database, DeniedError
from .cypher import common, writing
from .drop import remove_other_runs
from .indexes import IndexPlan, create_indexes, drop_indexes
from .origin import Origin, origin_of
from .recovery import guarded
from .stored import baseline_of, differences, previous_roles

if TYPE_CHECKING:
    from neo4j import Driver, Transaction

    from ..graph.graph import Graph
    from ..result import Result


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


def written_properties(prefix: str, roles: bool) -> list[str]:
    names = Properties.of(prefix)
    return list(names) if roles else [names.embedding, names.run]


def check_write(
    driver: Driver | Database,
    graph: Graph,
    prefix: str,
    *,
    write_label: str | None = None,
    method: str,
    overwrite: bool = False,
    index: bool = False,
) -> StoredRun | None:
    """Raise now for whatever would stop the write later. Returns the prefix's earlier run."""
    origin, db = origin_of(graph, driver)
    names = Properties.of(prefix)
    _check_writable(db)
    earlier = load_record(db, prefix, damaged_is_absent=overwrite)
    _check_inputs(origin, names)
    if index and not _labels(graph, write_label):
        raise InputError("A vector index needs a label, and these nodes have none. Add one.")
    if overwrite:
        return earlier
    if earlier and (changes := differences(earlier, origin.selection, method, write_label)):
        raise DatabaseError(
            f"The prefix {prefix!r} holds roles from another selection or method "
            f"({'; '.join(changes)}). Use another --prefix, or --overwrite to replace them. "
            f"To continue them: {earlier.flags}"
        )
    _check_foreign(db, graph, names, write_label)
    return earlier


def write_neo4j(
    driver: Driver | Database,
    result: Result,
    *,
    prefix: str | None = None,
    overwrite: bool = False,
    index: bool = False,
) -> Written:
    """Store a result as `<prefix>_*` properties of its nodes. `prefix` defaults to the method.

    If the prefix holds an earlier run, the roles of `result` are first matched with that run's, so
    that their numbers stay. `overwrite` allows replacing properties that aren't ours, and the roles
    of another selection or method. `index` creates a vector index for each label written.
    """
    graph, label = result.graph, result.write_label
    origin, db = origin_of(graph, driver)
    prefix = result.method if prefix is None else prefix
    names, width = Properties.of(prefix), result.dimensions
    choices: dict[str, Any] = {"method": result.method, "write_label": label}
    earlier = check_write(db, graph, prefix, overwrite=overwrite, index=index, **choices)
    to_index = _labels(graph, label) if index else []
    indexes = IndexPlan.of(db, names, width, to_index, earlier.indexes if earlier else [])
    baseline = baseline_of(earlier, origin.selection, **choices) if earlier else None
    if earlier and baseline and result.assignment and result.assignment.follows != baseline.run:
        result.follow(previous_roles(db, graph, earlier, baseline))

    guarded(db, graph, origin.vouch)  # fail before the first change, if it must be
    rewrite = names.run in db.read(common.PROPERTY_KEYS)[0][0]
    record = _record(result, prefix, indexes.ours, earlier, baseline)
    claim = Claim.take(db, record, earlier)
    drop_indexes(db, indexes.obsolete)
    written = _write_nodes(claim, result, overwrite, follows=baseline is not None)
    cleared = remove_other_runs(claim) if rewrite else 0
    claim.save(replace(record, finished=True, node_count=written, baseline=None))
    create_indexes(db, names, width, indexes.missing)
    all_indexes = sorted([*indexes.kept, *indexes.missing.values()])
    return Written(prefix, record.run, written, len(result.nodes) - written, cleared, all_indexes)


def _record(
    result: Result,
    prefix: str,
    indexes: list[str],
    earlier: StoredRun | None,
    baseline: Baseline | None,
) -> StoredRun:
    origin, run = result.graph.origin, new_run_id()
    next_number = result.assignment.next_number if result.assignment else 0
    return StoredRun(
        prefix,
        run,
        selection=origin.selection,
        settings=result.settings,
        profiles=result.profiles,
        next_number=max(next_number, earlier.next_number if earlier and baseline else 0),
        labels=_scope(result.graph, result.write_label),
        keys=origin.keys,
        given_keys=list(origin.given_keys),
        indexes=indexes,
        baseline=baseline and replace(baseline, attempts=[*baseline.attempts, run]),
    )


@dataclass(frozen=True, eq=False, repr=False)
class _Rows:
    """All that a thread, or a worker on another machine, needs to write some of a result's rows."""

    claim: Claim
    origin: Origin
    statement: str
    nodes: Array
    vectors: Any
    columns: dict[str, Array]
    constants: dict[str, Any]

    def write(self, rows: Array) -> int:
        parameters = self.constants | self.origin.parameters(self.nodes[rows])
        parameters |= {name: column[rows] for name, column in self.columns.items()}
        # The driver packs one array of doubles ten times as fast as lists.
        parameters["vectors"] = np.asarray(self.vectors[rows], np.float64)

        def work(tx: Transaction) -> int:
            written, refused = tx.run(self.statement, parameters).single(strict=True)
            self.origin.vouch(tx)
            if refused:
                raise DatabaseError(
                    f"Something else set a {self.claim.prefix}_* property during the run, so the "
                    "write stopped. Use another --prefix, or --overwrite to replace it."
                )
            return int(written)

        return self.claim.write(work)


def _write_block(block: slice, rows: _Rows, first: int) -> tuple[int, int]:
    chosen = np.arange(first + block.start, first + block.stop)
    return len(chosen), sum(shrinking(rows.write, chosen))


def _write_nodes(claim: Claim, result: Result, overwrite: bool, follows: bool) -> int:
    origin, names, found = result.graph.origin, Properties.of(claim.prefix), result.assignment
    constants = {"run": claim.run, "overwrite": overwrite, "embedding": names.embedding}
    columns = {}
    if found:
        moved = found.previous_roles if follows else np.full(len(found.roles), -1)
        columns = {"roles": found.roles, "scores": found.outlier_scores, "moved": moved}
        named = {role.number: role.name for role in found.profiles}
        constants["role_names"] = [named.get(number) for number in range(max(named) + 1)]
    statement = writing.write_nodes(names, origin.same_node, roles=found is not None)
    vectors = result.embedding.vectors
    rows = _Rows(claim, origin, statement, result.nodes, vectors, columns, constants)
    run = result.run if claim.db.login else result.run.local  # a caller's driver can't travel
    run = replace(run, threads=min(run.threads, tuning.WRITERS))
    size = min(tuning.NODES_PER_WRITE, tuning.FLOATS_PER_WRITE // result.dimensions)
    done = written = 0

    def write_the_rest() -> None:
        nonlocal done, written
        left = len(result.nodes) - done
        for tried, count in run.map(_write_block, left, rows, done, size=size, label="Writing"):
            done, written = done + tried, written + count

    guarded(claim.db, result.graph, write_the_rest)
    return written


def _labels(graph: Graph, write_label: str | None) -> list[str]:
    return (
        [write_label] if write_label else list(graph.origin.selection.labels or graph.label_names)
    )


def _scope(graph: Graph, write_label: str | None) -> list[str]:
    """Labels that together cover the written nodes, if any do."""
    return _labels(graph, write_label) if write_label or () not in graph.label_sets else []


def _check_writable(db: Database) -> None:
    def probe(tx: Transaction) -> None:
        tx.run(writing.WRITE_PROBE).consume()
        tx.rollback()

    try:
        db.transact(probe, write=True)
    except DeniedError as error:
        raise DeniedError(
            f"Can't write to the database {db.name}. {error} Use --no-write, with --output to "
            "keep the result in a file."
        ) from None


def _check_inputs(origin: Origin, names: Properties) -> None:
    for key in origin.keys:
        if key.property in names:
            raise InputError(f"The key {key} would be overwritten. Use another --prefix.")


def _check_foreign(db: Database, graph: Graph, names: Properties, write_label: str | None) -> None:
    if not set(names) & set(db.read(common.PROPERTY_KEYS)[0][0]):
        return
    origin: Origin = graph.origin
    to_write = graph.has_label(write_label) if write_label else np.ones(graph.node_count, bool)

    def find(tx: Transaction) -> None:
        for found, properties in tx.run(writing.foreign_nodes(_scope(graph, write_label), names)):
            row = min(int(np.searchsorted(origin.ids, found)), graph.node_count - 1)
            if origin.ids[row] == found and to_write[row]:
                raise DatabaseError(
                    f"The node {graph.ids[[row]].tolist()[0]!r} has a property "
                    f"{min(set(names) & set(properties))!r} that graphroles didn't write. "
                    "Use another --prefix, or --overwrite to replace it."
                )

    db.transact(find)
