"""What a report shows: a small excerpt of a run, be it in memory or in a database."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from .compute.arrays import Array
from .roles.role import Role

MAP_POINTS = 2000
OUTLIERS = 20
DRAWN_ROLES = 60
NEIGHBOURS_SEEN = 300
FIRST_RING, SECOND_RING = 20, 24
NEEDS_ROLES = "A report describes roles, and this run has none. Run it with --roles auto."


class Member(NamedTuple):
    """A node. One that only served as context has no role."""

    name: str
    labels: tuple[str, ...]
    role: int | None
    score: float | None


class Link(NamedTuple):
    source: int
    target: int
    type: str


class Source(Protocol):
    """A graph with roles, in which a number stands for each node."""

    def members(self, nodes: Sequence[int]) -> dict[int, Member]: ...

    def neighbours(self, node: int, most: int) -> tuple[int, list[int]]:
        """How many there are, and some of them."""

    def links(self, nodes: Sequence[int]) -> list[Link]:
        """Those that join two of `nodes`."""


@dataclass(frozen=True)
class Neighbourhood:
    centre: int
    degree: int
    rings: dict[int, list[int]]
    """Some neighbours of the centre, each with some of its own."""
    members: dict[int, Member]
    links: list[Link]

    @classmethod
    def around(cls, source: Source, centre: int) -> Neighbourhood:
        degree, seen = source.neighbours(centre, NEIGHBOURS_SEEN)
        roles = {node: member.role for node, member in source.members(seen).items()}
        codes = np.array([-1 if role is None else role for role in roles.values()], int)
        first = np.array(list(roles), int)[sample_rows(codes, FIRST_RING)].tolist()
        rings: dict[int, list[int]] = {}
        taken, each = {centre, *seen}, min(SECOND_RING // max(len(first), 1), 12)
        for node in first:
            onward = source.neighbours(node, 4 * each)[1] if each > 1 else []
            rings[node] = [other for other in onward if other not in taken][:each]
            taken.update(rings[node])
        drawn = [centre, *rings, *(node for ring in rings.values() for node in ring)]
        return cls(centre, degree, rings, source.members(drawn), source.links(drawn))


@dataclass(frozen=True)
class Contents:
    prefix: str
    """That of the properties in the example queries."""
    run: str | None
    """None unless the roles were read from a database."""
    settings: dict[str, Any]
    labels: Sequence[str]
    profiles: list[Role]
    sample: list[Member]
    vectors: Array
    """A row for each member of the sample."""
    outliers: list[Member]
    neighbourhoods: dict[int, Neighbourhood]
    """By role."""
    by_query: bool = False
    """The run's edges came from a query, so they may not be the relationships that are drawn."""


def drawn_roles(profiles: list[Role]) -> list[Role]:
    """The largest and the rarest, where there are too many to draw."""
    by_size = sorted(profiles, key=lambda role: role.size)
    left_out = {role.number for role in by_size[DRAWN_ROLES // 2 : -DRAWN_ROLES // 2]}
    return [role for role in profiles if role.number not in left_out]


def quotas(sizes: Array, total: int) -> Array:
    """Shares of `total` that grow with the square root of size, so that rare roles are kept."""
    if sizes.sum() <= total:
        return sizes
    scales = np.geomspace(1e-6, total, 500)[:, None]
    least = max(total // (4 * len(sizes)), 1)
    choices: Array = np.minimum(sizes, np.maximum(scales * np.sqrt(sizes), least)).astype(int)
    chosen: Array = choices[max(int((choices.sum(axis=1) <= total).sum()) - 1, 0)]
    return chosen


def sample_rows(roles: Array, total: int) -> Array:
    """About `total` rows, role by role."""
    numbers, sizes = np.unique(roles, return_counts=True)
    random = np.random.default_rng(0)
    rows = [
        np.sort(random.choice(np.flatnonzero(roles == number), quota, replace=False))
        for number, quota in zip(numbers, quotas(sizes, total), strict=True)
    ]
    return np.concatenate([np.empty(0, int), *rows])
