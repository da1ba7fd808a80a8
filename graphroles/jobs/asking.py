"""Look-alikes and members, from a database or from a result in memory."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import numpy as np

from ..compute.arrays import Array
from ..database import members as stored_members
from ..database import similar as stored_similar
from ..database.connection import Database
from ..database.members import MOST_LISTED, Member, Members, StoredNode
from ..database.similar import LookAlike, LookAlikes
from ..errors import InputError, OptionError
from ..graph.graph import Graph
from ..methods.options import whole_number
from ..result import Result

if TYPE_CHECKING:
    from neo4j import Driver


def similar(
    driver: Driver | Database | Result,
    *nodes: Any,
    count: int = 10,
    label: str | None = None,
    **choices: Any,
) -> LookAlikes:
    """The `count` others whose vectors are nearest to any of `nodes`, in a database or a result.

    `label` keeps the search to one label, and `properties` names values to list too. For a
    database, `prefix` chooses the run, and `key` the property that `nodes` are values of.
    """
    if not isinstance(driver, Result):
        return stored_similar.similar(driver, *nodes, count=count, label=label, **choices)
    result = driver
    if not nodes:
        raise InputError("Name a node to find the look-alikes of.")
    whole_number("The number to list", count, 1, MOST_LISTED)
    given = list(dict.fromkeys(row_of(result.ids, node) for node in nodes))
    distances = np.array(
        [np.linalg.norm(result.vectors - result.vectors[row], axis=1) for row in given]
    )
    eligible = (
        result.graph.has_label(label)[result.nodes] if label else np.ones(len(result.ids), bool)
    )
    eligible[given] = False
    others, least = np.flatnonzero(eligible), distances.min(axis=0)
    known = [_listed(result, row, **choices) for row in given]
    nearest = [
        LookAlike(
            **vars(_listed(result, row, **choices)),
            distance=float(least[row]),
            like=known[distances[:, row].argmin()].key,
        )
        for row in others[np.argsort(least[others], kind="stable")[:count]]
    ]
    usual = float(np.median(least[others])) if len(others) else None
    return LookAlikes(result.method, datetime.now(UTC), known, nearest, False, usual)


def members(
    driver: Driver | Database | Result,
    role: int | None = None,
    *,
    count: int = 25,
    changed: bool = False,
    outliers: bool = False,
    **choices: Any,
) -> Members:
    """The `count` most typical nodes of `role`, or of all roles, in a database or a result.

    `outliers` puts the least typical first, and `changed` keeps those that the last run moved.
    `properties` names values to list too, and `prefix` chooses a database's run.
    """
    if not isinstance(driver, Result):
        chosen: dict[str, Any] = {"count": count, "changed": changed, "outliers": outliers}
        return stored_members.members(driver, role, **chosen, **choices)
    result = driver
    whole_number("The number to list", count, 1, MOST_LISTED)
    if (found := result.assignment) is None:
        raise InputError("This result has no roles. Embed with roles='auto'.")
    if role not in (None, *(numbers := [each.number for each in result.profiles])):
        raise OptionError(
            f"There is no role {role!r}. Choose from: {', '.join(map(str, numbers))}."
        )
    wanted = (found.previous_roles >= 0) | (not changed)
    rows = np.flatnonzero(wanted if role is None else wanted & (found.roles == role))
    order = np.argsort(found.outlier_scores[rows] * (-1 if outliers else 1), kind="stable")
    return Members(
        result.method,
        len(rows),
        [Member(**vars(_listed(result, row, **choices))) for row in rows[order[:count]]],
    )


def row_of(ids: Array, key: Any) -> int:
    """Where an id stands, as it is given or as text."""
    listed = ids.tolist()
    if key in listed:
        return int(listed.index(key))
    if str(key) in (texts := list(map(str, listed))):
        return texts.index(str(key))
    raise InputError(f"No node of the result has the id {key!r}.")


def labels_of(graph: Graph, node: int) -> tuple[str, ...]:
    return () if graph.labels is None else graph.label_sets[graph.labels[node]]


def _listed(
    result: Result, row: int, properties: str | Iterable[str] = (), **unknown: Any
) -> StoredNode:
    if unknown:
        raise OptionError(f"{min(unknown)} is for a database, not for a result.")
    graph, node = result.source, int(result.nodes[row])
    names = [properties] if isinstance(properties, str) else list(properties)
    if missing := set(names) - graph.properties.keys():
        raise InputError(f"The graph lacks {min(missing)!r}. Name it in `properties` when reading.")
    values = {name: column[[row]].tolist()[0] for name, column in result.columns.values.items()}
    return StoredNode(
        key=result.ids[[row]].tolist()[0],
        labels=labels_of(graph, node),
        role=values.get("role"),
        role_name=values.get("role_name"),
        outlier_score=values.get("outlier_score"),
        previous_role=values.get("previous_role"),
        properties={name: graph.properties[name][node] for name in names},
        links={"links": int(graph.degrees[node])},
    )
