"""The learners. Each gives log-odds for every class, and says which columns raised them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.tree import ExtraTreeClassifier

from ..compute.arrays import Array
from .trees import Trees


class Fitted(Protocol):
    def logits(self, rows: Array) -> Array:
        """A column for each class."""

    def credits(self, rows: Array, typical: Array, classes: Array) -> Array:
        """For each row and column, how much its value adds to the log-odds of the row's class."""


Learner = Callable[[Array, Array, int, np.random.RandomState], Fitted]
"""Takes standardised float32 rows, their classes, and the number of classes, all present."""


@dataclass(frozen=True, eq=False)
class Linear:
    weights: Array
    offsets: Array

    def logits(self, rows: Array) -> Array:
        return np.asarray(rows @ self.weights.T + self.offsets)

    def credits(self, rows: Array, typical: Array, classes: Array) -> Array:
        return np.asarray((rows - typical) * _against_others(self.weights.T).T[classes])


@dataclass(frozen=True, eq=False)
class Forest:
    trees: Trees
    floor = 0.01

    def logits(self, rows: Array) -> Array:
        return np.log(self.trees.sums(rows) + self.floor)

    def credits(self, rows: Array, typical: Array, classes: Array) -> Array:
        return 5 * self.trees.credits(rows, typical, classes)


@dataclass(frozen=True, eq=False)
class Boosted:
    trees: Trees

    def logits(self, rows: Array) -> Array:
        return self.trees.sums(rows)

    def credits(self, rows: Array, typical: Array, classes: Array) -> Array:
        return 2 * self.trees.credits(rows, typical, classes)


def regression(rows: Array, codes: Array, count: int, random: np.random.RandomState) -> Fitted:
    model = LogisticRegression(C=0.1, tol=1e-3, max_iter=100).fit(rows, codes)
    weights, offsets = model.coef_, model.intercept_
    if count == 2:
        weights, offsets = np.r_[-weights, weights] / 2, np.r_[-offsets, offsets] / 2
    return Linear(weights.astype(np.float32), offsets)


def forest(rows: Array, codes: Array, count: int, random: np.random.RandomState) -> Fitted:
    sizes, trees = np.bincount(codes), []
    chances = np.minimum(4 * sizes.min() / sizes if count == 2 else np.ones(count), 1)[codes]
    for _ in range(100):
        weights = (random.random(len(rows)) < chances).astype(float)
        tree = ExtraTreeClassifier(max_features=0.2, min_samples_leaf=2, random_state=random)
        trees.append(tree.fit(rows, codes, weights, check_input=False).tree_)
    return Forest(Trees.of(trees, [tree.value[:, 0] / len(trees) for tree in trees]))


LEARNERS: dict[str, Learner] = {"regression": regression, "forest": forest}


def _against_others(values: Array) -> Array:
    """Each class's column less the mean of the other classes'."""
    count = values.shape[1]
    return np.asarray((values - values.mean(axis=1, keepdims=True)) * count / (count - 1))
