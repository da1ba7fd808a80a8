"""What all measures of one graph's relationships share."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..compute.arrays import Array
from ..graph.graph import Graph
from ..graph.relationships import Relationships
from .measure import Measure, Topic, Unit
from .wording import in_phrase
from .yardsticks import Yardsticks


@dataclass(frozen=True, eq=False)
class Setting:
    graph: Graph
    relationships: Relationships
    yardsticks: Yardsticks
    weighted: Array
    """For each type, whether it has weights."""
    paid: Array
    """For each type, whether its weights are amounts."""

    @cached_property
    def has(self) -> frozenset[str]:
        """What there is to measure, in the words of a stage's `uses`."""
        links, yardsticks = self.relationships, self.yardsticks
        present = {
            "direction": self.graph.directed,
            "weights": links.weights is not None and yardsticks.amount > 0,
            "times": links.times is not None and yardsticks.span > 0,
            "types": links.types is not None or bool(yardsticks.types),
        }
        return frozenset(use for use, there in present.items() if there)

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

    def noun(self, type_name: str) -> str:
        if type_name == "negative":
            return "negative links"
        return in_phrase(type_name) or "links"

    def time(self, value: float) -> str:
        """A length of time in words."""
        if self.graph.dated:
            return Measure("", "", "seconds").shown(value)
        return f"a time of {Measure('', '', 'span').shown(value)}"

    def measure(
        self, topic: Topic, name: str, phrase: str, unit: Unit, *reads: str, carried: int = 0
    ) -> Measure:
        """A measure that needs the direction and what it `reads`, as far as the graph has them."""
        scale = {"amount": self.yardsticks.amount, "span": self.yardsticks.soon / 16}.get(unit, 1.0)
        unit = "seconds" if unit == "span" and self.graph.dated else unit
        phrase = phrase.replace("{} links", "{} link(s)")
        needs = self.has & {"direction", *reads}
        return Measure(name, phrase, unit, needs, 0, topic, scale, carried)
