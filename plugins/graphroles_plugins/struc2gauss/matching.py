"""RoleSim's matching, on counts of degrees instead of nodes, so that it needs only two rows.

For the first ring this is RoleSim after one round. Each further ring stands in for another round.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from graphroles import Array, Matrix, Run, kernel

from ..rings import bin_degrees, ring_counts

CANDIDATES = 3
"""How many rows are matched for each one that is wanted."""
RING_DECAY = 0.5


@dataclass(frozen=True)
class RingMatcher:
    """Finds the known rows whose rings match best."""

    rings: Array
    """Known rows by hops from 1 by degree bins."""
    bins_per_doubling: int
    decay: float

    @classmethod
    def of(cls, features: Matrix, bins_per_doubling: int, decay: float) -> RingMatcher:
        return cls(_rings(features), bins_per_doubling, decay)

    def most_similar(self, count: int, run: Run) -> Array:
        """For each known row, the `count` others that are most like it."""
        count = min(count, len(self.rings) - 1)

        def best(block: slice) -> Array:
            rows = self._ranked(self.rings[block], count + 1)[0]
            itself = rows == np.arange(block.start, block.stop)[:, None]
            return np.take_along_axis(rows, np.argsort(itself, kind="stable")[:, :count], axis=1)

        return run.local.stack(best, len(self.rings), size=256)

    def nearest(self, features: Matrix, count: int) -> tuple[Array, Array]:
        """For any rows, the `count` known ones that are most like each, and how alike they are."""
        return self._ranked(_rings(features), count)

    def similarities(self, rings: Array, known_rows: Array) -> Array:
        """Of each row of `rings` to each of the known rows that are given for it."""
        degrees = np.maximum(bin_degrees(self.bins_per_doubling), 1)
        ratios = np.minimum.outer(degrees, degrees) / np.maximum.outer(degrees, degrees)
        alike = (1 - self.decay) * ratios + self.decay
        shares = _matched_shares(rings, self.rings, known_rows, alike, self._top)
        weighted: Array = (shares * self._ring_weights).sum(axis=2) / self._ring_weights.sum()
        return (1 - self.decay) * weighted + self.decay

    def _ranked(self, rings: Array, count: int) -> tuple[Array, Array]:
        wanted = min(CANDIDATES * count, len(self.rings))
        rows = self._tree.query(self._summaries(rings), wanted)[1].reshape(len(rings), wanted)
        similarities = self.similarities(rings, rows)
        best = np.argsort(-similarities, kind="stable")[:, :count]
        return np.take_along_axis(rows, best, 1), np.take_along_axis(similarities, best, 1)

    def _summaries(self, rings: Array) -> Array:
        """Each ring's size and mean degree, as logarithms, which a match can't outdo by much."""
        sizes = rings.sum(axis=2, dtype=float)
        bins = rings.astype(float) @ np.arange(rings.shape[2]) / np.maximum(sizes, 1)
        parts = np.log2(1 + sizes), bins / self.bins_per_doubling
        return np.hstack([part * self._ring_weights for part in parts])

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self._summaries(self.rings))

    @property
    def _ring_weights(self) -> Array:
        return RING_DECAY ** np.arange(self.rings.shape[1])

    @cached_property
    def _top(self) -> int:
        """From this bin up, the known rows are empty."""
        return int(np.flatnonzero(self.rings.any(axis=(0, 1))).max(initial=0)) + 1


def _rings(features: Matrix) -> Array:
    return np.ascontiguousarray(ring_counts(features, "gaussians")[:, 1:])


@kernel
def _matched_shares(rings: Array, known: Array, known_rows: Array, alike: Array, top: int) -> Array:
    """For each row, known row and ring: the weight of the matching, over the larger ring's size.

    It is greedy, like RoleSim's: equal bins first, then those one apart, and so on.
    """
    shares = np.empty((*known_rows.shape, rings.shape[1]))
    theirs, left = np.zeros(rings.shape[2], np.float32), np.empty(rings.shape[2], np.float32)
    open_bins = np.empty(rings.shape[2], np.int64)
    for row in range(len(rings)):
        for hop in range(rings.shape[1]):
            own = rings[row, hop]
            bins, size = np.flatnonzero(own), own.sum()
            for place in range(known_rows.shape[1]):
                other, their_size = known_rows[row, place], np.float32(0)
                for partner in range(top):
                    theirs[partner] = known[other, hop, partner]
                    their_size += theirs[partner]
                for index, bin_ in enumerate(bins):
                    open_bins[index], left[bin_] = bin_, own[bin_]
                unmatched, weight, count, gap = min(size, their_size), 0.0, len(bins), 0
                while unmatched > 0 and gap < len(own):
                    still = 0
                    for index in range(count):
                        bin_ = open_bins[still] = open_bins[index]
                        for partner in (bin_ - gap, bin_ + gap):
                            if 0 <= partner < top:
                                pairs = min(left[bin_], theirs[partner])
                                left[bin_] -= pairs
                                theirs[partner] -= pairs
                                unmatched -= pairs
                                weight += pairs * alike[bin_, partner]
                        still += left[bin_] > 0
                    count, gap = still, gap + 1
                larger = max(size, their_size)
                shares[row, place, hop] = weight / larger if larger else 1
    return shares
