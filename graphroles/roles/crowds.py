"""Finds the centres of roles: for each kind of node apart, and on a sample."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import sqrt

import numpy as np

from ..compute.arrays import Array
from ..compute.groups import Groups
from ..measuring.measure import Measure
from .clustering import FINE_CLUSTERS, Hierarchy, Points, nearest_centres, share_out
from .distinct import distinct_clusters
from .lineage import Centre, overlaps
from .oddness import centre_of
from .subject import Subject

SAMPLE_SIZE, MOST_MEASURES = 6000, 256
MOST_ROLES, MOST_OF_MANY_KINDS = 24, 3
REFIT_GAIN = 0.4
"""How much lower a fresh clustering's cost must be for the earlier roles to be given up."""
OWN_TOPICS, OWN_STRESS = ("counts", "types", "amounts"), 0.5
SLIGHT = 0.003


@dataclass(frozen=True, eq=False)
class Crowd:
    """Nodes that are clustered together: those of one kind, or all."""

    subject: Subject
    kind: str | None
    rows: Array
    earlier: Array

    @cached_property
    def groups(self) -> Groups:
        return self.subject.embedding.groups.within(self.rows)

    @cached_property
    def _cover(self) -> tuple[Array, Array, Array]:
        embedding = self.subject.embedding
        strata = embedding.strata[embedding.groups.of_node[self.rows[self.groups.leaders]]]
        return self.groups.cover(strata, SAMPLE_SIZE)

    @property
    def sizes(self) -> Array:
        """How many nodes each point stands for."""
        return self._cover[1]

    @cached_property
    def points(self) -> Points:
        chosen, nodes, crowds = self._cover
        # A class of node counts by the root of its number, so that crowds don't drown the few.
        weights = nodes if self.subject.communities else nodes / np.sqrt(crowds)
        return Points(
            self.subject.embedding.vectors[self.rows[self.groups.leaders[chosen]]], weights
        )

    @cached_property
    def measured(self) -> tuple[Sequence[Measure], Array]:
        """The measures of the points, scaled. Of hundreds of types, only the commoner count."""
        table, rows = self.subject.measures, self.rows[self.groups.leaders[self._cover[0]]]
        scaled = table.scaled_rows(self.subject.nodes[rows])
        having = np.count_nonzero(scaled, axis=0)
        kept = np.sort(np.argsort(-having, kind="stable")[:MOST_MEASURES])
        return [table.columns[at] for at in kept], scaled[:, kept]

    def hierarchy(self, fine_count: int) -> Hierarchy:
        """A role is above all what a node itself does, so its counts and amounts stand out."""
        points, seed = self.points, self.subject.run.seed
        own = [not x.hops and x.topic in OWN_TOPICS for x in self.measured[0]]
        if rich := any(own) and not self.subject.communities:
            points = points.stressing(self.measured[1][:, own], OWN_STRESS)
        return Hierarchy.of(points, fine_count, seed, rich)

    def earlier_centres(self) -> tuple[Array, Array]:
        """The means of the earlier roles in this embedding, and each group's one of them or -1."""
        if self.earlier.max() < 0:
            return self.points.vectors[:0], np.empty(0, int)
        groups, chosen = self.groups, self._cover[0]
        votes = overlaps(groups.of_node, len(groups.sizes), self.earlier)[chosen].toarray()
        places = np.full(self.earlier.max() + 2, -1)  # the last is for the earlier role -1
        former = np.flatnonzero(votes.any(axis=0))
        places[former] = np.arange(len(former))
        highest = groups.largest(places[self.earlier])
        lowest = -groups.largest(-places[self.earlier])
        means = self.points.means(votes / groups.sizes[chosen, None])
        return means, np.where(highest == lowest, highest, -1)

    def centres(self, vectors: Array) -> list[Centre]:
        points = self.points
        clusters = nearest_centres(points.vectors, vectors)[0]
        # Where a role's members are all alike, a slight difference is still no outlier.
        slight = SLIGHT * points.variance / points.weights.sum() or 1.0
        return [
            centre_of(vector, points.vectors[own], self.sizes[own], slight, self.kind)
            for vector, own in zip(
                vectors, np.arange(len(vectors))[:, None] == clusters, strict=True
            )
        ]


def fit_centres(
    crowds: Sequence[Crowd], count: int | None
) -> tuple[list[Centre], dict[str | None, Array]]:
    """The centres of all crowds, and for those that keep their earlier ones, each group's."""
    fine = max(FINE_CLUSTERS, 2 * (count or 0))
    hierarchies = [crowd.hierarchy(fine) for crowd in crowds]
    earlier = [crowd.earlier_centres() for crowd in crowds]
    if count is None:
        pairs = zip(crowds, hierarchies, strict=True)
        counts = [each.best_count(_most_roles(crowd, len(crowds))) for crowd, each in pairs]
    else:
        counts = [len(means) for means, _ in earlier]
        if sum(counts) != count or 0 in counts:
            counts = share_out(count, hierarchies)
    centres, homes = [], {}
    for crowd, hierarchy, wanted, (means, home) in zip(
        crowds, hierarchies, counts, earlier, strict=True
    ):
        clusters = hierarchy.clusters(wanted)
        if count is None and not crowd.subject.communities:
            clusters = distinct_clusters(hierarchy, clusters, crowd.sizes, *crowd.measured)
        vectors = crowd.points.centres(clusters)
        if len(means) == len(vectors) or (count is None and len(means) > 0):
            kept = nearest_centres(crowd.points.vectors, means)[0]
            if hierarchy.cost(kept) < hierarchy.cost(clusters) + REFIT_GAIN:
                vectors, homes[crowd.kind] = means, home
        centres += crowd.centres(vectors)
    return centres, homes


def _most_roles(crowd: Crowd, kinds: int) -> int:
    """The more kinds of node there are, the fewer roles of each can be kept in mind."""
    if crowd.kind is None:
        return MOST_ROLES
    by_size = max(len(crowd.rows).bit_length() - 2, 1)  # one more for each doubling
    return min(max(int(MOST_ROLES / sqrt(kinds)), MOST_OF_MANY_KINDS), by_size)
