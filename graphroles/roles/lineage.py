"""What role numbers mean. This is the only place that gives a role its number."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import blake2b

import numpy as np
from scipy import sparse

from ..compute.arrays import Array, Matrix
from .role import Role

SAME_ROLE_OVERLAP = 0.3
"""The share of two roles' combined members that they must have in common to share a number."""
STEADY_SHIFT, STEADY_RADIUS = 0.1, 1.25
"""A centre that has moved by less than this share of its radius, and whose radius has changed by
less than this factor, differs from the last one by the luck of the sample."""


@dataclass(frozen=True, eq=False)
class Centre:
    """The middle of a role, in one vector space."""

    vector: Array
    radius: float
    """The distance at which a member's outlier score is 0.5."""
    kind: str | None = None
    """The kind of node that may join it, or None for any."""
    axes: Array | None = None
    """Directions in which its members differ anyway, scaled by how little they count as odd."""

    @property
    def fingerprint(self) -> str:
        vector = np.asarray(self.vector, "<f4").tobytes()
        return blake2b(vector + (self.kind or "").encode(), digest_size=8).hexdigest()

    def is_near(self, other: Centre) -> bool:
        shift = float(np.linalg.norm(self.vector - other.vector))
        smaller, larger = sorted([self.radius, other.radius])
        alike = shift <= STEADY_SHIFT * smaller and larger <= STEADY_RADIUS * smaller
        return alike and self.kind == other.kind


def centres_to_arrays(centres: Sequence[Centre]) -> dict[str, Array]:
    return {
        "centres": np.array([centre.vector for centre in centres], np.float32),
        "radii": np.array([centre.radius for centre in centres], np.float32),
        "kinds": np.array(json.dumps([centre.kind for centre in centres])),
    } | {f"axes {at}": each.axes for at, each in enumerate(centres) if each.axes is not None}


def centres_from_arrays(stored: Mapping[str, Array]) -> list[Centre]:
    radii = stored["radii"].tolist()
    kinds = json.loads(stored["kinds"].item()) if "kinds" in stored else [None] * len(radii)
    parts = zip(stored["centres"], radii, kinds, strict=True)
    return [Centre(*each, stored.get(f"axes {at}")) for at, each in enumerate(parts)]


@dataclass(frozen=True)
class Lineage:
    """The roles of a series of runs. A result, a model and a stored run each hold one."""

    roles: Sequence[Role] = ()
    """Those that have members now, in the order of their numbers."""
    next_number: int = 0
    """No run of the series has used this number or a higher one."""
    numbers: Mapping[str, int] = field(default_factory=dict)
    """The number of each of the latest centres, by its fingerprint."""
    given_names: Mapping[int, str] = field(default_factory=dict)
    """The names that users gave, by number. A role that is empty for a night keeps its own."""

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

    def with_roles(self, roles: Sequence[Role]) -> Lineage:
        """This lineage with these as its roles, each under the name that it was given, if any."""
        named = []
        for role in roles:
            own, given = role.description or role.name, self.given_names.get(role.number)
            named.append(replace(role, name=given or own, description=own if given else None))
        return replace(self, roles=named)

    def renamed(self, number: int, name: str | None) -> Lineage:
        """This lineage with a lasting name for a role. With None, its rule names it again."""
        names = {each: given for each, given in self.given_names.items() if each != number}
        given_names = names | {number: name} if name else names
        return replace(self, given_names=given_names).with_roles(self.roles)


@dataclass(frozen=True, eq=False)
class Membership:
    """Which role each of some nodes has."""

    lineage: Lineage
    roles: Array
    """A number for each node, or -1."""
    last_centres: Sequence[Centre] = field(default=(), kw_only=True)
    """The roles' centres, if they lie in the vector space of the run that starts from here."""

    def steadied(self, fitted: Sequence[Centre]) -> list[Centre]:
        """`fitted`, with the last run's centre in place of each that has barely moved from it.

        A node whose vector stays then keeps its outlier score, and needn't be written again.
        """
        unused, centres = list(self.last_centres), []
        for centre in fitted:
            last = next(filter(centre.is_near, unused), None)
            unused = [each for each in unused if each is not last]
            centres.append(last or centre)
        return centres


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
