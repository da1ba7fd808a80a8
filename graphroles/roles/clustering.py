"""k-means on a weighted sample, and the choice of how many roles there are."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..compute.arrays import Array
from ..compute.threads import single_threaded_libraries

FINE_CLUSTERS = 48
FEWEST_ROLES = 4
RESOLUTION = 0.004
"""The share of the total variance that is too fine to be worth another role."""
ROLE_PRICE, HIGHEST_PRICE = 1.25, 0.1
"""By how much another role must cut the logarithm of the variance: relatively, and at most."""


@dataclass(frozen=True, eq=False)
class Points:
    vectors: Array
    weights: Array

    @cached_property
    def variance(self) -> float:
        centre = np.average(self.vectors, axis=0, weights=self.weights).astype(np.float32)
        return float(self.weights @ np.square(self.vectors - centre).sum(axis=1))

    def variance_around(self, centres: Array) -> float:
        return float(self.weights @ nearest_centres(self.vectors, centres)[1] ** 2)

    def means(self, shares: Array) -> Array:
        """The centre of each column's members. `shares` says how much each point is a member."""
        mass = shares * self.weights[:, None]
        mass = mass[:, mass.any(axis=0)]
        return np.asarray((mass / mass.sum(axis=0)).T @ self.vectors, np.float32)

    def centres(self, clusters: Array) -> Array:
        return self.means(_one_hot(clusters))

    def stressing(self, values: Array, stress: float) -> Points:
        """The points, with the directions that predict `values` counted again, `stress` times."""
        shares = self.weights / self.weights.sum()
        root = np.sqrt(shares)[:, None]
        vectors, values = (x - shares @ x for x in (self.vectors, values))
        predicted = vectors @ np.linalg.lstsq(vectors * root, values * root, rcond=1e-3)[0]
        if (variance := float(self.weights @ np.square(predicted).sum(axis=1))) < 1e-9:
            return self
        predicted *= np.sqrt(stress * self.variance / variance)
        return Points(np.hstack([vectors, predicted], dtype=np.float32), self.weights)


def nearest_centres(vectors: Array, centres: Array) -> tuple[Array, Array]:
    origin = centres.mean(axis=0)  # small differences between long vectors would be lost
    vectors, centres = vectors - origin, centres - origin
    nearest = (np.square(centres).sum(axis=1) / 2 - vectors @ centres.T).argmin(axis=1)
    vectors -= centres[nearest]
    return nearest, np.sqrt(np.einsum("ij,ij->i", vectors, vectors))


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """A fine cut of the points, merged by Ward's rule down to any number of clusters."""

    points: Points
    seed: int
    fine: Array
    """The fine cluster of each point."""
    levels: list[Array]
    variances: Array
    """Item `k - 1` is what remains around `k` clusters."""
    rich: bool
    """Whether the points hold more than a bare shape, and so differ in many more ways."""

    @classmethod
    def of(cls, points: Points, fine_count: int, seed: int, rich: bool) -> Hierarchy:
        fine = _k_means(points, fine_count, seed, max_iter=5)
        centres = points.means(fine)
        levels, losses = _ward(centres, points.weights @ fine)
        return cls(
            points,
            seed,
            fine.argmax(axis=1),
            levels,
            points.variance_around(centres) + losses,
            rich,
        )

    def best_count(self, most: int) -> int:
        costs = self._cost(self.variances, np.arange(len(self.levels)) + 1)
        fewest = min(FEWEST_ROLES, len(self.levels), most)
        return fewest + int(costs[fewest - 1 : most].argmin())

    def clusters(self, count: int) -> Array:
        """The cluster of each point, among up to `count`."""
        return self.refined(self.levels[min(count, len(self.levels)) - 1][self.fine])

    def refined(self, clusters: Array) -> Array:
        """The clusters at which k-means ends, if it starts from these."""
        start = self.points.centres(clusters)
        members = _k_means(self.points, len(start), self.seed, init=start, tol=0, max_iter=300)
        refined: Array = members.argmax(axis=1)
        return refined

    def cost(self, clusters: Array) -> float:
        """How badly the clusters fit the points, plus a price for each."""
        centres, places = self.points.centres(clusters), np.unique(clusters, return_inverse=True)[1]
        variance = self.points.weights @ np.square(self.points.vectors - centres[places]).sum(
            axis=1
        )
        return float(self._cost(variance, len(centres)))

    def _cost(self, variances: Array, counts: Array | int) -> Array:
        def misfit(variance: Array) -> Array:
            logarithm: Array = np.log(variance / (self.points.variance or 1) + RESOLUTION)
            return logarithm

        # Another role must explain more than the average one does on the way to the fine cut.
        gain = misfit(self.variances[0]) - misfit(self.variances[-1])
        # What even that cut leaves is noise in a bare shape, and else variety that lowers the bar.
        explained = 1 - self.rich * self.variances[-1] / (self.points.variance or 1)
        price = min(ROLE_PRICE * float(gain * explained**2) / FINE_CLUSTERS, HIGHEST_PRICE)
        # Beyond a dozen or so, each further role is twice as hard to keep in mind.
        burden = counts + np.maximum(counts - (16 if self.rich else 12), 0)
        costs: Array = misfit(variances) + price * burden
        return costs


def share_out(count: int, hierarchies: Sequence[Hierarchy]) -> list[int]:
    """One cluster for each hierarchy, and the rest of `count` where they explain the most."""
    gains = [
        (-gain, place)
        for place, hierarchy in enumerate(hierarchies)
        for gain in np.minimum.accumulate(-np.diff(hierarchy.variances))
    ]
    further = Counter(place for _, place in sorted(gains)[: max(count - len(hierarchies), 0)])
    return [1 + further[place] for place in range(len(hierarchies))]


def _one_hot(labels: Array) -> Array:
    members: Array = labels[:, None] == np.unique(labels)
    return members


def _k_means(points: Points, count: int, seed: int, **options: object) -> Array:
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    model = KMeans(min(count, len(points.vectors)), n_init=1, random_state=seed, **options)
    with single_threaded_libraries(), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # fewer distinct points than clusters
        return _one_hot(model.fit(points.vectors, sample_weight=points.weights).labels_)


def _ward(centres: Array, masses: Array) -> tuple[list[Array], Array]:
    """Item `k - 1` of each: the centres' grouping into `k` clusters, and the variance that adds.

    scipy's linkage takes no weights, and ten hubs must not count as much as a million leaves.
    """
    masses, groups = masses.copy(), np.arange(len(centres))
    wide = centres.astype(float)
    norms = np.square(wide).sum(axis=1)
    losses = np.maximum(norms + norms[:, None] - 2 * wide @ wide.T, 0)
    losses *= np.outer(masses, masses) / np.add.outer(masses, masses)
    np.fill_diagonal(losses, np.inf)
    levels, added = [groups], [0.0]
    for _ in range(len(centres) - 1):
        kept, gone = np.unravel_index(losses.argmin(), losses.shape)
        loss = losses[kept, gone]
        joined = (masses + masses[kept]) * losses[kept] + (masses + masses[gone]) * losses[gone]
        masses[kept] += masses[gone]
        losses[kept] = losses[:, kept] = (joined - masses * loss) / (masses + masses[kept])
        losses[gone] = losses[:, gone] = np.inf
        levels.append(np.where(levels[-1] == gone, kept, levels[-1]))
        added.append(added[-1] + loss)
    return levels[::-1], np.array(added[::-1])
