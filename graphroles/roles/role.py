"""One role, as a plain record that can be stored and read again."""

from __future__ import annotations

import operator
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from ..compute.arrays import Array

COMPARISONS = {">=": operator.ge, "<=": operator.le, "==": operator.eq}


class Condition(NamedTuple):
    """One part of a rule, such as: degree >= 5."""

    measure: str
    comparison: str
    value: float

    def __str__(self) -> str:
        return f"`{self.measure}` {self.comparison} {self.value:.15g}"

    def holds(self, values: Array) -> Array:
        held: Array = COMPARISONS[self.comparison](values, self.value)
        return held


@dataclass(frozen=True)
class Role:
    """One role, explained."""

    number: int
    name: str
    size: int
    measures: dict[str, float]
    """The members' median of each measure, in its own unit."""
    contrasts: dict[str, float]
    """How far each measure lies from that of the members' peers, in standard deviations."""
    traits: list[str]
    """The few measures that set the role apart, the most telling first."""
    typical: list[Any]
    """The ids of the nodes nearest to the role's centre."""
    links: dict[int, float]
    """The share of this role's edges that lead to each role."""
    conditions: list[Condition] = field(default_factory=list)
    """Together they hold for at least 80% of the members."""
    precision: float | None = None
    """The share of members among the nodes for which the conditions hold."""
    phrases: dict[str, str] = field(default_factory=dict)
    """`measures` in words."""
    description: str | None = None
    """If a user has named the role: its rule in words, which would else be its name."""
    flows: dict[int, tuple[int, float | None]] = field(default_factory=dict)
    """How many relationships lead to each role, and their total weight if they have any."""

    @property
    def rule(self) -> str:
        """The conditions, as text for `measures(graph).query`."""
        return " and ".join(map(str, self.conditions))

    def phrase(self, measure: str) -> str:
        """What the role's typical value of a measure says, in words."""
        return self.phrases.get(measure, f"{measure} {self.measures[measure]:,.10g}")

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"rule": self.rule}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Role:
        fields = {name: stored[name] for name in cls.__dataclass_fields__ if name in stored}
        fields["links"] = {int(number): share for number, share in stored["links"].items()}
        fields["flows"] = {int(number): tuple(x) for number, x in stored.get("flows", {}).items()}
        fields["conditions"] = [Condition(*each) for each in stored.get("conditions", ())]
        return cls(**fields)
