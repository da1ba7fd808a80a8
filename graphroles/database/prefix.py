"""A prefix that is about to be written: what it holds, and whether the write may go ahead."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..compute.arrays import Array
from ..errors import DatabaseError, InputError, RefusedWriteError
from ..graph.graph import Graph
from ..properties import check_prefix, property_name
from ..roles.lineage import Assignment, Membership
from . import prefix_rules as rules
from .bookkeeping import load_record
from .connection import Database, DeniedError
from .cypher import writing
from .record import StoredRun
from .stored import count_other_runs, stored_values

if TYPE_CHECKING:
    from neo4j import Transaction

SAMPLED_FOR_KEYS = 2000


@dataclass(frozen=True)
class Target:
    """Where a run writes, and what it may replace."""

    prefix: str
    index: bool = False
    overwrite: bool = False
    """Replace others' properties, and start anew where the last run can't be continued."""
    force: bool = False
    """Continue the last run although that loses many of its results."""

    def __post_init__(self) -> None:
        check_prefix(self.prefix)


@dataclass(frozen=True, eq=False)
class Prefix:
    """Made by `open`, before anything is computed."""

    db: Database
    graph: Graph
    nodes: Array
    labels: list[str]
    """Labels that together cover the nodes, if any do."""
    target: Target
    earlier: StoredRun | None
    start: Membership | None
    """The nodes' roles in the last run, or None if this one starts anew."""

    @classmethod
    def open(
        cls,
        db: Database,
        graph: Graph,
        nodes: Array,
        target: Target,
        settings: Mapping[str, Any],
        columns: Sequence[str],
    ) -> Prefix:
        """Raise now for whatever would stop the write of `columns` to `nodes` later."""
        name, labels = target.prefix, _covering_labels(graph, nodes, settings.get("write_label"))
        _check_writable(db)
        _check_keys(graph, name, columns)
        if target.index and "embedding" not in columns:
            raise InputError("A vector index needs vectors, and a prediction has none.")
        if target.index and not (labels or graph.label_names):
            raise InputError("A vector index needs a label, and these nodes have none. Add one.")
        earlier = load_record(db, name, damaged_is_absent=target.overwrite)
        stored = stored_values(db, graph, nodes, earlier or StoredRun(name, ""), columns)
        if not target.overwrite:
            _check_meaning(db, graph, name, earlier, settings)
            if stored.foreign:
                row, column = stored.foreign
                raise DatabaseError(
                    f"The node {graph.ids[nodes[[row]]].tolist()[0]!r} has a property "
                    f"{property_name(name, column)!r} that graphroles didn't write. "
                    "Use another --prefix, or --overwrite to replace it."
                )
        start = None
        if earlier and _continues(earlier, graph, settings):
            loss = _loss(db, graph, nodes, earlier, int(stored.ours.sum()), columns)
            if _may_continue(target, loss):
                start = Membership(earlier.lineage, stored.roles)
        return cls(db, graph, nodes, labels, target, earlier, start)

    def continues_with(self, settings: Mapping[str, Any], found: Assignment | None) -> bool:
        """Whether a computed result may continue the last run. Raises unless it may start anew."""
        if self.earlier is None or self.start is None:
            return False
        moved = rules.scrambling(self.earlier, settings, found) if found else None
        return _may_continue(self.target, moved)

    def check_nodes_remain(self) -> None:
        """Raise if many nodes have lost their key or label since they were read."""
        sample = self.nodes[:: len(self.nodes) // SAMPLED_FOR_KEYS + 1]
        origin = self.graph.origin
        found = self.db.read(writing.count_same(origin.same_node), **origin.parameters(sample))
        self.check_written(found[0][0], len(sample))

    def check_written(self, found: int, total: int) -> None:
        if self.start and rules.too_many(total - found, total):
            gone = f"{1 - found / total:.0%} of the nodes have vanished or changed their key"
            _may_continue(self.target, f"{gone} since they were read")


def earlier_roles(
    db: Database, graph: Graph, nodes: Array, prefix: str, settings: Mapping[str, Any]
) -> Membership | None:
    """The roles to start from for a run that won't be written."""
    record = load_record(db, prefix, damaged_is_absent=True)
    if record is None or not _continues(record, graph, settings):
        return None
    return Membership(record.lineage, stored_values(db, graph, nodes, record, ["role"]).roles)


def _continues(record: StoredRun, graph: Graph, settings: Mapping[str, Any]) -> bool:
    return bool(record.settled) and not rules.other_meaning(
        record, graph.origin.selection, settings
    )


def _may_continue(target: Target, objection: str | None) -> bool:
    if objection and not (target.force or target.overwrite):
        raise RefusedWriteError(
            f"{objection}, so writing would spoil what the prefix {target.prefix!r} holds. If this "
            "is meant, --force goes on and keeps the role numbers, and --overwrite starts anew."
        )
    return target.force or not objection


def _loss(
    db: Database, graph: Graph, nodes: Array, earlier: StoredRun, kept: int, columns: Sequence[str]
) -> str | None:
    """What the write would wipe. `kept` of the nodes have earlier values."""
    if earlier.profiles and "role" not in columns:
        return "This run finds no roles, and the last one did"
    if shrunk := rules.shrinkage(earlier, len(nodes), graph.edge_count):
        return shrunk
    if rules.too_many(earlier.node_count - kept, earlier.node_count):
        left = count_other_runs(db, earlier.prefix) - kept  # deleted nodes have nothing to lose
        if rules.too_many(left, earlier.node_count):
            return (
                f"{left:,} of the last run's {earlier.node_count:,} nodes have left the selection "
                "or changed their key"
            )
    return None


def _check_meaning(
    db: Database, graph: Graph, prefix: str, earlier: StoredRun | None, settings: Mapping[str, Any]
) -> None:
    remedy = "Use another --prefix, or --overwrite to replace them."
    if earlier is None:
        if count := count_other_runs(db, prefix):
            raise RefusedWriteError(
                f"{count:,} nodes have values under the prefix {prefix!r}, but the bookkeeping "
                f"node that says what they mean is gone. {remedy}"
            )
    elif earlier.settings and (
        changes := rules.other_meaning(earlier, graph.origin.selection, settings)
    ):
        raise RefusedWriteError(
            f"The prefix {prefix!r} holds results from another selection or method ({changes}). "
            f"{remedy} To continue them: {earlier.flags}"
        )


def _covering_labels(graph: Graph, nodes: Array, write_label: str | None) -> list[str]:
    if write_label:
        return [write_label]
    sets = [graph.label_sets[code] for code in np.unique(np.asarray(graph.labels)[nodes])]
    if () in sets:
        return []
    present = {label for labels in sets for label in labels}
    return sorted(present.intersection(graph.origin.selection.labels) or present)


def _check_writable(db: Database) -> None:
    def probe(tx: Transaction) -> None:
        tx.run(writing.WRITE_PROBE).consume()
        tx.rollback()

    try:
        db.transact(probe, write=True)
    except DeniedError as error:
        raise DeniedError(
            f"Can't write to the database {db.title}. {error} Use --no-write, with --output to "
            "keep the result in a file."
        ) from None


def _check_keys(graph: Graph, prefix: str, columns: Sequence[str]) -> None:
    names = {property_name(prefix, column) for column in ["run", *columns]}
    for key in graph.origin.keys:
        if key.property in names:
            raise InputError(f"The key {key} would be overwritten. Use another --prefix.")
