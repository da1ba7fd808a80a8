"""What is known about roles, as plain records that can be stored and read again."""

from __future__ import annotations

from dataclasses import asdict, dataclass, replace
from typing import Any

from ..compute.arrays import Array


@dataclass(frozen=True)
class Role:
    """One role, explained."""

    number: int
    name: str
    size: int
    measures: dict[str, float]
    """The typical value of each measure, in its own unit."""
    contrasts: dict[str, float]
    """How far each measure lies from that of all nodes, in standard deviations."""
    traits: list[str]
    """The few measures that set the role apart, the most telling first."""
    typical: list[Any]
    """The ids of the nodes nearest to the role's centre."""
    links: dict[int, float]
    """The share of this role's edges that lead to each role."""

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Role:
        links = {int(number): share for number, share in stored["links"].items()}
        return replace(cls(**stored), links=links)


@dataclass(frozen=True, eq=False)
class Previous:
    """An earlier run's roles, for a new run to start from."""

    roles: Array
    """The earlier role of each node of the graph, or -1."""
    profiles: list[Role]
    next_number: int
    """No run has used this number or a higher one, so a new role may take it."""
    run: str = ""
    """Which run this was."""


@dataclass(frozen=True, eq=False)
class Assignment:
    """The roles of a result's nodes."""

    roles: Array
    outlier_scores: Array
    previous_roles: Array
    """The earlier role of each node that moved, and -1 for the others."""
    profiles: list[Role]
    centres: Array
    """One row for each profile."""
    radii: Array
    """The distance from each centre that a node's own is compared with, for its outlier score."""
    next_number: int
    follows: str | None
    """The run that these roles started from."""
