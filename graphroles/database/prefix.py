"""A prefix that is about to be written: what it holds, and whether the write may go ahead."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..compute.arrays import Array
from ..errors import InputError, RefusedWriteError
from ..graph.graph import Graph
from ..properties import Properties, check_prefix, property_name
from ..roles.lineage import Assignment, Membership
from . import prefix_rules as rules
from . import preflight
from .bookkeeping import load_record
from .connection import Database
from .cypher import writing
from .differences import Held
from .indexes import IndexPlan
from .record import StoredRun
from .roster import count_stamped, ever_set, search_stamped, stored_roster
from .stored import StoredValues, stored_values

REMEDY = "Use another --prefix, or --overwrite to replace them."
SAMPLED_FOR_KEYS = 2000
SEARCHED_FOR_STRAYS = 50_000
"""Without a record, so many nodes outside the selection are looked at. The rest are left alone."""


@dataclass(frozen=True)
class Target:
    """Where a run writes, and what it may replace."""

    prefix: str
    index: bool = False
    overwrite: bool = False
    """Replace others' properties, and start anew where the last run can't be continued."""
    force: bool = False
    """Continue the last run although that loses many of its results."""
    refit: bool = False
    """Leave the stored vector space, and write every node."""

    def __post_init__(self) -> None:
        check_prefix(self.prefix)

    @property
    def rewrites(self) -> bool:
        return self.overwrite or self.refit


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
    stored: StoredValues
    former: Array
    """Ascending ids, among which are those of all other nodes that have values of the prefix."""

    @classmethod
    def open(
        cls,
        db: Database,
        graph: Graph,
        nodes: Array,
        target: Target,
        settings: Mapping[str, Any],
        columns: Sequence[str],
        comparing: bool = False,
    ) -> Prefix:
        """Raise now for whatever would stop the write of `columns` to `nodes` later.

        `comparing` says that `held` is likely to be needed, and saves a pass by reading it now.
        """
        name, labels = target.prefix, _covering_labels(graph, nodes, settings.get("write_label"))
        _check_keys(graph, name, columns)
        if target.index and "embedding" not in columns:
            raise InputError("A vector index needs vectors, and a prediction has none.")
        if target.index and not (labels or graph.label_names):
            raise InputError("A vector index needs a label, and these nodes have none. Add one.")
        preflight.check_version(db, "embedding" in columns, target.index)
        preflight.check_bookkeeping(db)
        earlier = load_record(db, name, damaged_is_absent=target.overwrite)
        if earlier and not target.overwrite:
            _check_meaning(graph, earlier, settings)
        comparing = comparing and not target.rewrites and _is_comparable(earlier, columns)
        stored = stored_values(db, graph, nodes, earlier or StoredRun(name, ""), columns, comparing)
        if not target.overwrite:
            _check_ownership(db, graph, nodes, name, earlier, stored)
        former, start = _former_ids(db, graph.origin.ids[nodes], target, earlier, stored), None
        if earlier and _continues(earlier, graph, settings):
            loss = _loss(db, graph, nodes, earlier, stored, former, columns)
            if _may_continue(target, loss):
                start = Membership(earlier.lineage, stored.roles)
        prefix = cls(db, graph, nodes, labels, target, earlier, start, stored, former)
        prefix._check_privileges(columns, settings.get("dimensions"))
        return prefix

    def _check_privileges(self, columns: Sequence[str], width: int | None) -> None:
        """`width` is None where the method has yet to choose it."""
        graph, name = self.graph, self.target.prefix
        firsts = np.unique(np.asarray(graph.labels)[self.nodes], return_index=True)[1]
        preflight.check_properties(self.db, name, columns, graph.origin.ids[self.nodes[firsts]])
        plan = self.index_plan(width if "embedding" in columns else 0)
        preflight.check_indexes(self.db, Properties.of(name), plan)

    def index_plan(self, width: int | None) -> IndexPlan:
        earlier, names = self.earlier or StoredRun("", ""), Properties.of(self.target.prefix)
        wanted = (self.labels or self.graph.label_names) if self.target.index else []
        return IndexPlan.of(
            self.db, names, width, [*wanted, *earlier.indexes_owed], earlier.indexes
        )

    @cached_property
    def held(self) -> Held | None:
        """What the nodes hold of the last run, if it finished."""
        if self.stored.held or not (self.earlier and self.earlier.finished):
            return self.stored.held
        columns = self.earlier.columns[self.earlier.run]
        return stored_values(self.db, self.graph, self.nodes, self.earlier, columns, True).held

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
    db: Database, graph: Graph, nodes: Array, record: StoredRun | None, settings: Mapping[str, Any]
) -> Membership | None:
    """The roles to start from for a run that won't be written."""
    if record is None or not _continues(record, graph, settings):
        return None
    return Membership(record.lineage, stored_values(db, graph, nodes, record, ["role"]).roles)


