"""A node's measures beside those of its peers: the other nodes of its kind."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..compute.arrays import Array
from ..measuring.measure import Measure, Measures

UNUSUAL = 0.1
"""A value is unusual if at most this share of the peers lie as far out."""
RESTATES = 0.9
"""The rank correlation above which a measure says the same as another."""


@dataclass(frozen=True)
class Unusual:
    measure: str
    value: float
    percentile: float
    """The percentage of the peers with a lower value. Those with the same one count half."""
    usual: float
    """The peers' median."""
    sentence: str


@dataclass(frozen=True, eq=False)
class Peers:
    """The measures of some nodes of one kind."""

    columns: Sequence[Measure]
    ordered: Array
    """A row for each measure, in ascending order."""
    restated: Array
    """For each two measures, whether they rank the peers alike."""

    @classmethod
    def of(cls, measures: Measures, nodes: Array) -> Peers:
        rows = measures.rows(nodes)
        unranked = cls(measures.columns, np.sort(rows.T, axis=1), np.empty(0))
        ranks = np.add(*unranked._shares(rows)) - 1
        ranks /= np.maximum(np.linalg.norm(ranks, axis=0), 1e-9)
        return cls(unranked.columns, unranked.ordered, np.abs(ranks.T @ ranks) > RESTATES)

    def percentiles(self, rows: Array) -> Array:
        """For each value of some nodes' measures."""
        percent: Array = 50 * np.add(*self._shares(rows))
        return percent

    def most_unusual(self, rows: Array, count: int) -> Array:
        """For each row, the places of up to `count` measures, the most unusual first, then -1.

        Of measures that say the same, only the first is taken.
        """
        below, up_to = self._shares(rows)
        tails = np.minimum(up_to, 1 - below)  # the share of the peers as far out as the value
        # Beyond all peers, what lies the furthest from their median comes first.
        gaps = np.column_stack(
            [
                np.abs(x.scaled(rows[:, at]) - x.scaled(self.usual[at]))
                for at, x in enumerate(self.columns)
            ]
        )
        order = np.where(tails <= UNUSUAL, tails + 1e-4 / (1 + gaps), np.inf)
        chosen = np.full((len(rows), count), -1)
        for rank in range(count):
            best = order.argmin(axis=1)
            found = np.isfinite(order[np.arange(len(rows)), best])
            chosen[found, rank] = best[found]
            order[self.restated[best] | (best[:, None] == np.arange(len(self.columns)))] = np.inf
        return chosen

    def unusual(self, row: Array, count: int) -> list[Unusual]:
        """One node's `most_unusual` measures, in words too."""
        percentiles, found = self.percentiles(row[None])[0], []
        for at in self.most_unusual(row[None], count)[0]:
            if at >= 0:
                column, value, usual = self.columns[at], float(row[at]), float(self.usual[at])
                sentence = f"{column.said(column.shown(value))} (usual: {column.shown(usual)})"
                percentile = round(float(percentiles[at]), 1)
                found.append(Unusual(column.name, _tidy(value), percentile, _tidy(usual), sentence))
        return found

    @property
    def usual(self) -> Array:
        return self.ordered[:, (self.ordered.shape[1] - 1) // 2]

    def _shares(self, rows: Array) -> tuple[Array, Array]:
        """For each value, the shares of the peers below it, and not above it."""
        below, up_to = (
            np.column_stack(
                [own.searchsorted(rows[:, at], side) for at, own in enumerate(self.ordered)]
            )
            for side in ("left", "right")
        )
        return below / self.ordered.shape[1], up_to / self.ordered.shape[1]


def of_own_links(measures: Measures) -> Measures:
    """The measures that follow from a node's own relationships alone."""

    def is_own(column: Measure) -> bool:
        if column.topic == "flow":
            return column.unit != "count"  # cycles and fans lead through other nodes
        return column.name == "degree" or column.topic not in ("shape", "kinds", "attributes")

    return measures.only(each.name for each in measures.columns if not each.hops and is_own(each))


def _tidy(value: float) -> float:
    return float(f"{value:.7g}")
