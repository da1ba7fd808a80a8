"""k-means on a weighted sample, and the choice of how many roles there are."""

import warnings
from dataclasses import dataclass

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from ..arrays import Array
from ..threads import single_threaded_libraries

FINE_CLUSTERS = 48
FEWEST_ROLES, MOST_ROLES = 4, 24
RESOLUTION = 0.01
"""The share of the total variance that is too fine to be worth another role."""
ROLE_PRICE = 0.08
"""By how much, as a logarithm, another role must cut the remaining variance."""


@dataclass(frozen=True, eq=False)
class Points:
    vectors: Array
    weights: Array

    @property
    def variance(self) -> float:
        centre = np.average(self.vectors, axis=0, weights=self.weights).astype(np.float32)
        return float(self.weights @ np.square(self.vectors - centre).sum(axis=1))

    def cost(self, centres: Array) -> float:
        """What `fresh_centres` minimises, for comparing its answer with another."""
        left = self.weights @ nearest_centres(self.vectors, centres)[1] ** 2
        return float(_cost(left, self.variance, len(centres)))

    def means(self, shares: Array) -> Array:
        """The centre of each column's members. `shares` says how much each point is a member."""
        mass = shares * self.weights[:, None]
        mass = mass[:, mass.any(axis=0)]
        return ((mass / mass.sum(axis=0)).T @ self.vectors).astype(np.float32)


def nearest_centres(vectors: Array, centres: Array) -> tuple[Array, Array]:
    origin = centres.mean(axis=0)  # small differences between long vectors would be lost
    vectors, centres = vectors - origin, centres - origin
    nearest = (np.square(centres).sum(axis=1) / 2 - vectors @ centres.T).argmin(axis=1)
    vectors -= centres[nearest]
    return nearest, np.sqrt(np.einsum("ij,ij->i", vectors, vectors))


def fresh_centres(points: Points, count: int | None, seed: int) -> Array:
    """Cut finely, merge by Ward's rule down to `count` or to the best number, then refine."""
    fine = _k_means(points, max(FINE_CLUSTERS, 2 * (count or 0)), seed, max_iter=5)
    shares = fine[:, None] == np.unique(fine)
    centres = points.means(shares)
    left = points.weights @ np.square(points.vectors - centres[shares.argmax(axis=1)]).sum(axis=1)
    levels, losses = _ward(centres, points.weights @ shares)
    if count is None:
        counts = np.arange(1, len(centres) + 1)
        costs = _cost(left + losses, points.variance, counts)
        allowed = (counts >= min(FEWEST_ROLES, len(centres))) & (counts <= MOST_ROLES)
        count = int(counts[allowed][costs[allowed].argmin()])
    merged = levels[min(count, len(centres)) - 1][shares.argmax(axis=1)]
    start = points.means(merged[:, None] == np.unique(merged))
    # Run to a fixed point, so that a rerun from these roles changes nothing.
    final = _k_means(points, len(start), seed, init=start, tol=0, max_iter=300)
    return points.means(final[:, None] == np.unique(final))


def _cost(left: Array | float, variance: float, counts: Array | int) -> Array:
    cost: Array = np.log(left / (variance or 1) + RESOLUTION) + ROLE_PRICE * counts
    return cost


def _k_means(points: Points, count: int, seed: int, **options: object) -> Array:
    model = KMeans(min(count, len(points.vectors)), n_init=1, random_state=seed, **options)
    with single_threaded_libraries(), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # fewer distinct points than clusters
        labels: Array = model.fit(points.vectors, sample_weight=points.weights).labels_
    return labels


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
