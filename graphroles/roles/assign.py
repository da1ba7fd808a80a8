"""Gives every node a role, starting from an earlier run's roles where there are some."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..compute.arrays import Array
from .clustering import nearest_centres
from .crowds import Crowd, fit_centres
from .lineage import Assignment, Centre, Membership
from .profiles import describe
from .subject import Subject

LOYALTY = 1.15
"""A node leaves its role once that centre is this many times as far as the nearest."""


def assign_roles(
    subject: Subject, count: int | None, fixed: Sequence[Centre], start: Membership
) -> Assignment:
    """About `count` roles, or as many as fit best, numbered so that they continue `start`.

    `fixed` are a model's centres. Only a kind of node that has none among them is clustered.
    """
    by_kind = fixed[0].kind is not None if fixed else subject.by_kind
    parts = subject.rows_by_kind() if by_kind else {None: np.arange(len(subject.nodes))}
    crowds = [Crowd(subject, kind, rows, start.roles[rows]) for kind, rows in parts.items()]
    unfitted = [crowd for crowd in crowds if all(each.kind != crowd.kind for each in fixed)]
    fitted, homes = fit_centres(unfitted, count)
    fitted = start.steadied(fitted)
    centres = [*fixed, *fitted]

    clusters = np.empty(len(subject.nodes), np.int64)
    distances = np.empty(len(subject.nodes), np.float32)
    for crowd in crowds:
        own = np.flatnonzero([centre.kind == crowd.kind for centre in centres])
        vectors = np.array([centres[place].vector for place in own])
        nearest, distances[crowd.rows] = _place(crowd, vectors, homes.get(crowd.kind))
        clusters[crowd.rows] = own[nearest]

    lineage = start.lineage.continued(fixed, fitted, clusters, start.roles)
    roles = np.array([lineage.numbers[centre.fingerprint] for centre in centres])[clusters]
    radii = np.array([centre.radius for centre in centres], np.float32)[clusters]
    return Assignment(
        lineage=lineage.with_roles(describe(subject, roles, distances, start.lineage.roles)),
        roles=roles,
        centres=centres,
        outlier_scores=distances**2 / (distances**2 + radii**2),
        earlier=start.roles,
    )


def _place(crowd: Crowd, centres: Array, homes: Array | None) -> tuple[Array, Array]:
    """Each node's centre and its distance from it. `homes` has each group's earlier centre."""
    subject, leaders = crowd.subject, crowd.rows[crowd.groups.leaders]
    homes = np.full(len(leaders), -1) if homes is None else homes
    shared = subject.embedding.vectors, leaders, centres, homes
    blocks = subject.run.map(_place_block, len(leaders), *shared, label="Assigning roles")
    nearest, distances = (np.concatenate(part) for part in zip(*blocks, strict=True))
    return nearest[crowd.groups.of_node], distances[crowd.groups.of_node]


def _place_block(
    block: slice, vectors: Any, rows: Array, centres: Array, homes: Array
) -> tuple[Array, Array]:
    own, homes = vectors[rows[block]], homes[block]
    clusters, distances = nearest_centres(own, centres)
    leaving = np.flatnonzero((homes >= 0) & (homes != clusters))
    from_home = np.linalg.norm(own[leaving] - centres[homes[leaving]], axis=1)
    stay = from_home < LOYALTY * distances[leaving]
    clusters[leaving[stay]], distances[leaving[stay]] = homes[leaving[stay]], from_home[stay]
    return clusters, distances
