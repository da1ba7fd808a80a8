"""Several learners as one, each weighted by how well it did on held-out cases."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from ..compute.arrays import Array
from .learners import Fitted

LEAST_WEIGHT = 0.01
PULL = 10.0
"""Towards the prior weights, which a few cases shouldn't overturn."""


@dataclass(frozen=True, eq=False)
class Mix:
    weights: Array
    """For each learner."""
    offsets: Array
    """For each class."""

    def fitted(self, logits: Array, codes: Array, counts: Array) -> Mix:
        """The likeliest mix near this one, given held-out `logits` (learner, row, class)."""
        learners, rows = len(logits), np.arange(len(codes))
        prior = np.r_[self.weights, self.offsets]
        pull = np.where(np.arange(len(prior)) < learners, PULL, 0.01)

        def loss(point: Array) -> tuple[float, Array]:
            logs = log_softmax(Mix(*np.split(point, [learners])).logits(logits), axis=1)
            errors = np.exp(logs)
            errors[rows, codes] -= 1
            errors *= counts[:, None]
            slope = np.r_[np.tensordot(logits, errors), errors.sum(axis=0)]
            away = point - prior
            return pull @ away**2 - counts @ logs[rows, codes], 2 * pull * away + slope

        bounds = [(LEAST_WEIGHT, None)] * learners + [(None, None)] * logits.shape[2]
        best = minimize(loss, prior, jac=True, bounds=bounds, method="L-BFGS-B", tol=1e-7).x
        return Mix(*np.split(best, [learners]))

    def logits(self, logits: Array) -> Array:
        return np.asarray(np.tensordot(self.weights, logits, 1) + self.offsets)

    def chances(self, logits: Array) -> Array:
        return np.asarray(softmax(self.logits(logits), axis=1))


@dataclass(frozen=True, eq=False)
class Blend:
    members: Mapping[str, Fitted]
    mix: Mix

    @property
    def shares(self) -> dict[str, float]:
        """Each learner's share of the weight."""
        shares = self.mix.weights / self.mix.weights.sum()
        return dict(zip(self.members, shares.round(3).tolist(), strict=True))

    def logits(self, rows: Array) -> Array:
        """By learner, row and class."""
        return np.stack([member.logits(rows) for member in self.members.values()])

    def chances(self, rows: Array) -> Array:
        """For each row, the probability of each class."""
        return self.mix.chances(self.logits(rows))

    def credits(self, rows: Array, typical: Array, classes: Array) -> Array:
        """For each row and column, how much its value adds to the log-odds of the row's class."""
        credits = np.zeros(rows.shape, np.float32)
        for weight, member in zip(self.mix.weights.tolist(), self.members.values(), strict=True):
            credits += weight * member.credits(rows, typical, classes)
        return credits
