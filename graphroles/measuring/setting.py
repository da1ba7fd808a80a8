"""What all measures of one graph's relationships share."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from threading import local

import numpy as np

from ..compute.arrays import Array
from ..compute.run import Run
from ..graph.graph import Graph
from ..graph.relationships import Relationships
from .links import counted_links, types_with_amounts, weighted_types
from .measure import Measure, Topic, Unit
from .wording import in_phrase
from .yardsticks import Yardsticks


@dataclass(frozen=True, eq=False)
class Setting:
    graph: Graph
    relationships: Relationships
    """Those that count, without any weights or times for which there is no yardstick."""
    yardsticks: Yardsticks
    weighted: Array
    """For each type, whether it has weights."""
    paid: Array
    """For each type, whether its weights are amounts."""
    _of_thread: local = field(default_factory=local)

    @classmethod
    def of(cls, graph: Graph, yardsticks: Yardsticks, run: Run) -> Setting:
        links = graph.once(counted_links, run)
        weights = links.weights if yardsticks.amount else None
        links = replace(links, weights=weights, times=links.times if yardsticks.span else None)
        weighted, paid = graph.once(weighted_types, run), graph.once(types_with_amounts, run)
        return cls(graph, links, yardsticks, weighted, paid)

    @cached_property
    def has(self) -> frozenset[str]:
        """What there is to measure, in the words of a stage's `uses`."""
        present = {
            "direction": self.graph.directed,
            "weights": self.relationships.weights is not None,
            "times": self.relationships.times is not None,
            "types": self.relationships.types is not None or bool(self.yardsticks.types),
        }
        return frozenset(use for use, there in present.items() if there)

    @cached_property
    def end(self) -> float:
        """The last time in the data."""
        times = self.relationships.times
        return 0.0 if times is None else float(np.fmax.reduce(times, initial=np.nan))

    @cached_property
    def links(self) -> str:
        """What a phrase calls the relationships."""
        return self.noun(self.graph.type_names[0]) if len(self.graph.type_names) == 1 else "links"

    @cached_property
    def payments(self) -> str:
        """What a phrase calls those that have amounts."""
        if self.graph.type_names and self.paid.sum() == 1:
            return self.noun(self.graph.type_names[int(np.argmax(self.paid))])
        return self.links

    def doing(self, verb: str) -> str:
        """Such as "sends PAID", or "sends" where the relationships have no name."""
        return verb if self.links == "links" and self.graph.directed else f"{verb} {self.links}"

    @property
    def in_payments(self) -> str:
        """What follows an amount: " in PAID", or nothing."""
        return "" if self.payments == "links" else f" in {self.payments}"

    @property
    def zeros(self) -> Array:
        """A zero for each node. Kernels count in it, and leave it as they found it."""
        if not hasattr(self._of_thread, "zeros"):
            self._of_thread.zeros = np.zeros(self.graph.node_count, np.int32)
        zeros: Array = self._of_thread.zeros
        return zeros

    def noun(self, type_name: str) -> str:
        if type_name == "negative":
            return "negative links"
        return in_phrase(type_name) or "links"

    @property
    def span(self) -> float:
        """The time that the data covers, in ticks."""
        return self.yardsticks.span / self.yardsticks.tick

    def time(self, ticks: float) -> str:
        """A length of time in words."""
        return self.measure("timing", "", "", "span").shown(ticks * self.yardsticks.tick)

    def measure(
        self, topic: Topic, name: str, phrase: str, unit: Unit, *reads: str, carried: int = 0
    ) -> Measure:
        """A measure that needs the direction and what it `reads`, as far as the graph has them."""
        scale = {"amount": self.yardsticks.amount, "span": self.yardsticks.tick}.get(unit, 1.0)
        unit = "seconds" if unit == "span" and self.graph.dated else unit
        phrase = phrase.replace("{} links", "{} link(s)")
        needs = self.has & {"direction", *reads}
        return Measure(name, phrase, unit, needs, 0, topic, scale, carried)
