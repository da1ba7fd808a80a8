"""Gives every node a role, starting from an earlier run's roles where there are some."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from ..compute.arrays import Array, Matrix
from .clustering import Points, better_centres, nearest_centres
from .profiles import describe
from .records import Assignment, Previous

if TYPE_CHECKING:
    from ..result import Result

SAMPLE_SIZE = 6000
SAME_ROLE_OVERLAP = 0.3
"""The share of two roles' combined members that they must have in common to share a number."""
LOYALTY = 1.15
"""A node leaves its role once that centre is this many times as far as the nearest."""
OUTLYING = 3.0
"""A node this many times its role's usual distance from the centre scores 0.5."""


def assign_roles(result: Result, previous: Previous | None) -> Assignment:
    groups, model = result.embedding.groups, result.applied
    earlier = previous.roles[result.nodes] if previous else np.full(len(result.nodes), -1)
    homes = np.full(len(groups.leaders), -1)
    if model and model.profiles and result.role_count == "auto":
        centres, radii, known = model.centres, model.radii, model.profiles
    else:
        centres, radii, homes = _fit_centres(result, earlier)
        model, known = None, previous.profiles if previous else []

    shared = result.embedding.vectors, groups.leaders, centres, homes
    blocks = result.run.map(_assign_block, len(groups.leaders), *shared, label="Assigning roles")
    clusters, distances = (
        np.concatenate(part)[groups.of_node] for part in zip(*blocks, strict=True)
    )
    taken = previous.next_number if previous else 0
    if model:
        numbers = np.array([role.number for role in known])
    else:
        numbers = match_numbers(clusters, len(centres), earlier, taken)
    roles = numbers[clusters]
    profiles = describe(result, roles, distances, known)
    kept = [numbers.tolist().index(role.number) for role in profiles]
    return Assignment(
        roles=roles,
        outlier_scores=distances**2 / (distances**2 + radii[clusters] ** 2),
        previous_roles=np.where(earlier == roles, -1, earlier),
        profiles=profiles,
        centres=centres[kept],
        radii=radii[kept],
        next_number=max(taken, int(numbers.max()) + 1),
        follows=previous.run if previous else None,
    )


def _assign_block(
    block: slice, vectors: Any, rows: Array, centres: Array, homes: Array
) -> tuple[Array, Array]:
    own, homes = vectors[rows[block]], homes[block]
    clusters, distances = nearest_centres(own, centres)
    leaving = np.flatnonzero((homes >= 0) & (homes != clusters))
    from_home = np.linalg.norm(own[leaving] - centres[homes[leaving]], axis=1)
    stay = from_home < LOYALTY * distances[leaving]
    clusters[leaving[stay]], distances[leaving[stay]] = homes[leaving[stay]], from_home[stay]
    return clusters, distances


def _fit_centres(result: Result, earlier: Array) -> tuple[Array, Array, Array]:
    """The centres, their radii, and the centre (or -1) that each group of nodes had before."""
    embedding = result.embedding
    groups, count = embedding.groups, None if result.role_count == "auto" else result.role_count
    assert not isinstance(count, str)
    chosen, nodes, crowds = groups.cover(embedding.strata, SAMPLE_SIZE)
    # A kind of node counts by the root of its number, so that crowds don't drown the few.
    tempered = nodes / np.sqrt(crowds) if result.recipe.method.finds == "roles" else nodes
    points = Points(embedding.vectors[groups.leaders[chosen]], tempered)
    former, warm = np.empty(0, int), points.vectors[:0]
    if earlier.max() >= 0:
        votes = _overlaps(groups.of_node, len(groups.sizes), earlier)[chosen].toarray()
        former = np.flatnonzero(votes.any(axis=0))
        warm = points.means(votes / groups.sizes[chosen, None])
    fresh = better_centres(points, count, result.run.seed, warm)
    if fresh is not None:
        return fresh, _radii(points, nodes, fresh), np.full(len(groups.sizes), -1)
    places = np.full(earlier.max() + 2, -1)  # the last is for the earlier role -1
    places[former] = np.arange(len(warm))
    highest, lowest = groups.largest(places[earlier]), -groups.largest(-places[earlier])
    return warm, _radii(points, nodes, warm), np.where(highest == lowest, highest, -1)


def _radii(points: Points, nodes: Array, centres: Array) -> Array:
    clusters, distances = nearest_centres(points.vectors, centres)
    mass = np.bincount(clusters, nodes, len(centres))
    usual = np.bincount(clusters, nodes * distances**2, len(centres)) / np.maximum(mass, 1)
    # Where a role's members are all alike, a slight difference is still no outlier.
    slight = 0.01 * points.variance / points.weights.sum() or 1.0
    return np.asarray(OUTLYING * np.sqrt(usual + slight), np.float32)


def match_numbers(clusters: Array, count: int, earlier: Array, first_free: int) -> Array:
    """A cluster takes the number of the earlier role that it continues, or one never used."""
    numbers = np.full(count, -1)
    common = _overlaps(clusters, count, earlier).toarray()
    either = common.sum(axis=0) + common.sum(axis=1, keepdims=True) - common
    overlaps = common / np.maximum(either, 1)
    for cluster, number in zip(*linear_sum_assignment(-overlaps), strict=True):
        if overlaps[cluster, number] >= SAME_ROLE_OVERLAP:
            numbers[cluster] = number
    largest_first = np.argsort(-np.bincount(clusters, minlength=count), kind="stable")
    new = largest_first[numbers[largest_first] < 0]
    numbers[new] = first_free + np.arange(len(new))
    return numbers


def _overlaps(groups: Array, count: int, earlier: Array) -> Matrix:
    """How many nodes of each group had each earlier role."""
    known = np.flatnonzero(earlier >= 0)
    cells = np.ones(len(known)), (groups[known], earlier[known])
    return sparse.csr_array(cells, (count, max(earlier.max(), 0) + 1))
