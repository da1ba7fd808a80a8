"""The nodes that a stored run wrote, with what it says of each."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from heapq import nsmallest
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from ..compute.arrays import Array
from ..methods.options import whole_number
from ..properties import Properties
from .connection import Database
from .cypher import asking, common, surroundings
from .edges import links_of
from .finding import rows_among
from .findings import AT_EACH_END, StoredMoves, stored_extremes, stored_moves
from .frames import Tabular, frame_of
from .nodes import read_nodes, read_properties
from .read import check_names
from .record import StoredRun
from .roster import is_at_home, written_ids
from .selection import Key, as_names
from .stored import stored_run

if TYPE_CHECKING:
    import pandas as pd
    from neo4j import Driver

MOST_LISTED = 10_000
SAID = ("role", "role_name", "outlier_score", "previous_role")
Listed = TypeVar("Listed", bound="StoredNode")


@dataclass(frozen=True)
class StoredNode:
    key: Any
    """The value of its key, or else its element id."""
    labels: tuple[str, ...]
    role: int | None
    role_name: str | None
    outlier_score: float | None
    previous_role: int | None
    properties: dict[str, Any]
    """Those that were asked for."""
    links: dict[str, float]
    """Its neighbours by type and direction, as in `PAID in`, and the totals of any weights."""


@dataclass(frozen=True)
class Member(StoredNode):
    previous_role_name: str | None = None
    move: float | None = None
    """If the last run moved it: the distance from its vector to the middle of its old role."""
    reasons: str | None = None
    """For the thousand largest moves: the measures in which it is least like its old role."""


@dataclass(frozen=True)
class Members(Tabular):
    prefix: str
    total: int
    """How many there are, listed or not."""
    nodes: list[Member]

    def to_frame(self) -> pd.DataFrame:
        """A row for each node, and a column for each of its links and properties."""
        return frame_of(self.nodes)


def members(
    driver: Driver | Database,
    role: int | None = None,
    *,
    prefix: str | None = None,
    count: int = 25,
    changed: bool = False,
    outliers: bool = False,
    properties: str | Iterable[str] = (),
) -> Members:
    """The `count` most typical nodes of `role`, or of all roles.

    `outliers` puts the least typical first, and `changed` keeps those that the last run moved,
    by default with the largest move first.
    """
    whole_number("The number to list", count, 1, MOST_LISTED)
    db = Database.of(driver)
    db.identify()
    record = stored_run(db, prefix)
    if role is not None or not record.profiles:
        record.role(role or 0)
    moves = stored_moves(db, record) if is_at_home(db, record) else None
    if changed and moves:
        moved = moves.ids if role is None else moves.ids[moves.roles == role]
        total, ids = _ranked(db, record, moved, len(moved), role, outliers, changed)
        ids = (ids if outliers else moved[np.isin(moved, ids)].tolist())[:count]
    else:
        total, ids = ranked_members(db, record, count, role, outliers, changed)
    found = describe(db, record, record.keys, ids, known_properties(db, properties))
    listed = {node: found[node][0] for node in ids if node in found}
    return Members(record.prefix, total, with_links(db, record, _with_moves(record, listed, moves)))


def ranked_members(
    db: Database,
    record: StoredRun,
    count: int,
    role: int | None = None,
    outliers: bool = False,
    changed: bool = False,
) -> tuple[int, list[int]]:
    """How many members there are, and the ids of the `count` most typical, or least.

    Of many nodes, only those at the ends of each role are asked, and the total is the run's.
    """
    usable = not changed and 2 * count <= AT_EACH_END and is_at_home(db, record)
    if usable and (extremes := stored_extremes(db, record)) is not None:
        total = sum(each.size for each in record.profiles if role in (None, each.number))
        found, ids = _ranked(db, record, extremes, count, role, outliers, changed)
        if found >= min(total, 3 * AT_EACH_END // 2):  # else many have been deleted since
            return total, ids
    return _ranked(db, record, written_ids(db, record), count, role, outliers, changed)


def _ranked(
    db: Database,
    record: StoredRun,
    ids: Array,
    count: int,
    role: int | None,
    outliers: bool,
    changed: bool,
) -> tuple[int, list[int]]:
    statement = asking.ranked_members(Properties.of(record.prefix))
    choices = {"role": role, "changed": changed, "sign": -1 if outliers else 1, "count": count}
    rows = rows_among(db, statement, ids, run=record.run, **choices)
    first = nsmallest(count, (pair for _, pairs in rows for pair in pairs))
    return sum(total for total, _ in rows), [node for _, node in first]


def _with_moves(
    record: StoredRun, nodes: Mapping[int, StoredNode], moves: StoredMoves | None
) -> dict[int, Member]:
    names = moves.former_names if moves else {}
    names |= {role.number: role.name for role in record.profiles if role.description or not moves}
    listed = {
        node: Member(**vars(each), previous_role_name=names.get(each.previous_role))  # type: ignore[arg-type]
        for node, each in nodes.items()
    }
    if moves:
        for place in np.flatnonzero(np.isin(moves.ids, list(nodes))):
            node, distance = int(moves.ids[place]), float(moves.distances[place])
            reasons = moves.reasons[place] if place < len(moves.reasons) else None
            listed[node] = replace(listed[node], move=distance, reasons=reasons or None)
    return listed


def with_links(db: Database, record: StoredRun, nodes: Mapping[int, Listed]) -> list[Listed]:
    """The links are those of the run's selection, now and at any time. A query's are unknown."""
    chosen, links = record.selection, defaultdict[int, dict[str, float]](dict)
    rows = []
    if not chosen.query:
        rows = db.read(
            surroundings.link_totals(links_of(db, chosen)), ids=list(nodes), via=chosen.via
        )
    for node, kind, leaves, neighbours, weight in rows:
        links[node][name := f"{kind} {'out' if leaves else 'in'}"] = neighbours
        if weight is not None:
            links[node][f"{name} {chosen.weight}"] = float(f"{weight:.14g}")  # less the sum's noise
    return [replace(each, links=links[node]) for node, each in nodes.items()]


def known_properties(db: Database, names: str | Iterable[str]) -> tuple[str, ...]:
    check_names("property", wanted := as_names(names), db.read(common.PROPERTY_KEYS)[0][0])
    return wanted


def describe(
    db: Database,
    record: StoredRun,
    keys: Sequence[Key],
    ids: Sequence[int],
    properties: Sequence[str] = (),
) -> dict[int, tuple[StoredNode, Array]]:
    """Those of the nodes that the run wrote, each with its vector."""
    if not ids:
        return {}
    names, nodes = Properties.of(record.prefix), read_nodes(db, np.unique(ids), (), keys)
    columns = read_properties(db, nodes, as_names([*names, *properties]))
    found = {}
    for row, (node, key) in enumerate(zip(nodes.ids.tolist(), nodes.values.tolist(), strict=True)):
        vector = columns[names.embedding][row]
        whole = isinstance(vector, list) and len(vector) == record.settings["dimensions"]
        if whole and columns[names.run][row] == record.run:
            values = {field: columns[getattr(names, field)][row] for field in SAID}
            values["properties"] = {name: columns[name][row] for name in properties}
            labels = nodes.label_sets[nodes.labels[row]]
            found[node] = StoredNode(key, labels, **values, links={}), np.array(vector)
    return found
