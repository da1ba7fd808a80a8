"""The nodes that a stored run wrote, with what it says of each."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from ..compute.arrays import Array
from ..errors import InputError, OptionError
from ..methods.options import whole_number
from ..properties import Properties
from .connection import Database
from .cypher import asking, common, surroundings
from .edges import links_of
from .nodes import read_nodes, read_properties
from .read import check_names
from .record import StoredRun
from .selection import Key, as_names
from .stored import stored_run

if TYPE_CHECKING:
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
class Members:
    prefix: str
    total: int
    """How many there are, listed or not."""
    nodes: list[StoredNode]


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

    `outliers` puts the least typical first, and `changed` keeps those that the last run moved.
    """
    whole_number("The number to list", count, 1, MOST_LISTED)
    db = Database.of(driver)
    db.identify()
    record = stored_run(db, prefix)
    if not (numbers := [each.number for each in record.profiles]):
        raise InputError(f"The run {record.prefix!r} has no roles. Embed with --roles auto.")
    if role not in (None, *numbers):
        known = ", ".join(map(str, numbers))
        raise OptionError(f"{record.prefix} has no role {role!r}. Choose from: {known}.")
    names, choices = Properties.of(record.prefix), {"role": role, "changed": changed}
    total = db.read(asking.count_members(record.labels, names), run=record.run, **choices)[0][0]
    ranking = asking.ranked_members(record.labels, names, outliers)
    ids = [node for (node,) in db.read(ranking, run=record.run, count=count, **choices)]
    found = describe(db, record, record.keys, ids, known_properties(db, properties))
    listed = {node: found[node][0] for node in ids if node in found}
    return Members(record.prefix, total, with_links(db, record, listed))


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
