"""What the measures take from the graph as a whole, so that no unit of money or time matters."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from ..compute.arrays import Array, State
from ..compute.run import Run
from ..graph.graph import Graph
from .links import counted_links, types_with_amounts

MAIN_TYPES = 8
SMALLEST, GREATEST = 1e-30, 1e30
"""Amounts and spans stay between these, so that float32 can hold them."""


@dataclass(frozen=True)
class Yardsticks:
    """A saved model keeps those of its own graph, and measures other graphs by them."""

    amount: float = 0.0
    """A small amount: a tenth of the amounts are no larger. 0 without weights."""
    span: float = 0.0
    """The time that the data covers, less its earliest and latest hundredth. 0 without times."""
    pace: float = 0.0
    """The time between two events of a typical node."""
    types: tuple[str, ...] = ()
    """The commonest types, which are measured in more detail. Empty if there is only one."""

    @classmethod
    def of(cls, graph: Graph, run: Run) -> Yardsticks:
        return graph.once(_fit, run)

    @classmethod
    def from_state(cls, state: State) -> Yardsticks:
        amount, span, pace = (float(state[name]) for name in ("amount", "span", "pace"))
        return cls(amount, span, pace, tuple(state["types"].tolist()))

    def to_state(self) -> State:
        return {field.name: np.array(getattr(self, field.name)) for field in fields(self)}

    @property
    def soon(self) -> float:
        """A window in which a typical node seldom has two events."""
        return _with_slack(self.pace / 8)

    @property
    def period(self) -> float:
        """A window in which a typical node has a few."""
        return _with_slack(self.pace * 4)


def _with_slack(window: float) -> float:
    """A gap as long as the window lies within it, however its unit rounds."""
    return window * (1 + 1e-6)


def _fit(graph: Graph, run: Run) -> Yardsticks:
    links = graph.once(counted_links, run)
    amount = span = pace = 0.0
    if links.weights is not None:
        weights = links.weights
        if links.types is not None:
            weights = weights[graph.once(types_with_amounts, run)[links.types]]
        amount = _bounded(_quantiles(weights, [0.1])[0]) if len(weights) else 1.0
    if links.times is not None and (timed := ~np.isnan(links.times)).any():
        times = links.times[timed]
        first, last = _quantiles(times, [0.01, 0.99])
        span = _bounded(last - first or np.ptp(times) or 1.0)
        ends = links.sources[timed], links.targets[timed]
        events = sum(np.bincount(each, minlength=graph.node_count) for each in ends)
        pace = span / float(np.median(np.extract(events, events)))
    if links.types is None:
        return Yardsticks(amount, span, pace)
    commonest = np.argsort(-np.bincount(links.types), kind="stable")[:MAIN_TYPES]
    return Yardsticks(amount, span, pace, tuple(graph.type_names[t] for t in sorted(commonest)))


def _quantiles(values: Array, shares: Sequence[float]) -> list[float]:
    ordered = np.sort(values)  # quicker than numpy's partition
    return [float(ordered[round(share * (len(values) - 1))]) for share in shares]


def _bounded(value: float) -> float:
    return float(np.clip(value, SMALLEST, GREATEST))
