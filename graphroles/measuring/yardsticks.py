"""What the measures take from the graph as a whole, so that no unit of money or time matters."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from ..compute.arrays import Array, State
from ..compute.run import Run
from ..graph.graph import Graph
from .links import counted_links, types_with_amounts
from .traits import MOST_COLUMNS

MAIN_TYPES = 8
TICKS = 128
"""How many ticks make the pace."""
SLACK = 1 + 1e-6
"""A gap as long as a window lies within it, however its unit rounds."""
PACE = TICKS * SLACK
SOON, PERIOD = PACE / 8, PACE * 4
"""Windows in which a typical node seldom has two events, and in which it has a few."""
SMALLEST, GREATEST = 1e-30, 1e30
"""Amounts and spans stay between these, so that float32 can hold them."""


@dataclass(frozen=True)
class Yardsticks:
    """A saved model keeps those of its own graph, and measures other graphs by them."""

    amount: float = 0.0
    """A small amount: a hundredth of the amounts are no larger. 0 without weights."""
    span: float = 0.0
    """The time that the data covers, less its earliest and latest hundredth. 0 without times."""
    pace: float = 0.0
    """The time between two events of a typical node."""
    types: tuple[str, ...] = ()
    """The commonest types, which are measured in more detail. Empty if there is only one."""
    kinds: bool = False
    """Whether there are several kinds of node."""
    attributes: tuple[str, ...] = ()
    """Those that are narrow enough to be measures."""

    @classmethod
    def of(cls, graph: Graph, run: Run) -> Yardsticks:
        return graph.once(_fit, run)

    @classmethod
    def around(cls, graph: Graph, run: Run, nodes: Array) -> Yardsticks:
        """Those of a cut-out in which only `nodes` have all their relationships."""
        return replace(cls.of(graph, run), pace=_span_and_pace(graph, run, nodes)[1])

    @classmethod
    def from_state(cls, state: State) -> Yardsticks:
        amount, span, pace, types, kinds, attributes = (state[f.name].tolist() for f in fields(cls))
        return cls(amount, span, pace, tuple(types), kinds, tuple(attributes))

    def to_state(self) -> State:
        return {field.name: np.array(getattr(self, field.name)) for field in fields(self)}

    @property
    def tick(self) -> float:
        """The unit in which times are measured, and in which the windows are given."""
        return self.pace / TICKS


def _fit(graph: Graph, run: Run) -> Yardsticks:
    span, pace = _span_and_pace(graph, run)
    narrow = [each for each in graph.attributes if 0 < each.matrix.shape[1] <= MOST_COLUMNS]
    return Yardsticks(
        _small_amount(graph, run),
        span,
        pace,
        _commonest_types(graph, run),
        len(graph.kind_names) > 1,
        tuple(each.name for each in narrow),
    )


def _small_amount(graph: Graph, run: Run) -> float:
    if graph.weights is None:
        return 0.0
    links = graph.once(counted_links, run)
    weights = np.asarray(links.weights)
    if links.types is not None:
        weights = weights[graph.once(types_with_amounts, run)[links.types]]
    return _bounded(_quantiles(weights, [0.01])[0]) if len(weights) else 1.0


def _span_and_pace(graph: Graph, run: Run, nodes: Array | None = None) -> tuple[float, float]:
    if not graph.timed:
        return 0.0, 0.0
    links = graph.once(counted_links, run)
    links = links.where(~np.isnan(np.asarray(links.times)))
    if not len(times := np.asarray(links.times)):
        return 0.0, 0.0
    first, last = _quantiles(times, [0.01, 0.99])
    span = _bounded(last - first or np.ptp(times) or 1.0)
    sent, received = (
        np.bincount(ends, minlength=graph.node_count) for ends in (links.sources, links.targets)
    )
    events = sent + received
    if nodes is not None and events[nodes].any():
        events = events[nodes]
    return span, span / float(np.median(events[events > 0]))


def _commonest_types(graph: Graph, run: Run) -> tuple[str, ...]:
    if graph.types is None:
        return ()
    counts = np.bincount(np.asarray(graph.once(counted_links, run).types))
    commonest = np.argsort(-counts, kind="stable")[:MAIN_TYPES]
    return tuple(graph.type_names[code] for code in sorted(commonest))


def _quantiles(values: Array, shares: Sequence[float]) -> list[float]:
    ordered = np.sort(values)  # quicker than numpy's partition
    return [float(ordered[round(share * (len(values) - 1))]) for share in shares]


def _bounded(value: float) -> float:
    return float(np.clip(value, SMALLEST, GREATEST))
