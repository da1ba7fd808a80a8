"""The roles' cards, profiles and flows, ready for the template."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..compute.arrays import Array
from ..excerpt import Contents, FoundRoles
from ..measuring.measure import Measure
from ..roles.flows import Flows
from ..roles.role import Role

MOST_MEASURES, MOST_IN_MATRIX, MOST_SAMPLED = 12, 30, 2000


@dataclass(frozen=True)
class Exemplar:
    """The member that is drawn for a role: the most typical one for which the rule holds."""

    row: int
    obeys: bool | None
    """None if the rule can't be checked."""


class Cell(NamedTuple):
    text: str
    contrast: float


class Flow(NamedTuple):
    source: int
    target: int
    """Both are places among the roles."""
    links: int
    amount: float | None


def exemplars(contents: Contents, found: FoundRoles) -> dict[int, Exemplar]:
    """By role number, for the roles that still have a member."""
    nodes, chosen = contents.nodes, {}
    usable = np.ones(len(nodes), bool) if contents.complete is None else contents.complete[nodes]
    for role in found.profiles:
        rows = np.flatnonzero(usable & (found.numbers[nodes] == role.number))[::-1][:MOST_SAMPLED]
        if not len(rows):
            continue
        checked = [each for each in role.conditions if each.measure in found.ruled.names]
        holds = np.ones(len(rows), bool)
        for each in checked:
            holds &= each.holds(found.ruled.only([each.measure]).rows(nodes[rows])[:, 0])
        sure = bool(checked) and len(checked) == len(role.conditions)
        obeys = bool(holds.any())
        chosen[role.number] = Exemplar(int(rows[holds.argmax()]), (sure or None) and obeys)
    return chosen


def profile_table(contents: Contents, found: FoundRoles) -> tuple[list[str], list[list[Cell]]]:
    """The measures that tell the roles apart best, and a row of their medians for each role."""
    roles = found.profiles
    wanted = [[each.measure for each in role.conditions] + role.traits for role in roles]
    names = [own[rank] for rank in range(8) for own in wanted if rank < len(own)]
    columns = {each.name: each for each in (*contents.measures.columns, *found.ruled.columns)}
    names = [name for name in names if name not in columns or columns[name].topic != "kinds"]
    names = list(dict.fromkeys(["degree", *names]))[:MOST_MEASURES]

    def cell(role: Role, name: str, members: Array) -> Cell:
        column = columns.get(name) or Measure(name, "")
        if name in role.measures:
            return Cell(column.shown(role.measures[name]), role.contrasts.get(name, 0))
        if name not in found.ruled.names or contents.complete is not None or not len(members):
            return Cell("", 0)
        values = np.sort(found.ruled.only([name]).rows(members)[:, 0])
        return Cell(column.shown(values[(len(values) - 1) // 2]), 0)

    members = (np.flatnonzero(found.numbers == role.number) for role in roles)
    rows = zip(roles, members, strict=True)
    return names, [[cell(role, name, own) for name in names] for role, own in rows]


def flow_list(found: FoundRoles) -> list[Flow]:
    """From the most relationships down. An undirected pair of roles comes once."""
    if (flows := found.flows) is None:
        return []
    pairs = np.argwhere(flows.counts if flows.directed else np.triu(flows.counts)).tolist()
    amounts = flows.amounts
    listed = [
        Flow(a, b, int(flows.counts[a, b]), None if amounts is None else float(amounts[a, b]))
        for a, b in pairs
    ]
    return sorted(listed, key=lambda flow: -flow.links)


def in_matrix(flows: Flows) -> list[int]:
    """The places of all roles or, where there are too many, of those with the most links."""
    links = flows.counts.sum(axis=0) + flows.counts.sum(axis=1)
    return sorted(np.argsort(-links, kind="stable")[:MOST_IN_MATRIX].tolist())
