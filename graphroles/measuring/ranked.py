"""Each node's values in ascending order, and what can be read from that."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..compute.arrays import Array


@dataclass(frozen=True, eq=False)
class Ranked:
    values: Array
    owners: Array
    counts: Array
    starts: Array

    @classmethod
    def of(cls, values: Array, owners: Array, counts: Array) -> Ranked:
        """`values` are not negative, `owners` ascend, and `counts` has each node's number."""
        # Such floats are in the same order as their bits, so one sort of integers does it all.
        keys = owners << 32 | values.astype(np.float32, copy=False).view(np.int32)
        keys.sort()
        return cls(keys.astype(np.int32).view(np.float32), owners, counts, counts.cumsum() - counts)

    def least(self, otherwise: float = 0) -> Array:
        return self._at(0, otherwise)

    def largest(self) -> Array:
        return self._at(self.counts - 1, 0)

    def median(self, otherwise: float = 0) -> Array:
        lower, upper = (self._at((self.counts - odd) // 2, otherwise) for odd in (1, 0))
        return lower / 2 + upper / 2

    def totals(self) -> Array:
        return self._sums(self.values)

    def variation(self) -> Array:
        """The mean distance from the mean, as a share of the mean: between 0 and 2."""
        totals = self.totals()
        means = totals / np.maximum(self.counts, 1)
        return share(self._sums(np.abs(self.values - means[self.owners])), totals)

    def repeated(self) -> Array:
        """The share of the values that equal another."""
        same = (self.values[1:] == self.values[:-1]) & (self.owners[1:] == self.owners[:-1])
        marks = np.zeros(len(self.values), bool)
        marks[1:] = same
        marks[:-1] |= same
        return share(self._sums(marks), self.counts)

    def _at(self, ranks: int | Array, otherwise: float) -> Array:
        if not len(self.values):
            return np.full(len(self.counts), otherwise, np.float32)
        places: Array = self.starts + ranks
        return np.where(self.counts, self.values.take(places, mode="clip"), otherwise)

    def _sums(self, values: Array) -> Array:
        return np.bincount(self.owners, values, len(self.counts))


def share(part: Array, whole: Array) -> Array:
    """The one divided by the other, and 0 where there is no whole."""
    shares: Array = part / np.where(whole, whole, 1)
    return shares
