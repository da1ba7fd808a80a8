"""What role numbers mean. This is the only place that gives a role its number."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import blake2b

import numpy as np
from scipy import sparse

from ..compute.arrays import Array, Matrix
from .role import Role

SAME_ROLE_OVERLAP = 0.3
"""The share of two roles' combined members that they must have in common to share a number."""


@dataclass(frozen=True, eq=False)
class Centre:
    """The middle of a role, in one vector space."""

    vector: Array
    radius: float
    """The distance at which a member's outlier score is 0.5."""
    kind: str | None = None
    """The kind of node that may join it, or None for any."""

    @property
    def fingerprint(self) -> str:
        vector = np.asarray(self.vector, "<f4").tobytes()
        return blake2b(vector + (self.kind or "").encode(), digest_size=8).hexdigest()


@dataclass(frozen=True)
class Lineage:
    """The roles of a series of runs. A result, a model and a stored run each hold one."""

    roles: Sequence[Role] = ()
    """Those that have members now, in the order of their numbers."""
    next_number: int = 0
    """No run of the series has used this number or a higher one."""
    numbers: Mapping[str, int] = field(default_factory=dict)
    """The number of each of the latest centres, by its fingerprint."""

    @classmethod
    def of(cls, centres: Sequence[Centre], roles: Sequence[Role]) -> Lineage:
        """The lineage that begins with these roles, one for each centre."""
        numbers = {c.fingerprint: role.number for c, role in zip(centres, roles, strict=True)}
        return cls(roles, max(numbers.values(), default=-1) + 1, numbers)

    def continued(
        self, fixed: Sequence[Centre], fitted: Sequence[Centre], clusters: Array, earlier: Array
    ) -> Lineage:
        """This lineage with a number for each centre: a model's `fixed` ones, then the `fitted`.

        `clusters` has each node's centre, and `earlier` its role so far, or -1. A fixed centre
        that has a number keeps it. Any other takes that of the role whose members it has, or else
        an unused one.
        """
        from scipy.optimize import linear_sum_assignment

        centres = [*fixed, *fitted]
        numbers = np.array(
            [self.numbers.get(x.fingerprint, -1) for x in fixed] + [-1] * len(fitted)
        )
        common = overlaps(clusters, len(centres), earlier).toarray()
        either = common.sum(axis=0) + common.sum(axis=1, keepdims=True) - common
        shares = common / np.maximum(either, 1)
        shares[numbers >= 0] = shares[:, np.isin(np.arange(shares.shape[1]), numbers)] = 0
        for cluster, number in zip(*linear_sum_assignment(-shares), strict=True):
            if shares[cluster, number] >= SAME_ROLE_OVERLAP:
                numbers[cluster] = number
        largest_first = np.argsort(-np.bincount(clusters, minlength=len(centres)), kind="stable")
        new = largest_first[numbers[largest_first] < 0]
        numbers[new] = self.next_number + np.arange(len(new))
        known = dict(zip((each.fingerprint for each in centres), numbers.tolist(), strict=True))
        return replace(self, next_number=self.next_number + len(new), numbers=known)


@dataclass(frozen=True, eq=False)
class Membership:
    """Which role each of some nodes has."""

    lineage: Lineage
    roles: Array
    """A number for each node, or -1."""


@dataclass(frozen=True, eq=False)
class Assignment(Membership):
    """The roles that one run found."""

    centres: Sequence[Centre]
    outlier_scores: Array
    earlier: Array
    """Each node's role before this run, or -1."""

    @property
    def previous_roles(self) -> Array:
        """The earlier role of each node that moved, and -1 for the others."""
        return np.where(self.earlier == self.roles, -1, self.earlier)


def overlaps(groups: Array, count: int, earlier: Array) -> Matrix:
    """How many nodes of each of `count` groups had each earlier role."""
    known = np.flatnonzero(earlier >= 0)
    cells = np.ones(len(known)), (groups[known], earlier[known])
    return sparse.csr_array(cells, (count, max(earlier.max(), 0) + 1))