def _is_comparable(record: StoredRun | None, columns: Sequence[str]) -> bool:
    if record is None or not record.finished or record.columns.get(record.run) != list(columns):
        return False
    return bool(record.space) or "embedding" not in columns


def _former_ids(
    db: Database, ids: Array, target: Target, earlier: StoredRun | None, stored: StoredValues
) -> Array:
    """The database is searched only where no roster says which nodes were written."""
    if earlier is None:
        return search_stamped(db, target.prefix) if target.overwrite else ids[:0]
    if (roster := stored_roster(db, earlier)) is not None:
        return roster
    if earlier.finished and stored.ours.sum() == earlier.node_count:
        return ids[:0]
    return search_stamped(db, target.prefix, expected=earlier.node_count)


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
    db: Database,
    graph: Graph,
    nodes: Array,
    earlier: StoredRun,
    stored: StoredValues,
    former: Array,
    columns: Sequence[str],
) -> str | None:
    """What the write would wipe."""
    if earlier.profiles and "role" not in columns:
        return "This run finds no roles, and the last one did"
    if shrunk := rules.shrinkage(earlier, len(nodes), graph.edge_count):
        return shrunk
    if rules.too_many(earlier.node_count - int(stored.ours.sum()), earlier.node_count):
        others = former[~np.isin(former, graph.origin.ids[nodes[stored.ours]])]
        left = count_stamped(db, earlier.prefix, others)  # deleted nodes have nothing to lose
        if rules.too_many(left, earlier.node_count):
            return (
                f"{left:,} of the last run's {earlier.node_count:,} nodes have left the selection "
                "or changed their key"
            )
    return None


def _check_meaning(graph: Graph, earlier: StoredRun, settings: Mapping[str, Any]) -> None:
    changes = earlier.settings and rules.other_meaning(earlier, graph.origin.selection, settings)
    if changes:
        raise RefusedWriteError(
            f"The prefix {earlier.prefix!r} holds results from another selection or method "
            f"({changes}). {REMEDY} To continue them: {earlier.flags}"
        )


def _check_ownership(
    db: Database,
    graph: Graph,
    nodes: Array,
    prefix: str,
    earlier: StoredRun | None,
    stored: StoredValues,
) -> None:
    if earlier is None and ever_set(db, prefix, ["run"]):
        nearby = db.read(writing.count_stamped_among_first(prefix), limit=SEARCHED_FOR_STRAYS)
        if count := max(int(stored.ours.sum()), nearby[0][0]):
            raise RefusedWriteError(
                f"At least {count:,} nodes have values under the prefix {prefix!r}, but the "
                f"bookkeeping node that says what they mean is gone. {REMEDY}"
            )
    if stored.foreign:
        row, column = stored.foreign
        raise RefusedWriteError(
            f"The node {graph.ids[nodes[[row]]].tolist()[0]!r} has a property "
            f"{property_name(prefix, column)!r} that graphroles didn't write. "
            "Use another --prefix, or --overwrite to replace it."
        )


def _covering_labels(graph: Graph, nodes: Array, write_label: str | None) -> list[str]:
    if write_label:
        return [write_label]
    sets = [graph.label_sets[code] for code in np.unique(np.asarray(graph.labels)[nodes])]
    if () in sets:
        return []
    present = {label for labels in sets for label in labels}
    return sorted(present.intersection(graph.origin.selection.labels) or present)


def _check_keys(graph: Graph, prefix: str, columns: Sequence[str]) -> None:
    names = {property_name(prefix, column) for column in ["run", *columns]}
    for key in graph.origin.keys:
        if key.property in names:
            raise InputError(f"The key {key} would be overwritten. Use another --prefix.")
