"""Gives every node a role, starting from an earlier run's roles where there are some."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..compute.arrays import Array
from .clustering import nearest_centres
from .crowds import Crowd, fit_centres
from .lineage import Assignment, Centre, Membership
from .oddness import outlier_scores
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
    scores = np.empty(len(subject.nodes), np.float32)
    for crowd in crowds:
        own = np.flatnonzero([centre.kind == crowd.kind for centre in centres])
        choices = [centres[place] for place in own]
        nearest, scores[crowd.rows] = _place(crowd, choices, homes.get(crowd.kind))
        clusters[crowd.rows] = own[nearest]

    lineage = start.lineage.continued(fixed, fitted, clusters, start.roles)
    roles = np.array([lineage.numbers[centre.fingerprint] for centre in centres])[clusters]
    return Assignment(
        lineage=lineage.with_roles(describe(subject, roles, scores, start.lineage.roles)),
        roles=roles,
        centres=centres,
        outlier_scores=scores,
        earlier=start.roles,
    )


def _place(crowd: Crowd, centres: Sequence[Centre], homes: Array | None) -> tuple[Array, Array]:
    """Each node's centre and its outlier score. `homes` has each group's earlier centre."""
    subject, leaders = crowd.subject, crowd.rows[crowd.groups.leaders]
    homes = np.full(len(leaders), -1) if homes is None else homes
    shared = subject.embedding.vectors, leaders, centres, homes
    blocks = subject.run.map(_place_block, len(leaders), *shared, label="Assigning roles")
    nearest, scores = (np.concatenate(part) for part in zip(*blocks, strict=True))
    return nearest[crowd.groups.of_node], scores[crowd.groups.of_node]


def _place_block(
    block: slice, vectors: Any, rows: Array, centres: Sequence[Centre], homes: Array
) -> tuple[Array, Array]:
    own, homes = vectors[rows[block]], homes[block]
    middles = np.array([centre.vector for centre in centres])
    clusters, distances = nearest_centres(own, middles)
    leaving = np.flatnonzero((homes >= 0) & (homes != clusters))
    from_home = np.linalg.norm(own[leaving] - middles[homes[leaving]], axis=1)
    staying = leaving[from_home < LOYALTY * distances[leaving]]
    clusters[staying] = homes[staying]
    scores = np.empty(len(own), np.float32)
    for cluster in np.unique(clusters):
        scores[clusters == cluster] = outlier_scores(own[clusters == cluster], centres[cluster])
    return clusters, scores
