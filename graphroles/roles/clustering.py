"""k-means on a weighted sample, and the choice of how many roles there are."""

import warnings
from dataclasses import dataclass

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from ..compute.arrays import Array
from ..compute.threads import single_threaded_libraries

FINE_CLUSTERS = 48
FEWEST_ROLES, MOST_ROLES = 4, 24
RESOLUTION = 0.004
"""The share of the total variance that is too fine to be worth another role."""
ROLE_PRICE, HIGHEST_PRICE = 1.25, 0.1
"""By how much another role must cut the logarithm of the variance: relatively, and at most."""
REFIT_GAIN = 0.4
"""How much lower a fresh clustering's cost must be for the earlier roles to be given up."""


@dataclass(frozen=True, eq=False)
class Points:
    vectors: Array
    weights: Array

    @property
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


def nearest_centres(vectors: Array, centres: Array) -> tuple[Array, Array]:
    origin = centres.mean(axis=0)  # small differences between long vectors would be lost
    vectors, centres = vectors - origin, centres - origin
    nearest = (np.square(centres).sum(axis=1) / 2 - vectors @ centres.T).argmin(axis=1)
    vectors -= centres[nearest]
    return nearest, np.sqrt(np.einsum("ij,ij->i", vectors, vectors))


def better_centres(points: Points, count: int | None, seed: int, earlier: Array) -> Array | None:
    """Cut finely, merge by Ward's rule down to `count` or to the best number, then refine.

    None if there are `earlier` centres that fit the points nearly as well.
    """
    fine = _k_means(points, max(FINE_CLUSTERS, 2 * (count or 0)), seed, max_iter=5)
    centres, total = points.means(fine), points.variance or 1
    levels, losses = _ward(centres, points.weights @ fine)
    misfits = np.log((points.variance_around(centres) + losses) / total + RESOLUTION)
    # Another role must explain more than the average one does on the way to the fine cut.
    price = min(ROLE_PRICE * (misfits[0] - misfits[-1]) / FINE_CLUSTERS, HIGHEST_PRICE)
    if count is None:
        costs = misfits + price * _burden(np.arange(len(centres)) + 1)
        fewest = min(FEWEST_ROLES, len(centres))
        best = fewest + int(costs[fewest - 1 : MOST_ROLES].argmin())
    else:
        best = min(count, len(centres))
    start = points.means(_one_hot(levels[best - 1][fine.argmax(axis=1)]))
    # Run to a fixed point, so that a rerun from these roles changes nothing.
    fresh = points.means(_k_means(points, len(start), seed, init=start, tol=0, max_iter=300))

    def cost(centres: Array) -> float:
        misfit = np.log(points.variance_around(centres) / total + RESOLUTION)
        return float(misfit + price * _burden(len(centres)))

    comparable = len(earlier) == len(fresh) or (count is None and len(earlier) > 0)
    return None if comparable and cost(earlier) < cost(fresh) + REFIT_GAIN else fresh


def _burden(count: Array | int) -> Array:
    """Beyond a dozen, each further role is twice as hard to keep in mind."""
    burden: Array = count + np.maximum(count - 12, 0)
    return burden


def _one_hot(labels: Array) -> Array:
    members: Array = labels[:, None] == np.unique(labels)
    return members


def _k_means(points: Points, count: int, seed: int, **options: object) -> Array:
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
