"""All that is known of one node."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from ..compute.arrays import Array
from ..compute.run import Run
from ..graph.graph import Graph
from ..measuring.table import OF_RELATIONSHIPS, measure
from ..measuring.yardsticks import Yardsticks
from ..roles.role import Role
from .counterparties import Counterparty, counterparties
from .peers import Peers, Unusual, of_own_links

QUALITIES = {"roc_auc": "ROC AUC", "average_precision": "Average precision", "accuracy": "Accuracy"}


@dataclass(frozen=True, kw_only=True)
class FromRun:
    """Values that a run computed. A result in memory has no prefix, run or time."""

    prefix: str | None = None
    run: str | None = None
    began: datetime | None = None


@dataclass(frozen=True)
class Neighbour:
    """A look-alike."""

    key: Any
    distance: float
    role: int | None


@dataclass(frozen=True, kw_only=True)
class FromEmbed(FromRun):
    method: str
    role: int | None
    role_name: str | None
    rule: str | None
    """What the name says, as text for `measures(graph).query`."""
    outlier_score: float | None
    look_alikes: Sequence[Neighbour]


@dataclass(frozen=True, kw_only=True)
class FromPredict(FromRun):
    score: float
    predicted_class: Any
    reasons: Sequence[str]
    quality: Mapping[str, float]


@dataclass(frozen=True)
class FromLinks:
    """What the node's relationships say: from a database, as they are today."""

    peers: int
    """How many nodes of its kind it is ranked among."""
    unusual: Sequence[Unusual]
    counterparties: Sequence[Counterparty]

    @classmethod
    def of(
        cls, graph: Graph, node: int, peers: Array, count: int, yardsticks: Yardsticks | None = None
    ) -> FromLinks:
        measures = of_own_links(measure(graph, Run(), OF_RELATIONSHIPS, yardsticks))
        row = measures.rows(slice(node, node + 1))[0]
        unusual = Peers.of(measures, peers).unusual(row, count)
        return cls(len(peers), unusual, counterparties(graph, node, count))


@dataclass(frozen=True)
class Explanation:
    key: Any
    labels: tuple[str, ...]
    embedded: FromEmbed | None
    predicted: FromPredict | None
    links: FromLinks | None
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def lines(self) -> list[str]:
        """As the command prints it."""
        lines = [f"{self.key} ({':'.join(self.labels)})" if self.labels else str(self.key)]
        if found := self.predicted:
            lines += ["", f"From predict{_source(found)}:"]
            lines += _listed("score", [f"{found.score:.3f} ({found.predicted_class})"])
            lines += _listed("reasons", found.reasons)
            quality = [f"{QUALITIES[name]} {value:.2f}" for name, value in found.quality.items()]
            lines += _listed("held out", [", ".join(quality)])
        if role := self.embedded:
            lines += ["", f"From {role.method}{_source(role)}:"]
            if role.role is not None:
                lines += _listed("role", [f"{role.role}: {role.role_name}"])
                lines += _listed("rule", [role.rule] if role.rule else [])
                lines += _listed("outlier score", [f"{role.outlier_score:.2f}"])
            alike = [f"{each.key} ({each.distance:.2f} away)" for each in role.look_alikes]
            lines += _listed("look-alikes", [", ".join(alike)] if alike else [])
        if links := self.links:
            stored = any(each and each.run for each in (self.embedded, self.predicted))
            when = "its relationships as they are today" if stored else "its relationships"
            lines += ["", f"From {when}, among {links.peers:,} nodes of its kind:"]
            unusual = [f"{each.sentence}, percentile {each.percentile:g}" for each in links.unusual]
            lines += _listed("unusual", unusual or ["nothing"])
            lines += _listed("deals with", [_dealing(each) for each in links.counterparties])
        return lines + [""] * bool(self.notes) + self.notes


def rule_of(roles: Sequence[Role], number: int | None) -> str | None:
    return next((role.rule or None for role in roles if role.number == number), None)


def _source(values: FromRun) -> str:
    if values.began is None:
        return ""
    return f", as stored under {values.prefix} on {values.began:%Y-%m-%d at %H:%M} UTC"


def _listed(heading: str, items: Sequence[str]) -> list[str]:
    return [f"  {'' if place else heading:<15}{item}" for place, item in enumerate(items)]


def _dealing(party: Counterparty) -> str:
    way = {"out": "to", "in": "from", "both": "with"}[party.direction]
    amount = "" if party.amount is None else f", {party.amount:,.2f} in all"
    what = party.type or ("link" if party.count == 1 else "links")
    return f"{party.count:,} {what} {way} {party.key}{amount}"
