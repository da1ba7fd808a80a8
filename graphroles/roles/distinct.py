"""Joins clusters that nobody could tell apart, as when k-means has cut up a uniform crowd."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ..compute.arrays import Array
from ..measuring.measure import Measure
from .clustering import Hierarchy

UNIFORM_RATIO, UNIFORM_SHARE = np.log(3.5), 0.3
"""In a uniform crowd, most members' own counts and amounts, and their shape, lie this close."""
NOTICEABLE_RATIO, NOTICEABLE_SHARE = np.log(1.25), 0.05
FEWEST_PIECES, LEAST_SHARE = 3, 1 / 3
"""Of a crowd: its clusters, and its share of the nodes. Two similar clusters may be
two steps of a long scale."""


@dataclass(frozen=True, eq=False)
class _Ranges:
    """For each cluster and scaled measure: the median, and the range of the middle 60%."""

    columns: Sequence[Measure]
    lows: Array
    medians: Array
    highs: Array

    def one_crowd(self, pair: list[int]) -> bool:
        """Whether both vary by chance, within the same narrow bounds."""
        lows, highs = self.lows[pair], self.highs[pair]
        widest = np.array([_widest(column) for column in self.columns])
        tallies = np.array([not x.hops and x.topic in ("counts", "types") for x in self.columns])
        one_lacks = tallies & (highs.min(axis=0) == 0) & (lows.max(axis=0) > 0)
        regular = (lows[:, 0] == highs[:, 0]).any()  # by the degree
        spans = np.maximum((highs - lows).max(axis=0), np.ptp(self.medians[pair], axis=0))
        return not (regular or one_lacks.any() or (spans > widest).any())

    def indistinct(self, pair: list[int]) -> bool:
        """Whether no measure has the two apart by enough to be noticed."""
        least = [NOTICEABLE_RATIO if x.logarithmic else NOTICEABLE_SHARE for x in self.columns]
        apart = self.lows[pair].max(axis=0) >= self.highs[pair].min(axis=0)
        return not (apart & (np.ptp(self.medians[pair], axis=0) >= least)).any()


def distinct_clusters(
    hierarchy: Hierarchy, labels: Array, sizes: Array, columns: Sequence[Measure], scaled: Array
) -> Array:
    """The points' clusters after joining like ones. `scaled` has the points' measures."""
    points, near = hierarchy.points, [at for at, each in enumerate(columns) if each.hops <= 1]
    centres, scaled = points.centres(labels), scaled[:, near]
    quantiles = [
        _quantiles(scaled[labels == x], points.weights[labels == x]) for x in range(len(centres))
    ]
    ranges = _Ranges([columns[at] for at in near], *np.transpose(quantiles, (1, 0, 2)))
    joined = np.arange(len(centres))
    shares = np.bincount(labels, sizes) / sizes.sum()
    crowds = [
        group
        for group in _groups(centres, ranges.one_crowd)
        if len(group) >= FEWEST_PIECES and shares[group].sum() >= LEAST_SHARE
    ]
    # The six measures of a bare shape are too few to call two clusters the same.
    twins = _groups(centres, ranges.indistinct) if hierarchy.rich else []
    for group in crowds + twins:
        joined[np.isin(joined, joined[group])] = joined[group].min()
    return labels if len(set(joined)) == len(centres) else hierarchy.refined(joined[labels])


def _widest(column: Measure) -> float:
    if column.hops == 0 and column.unit in ("count", "amount"):
        return float(UNIFORM_RATIO)
    return UNIFORM_SHARE if column.hops == 0 and column.topic == "shape" else np.inf


def _quantiles(values: Array, weights: Array) -> Array:
    drawn = np.searchsorted(np.cumsum(weights), np.linspace(0.005, 0.995, 100) * weights.sum())
    return np.sort(values[drawn], axis=0)[[20, 50, 80]]


def _groups(centres: Array, alike: Callable[[list[int]], bool]) -> list[list[int]]:
    """Groups of clusters in which every two are alike. The closest are joined first."""
    pairs = [pair for pair in combinations(range(len(centres)), 2) if alike(list(pair))]
    pairs.sort(key=lambda pair: float(np.linalg.norm(centres[pair[0]] - centres[pair[1]])))
    group_of, linked = {cluster: [cluster] for cluster in range(len(centres))}, set(pairs)
    for first, second in pairs:
        union = sorted({*group_of[first], *group_of[second]})
        if linked.issuperset(combinations(union, 2)):
            group_of |= dict.fromkeys(union, union)
    return [group for cluster, group in group_of.items() if cluster == group[0]]
