"""The learners. Each gives log-odds for every class, and says which columns raised them."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from itertools import repeat
from math import ceil, log2
from typing import Any, Protocol

import numpy as np
from scipy.special import softmax
from sklearn import config_context
from sklearn.linear_model import LogisticRegression
from sklearn.tree import ExtraTreeClassifier, ExtraTreeRegressor

from ..compute.arrays import Array
from .trees import Trees

TREE_SAMPLE = 3000
"""About the most examples that one tree grows on."""
IMBALANCE = 6
"""A tree of the forest gets about so many other examples for each of the rarer of two classes."""
FEW_COLUMNS = 32
FLOOR = 0.01
"""The least chance that trees give a class."""
ROUNDS, RATE, DEPTH, DAMPING = 100, 0.12, 7, 10


@dataclass(frozen=True, eq=False)
class Lesson:
    rows: Array
    """Standardised, float32."""
    codes: Array
    """Each row's class. Every class has a row."""
    final: bool
    """Whether it is learnt to score the unknown nodes, which is worth more trees."""

    @property
    def sizes(self) -> Array:
        return np.bincount(self.codes)

    def tried(self, share: float, most: int) -> int:
        """How many columns a tree tries at each split."""
        return min(ceil(share * self.rows.shape[1]), most)


class Fitted(Protocol):
    def logits(self, rows: Array) -> Array:
        """A column for each class."""

    def credits(self, rows: Array, typical: Array, classes: Array) -> Array:
        """For each row and column, about how much it adds to the log-odds of the row's class."""


Learner = Callable[[Lesson, np.random.Generator], Fitted]


@dataclass(frozen=True, eq=False)
class Regression:
    weights: Array
    offsets: Array

    @classmethod
    def fit(cls, lesson: Lesson, random: np.random.Generator) -> Regression:
        model = LogisticRegression(C=0.05, tol=1e-3).fit(lesson.rows, lesson.codes)
        weights, offsets = model.coef_, model.intercept_
        if len(weights) == 1:
            weights, offsets = np.r_[-weights, weights] / 2, np.r_[-offsets, offsets] / 2
        return cls(weights.astype(np.float32), offsets)

    @classmethod
    def fit_short(cls, lesson: Lesson, random: np.random.Generator) -> Regression:
        """On the few columns whose means differ most between the classes."""
        rows, sizes = lesson.rows - lesson.rows.mean(axis=0), lesson.sizes
        sums = (lesson.codes == np.arange(len(sizes))[:, None]) @ rows
        explained = (1 / sizes) @ sums**2 / (rows**2).sum(axis=0).clip(1e-6)
        kept = np.argsort(-explained, kind="stable")[:FEW_COLUMNS]
        short = cls.fit(replace(lesson, rows=lesson.rows[:, kept]), random)
        weights = np.zeros(sums.shape, np.float32)
        weights[:, kept] = short.weights
        return cls(weights, short.offsets)

    def logits(self, rows: Array) -> Array:
        return np.asarray(rows @ self.weights.T + self.offsets)

    def credits(self, rows: Array, typical: Array, classes: Array) -> Array:
        return np.asarray((rows - typical) * self.weights[classes] * _lead(len(self.weights)))


@dataclass(frozen=True, eq=False)
class Forest:
    """Extremely randomised trees, each on a fresh sample that keeps a rare class whole."""

    trees: Trees

    @classmethod
    def fit(cls, lesson: Lesson, random: np.random.Generator) -> Forest:
        sizes, tried = lesson.sizes, lesson.tried(0.2, 48)
        depth = 10 + 2 * ceil(log2(len(sizes)))
        quotas = np.minimum(sizes, IMBALANCE * sizes.min()) if len(sizes) == 2 else sizes
        quotas = np.minimum(quotas, class_quota(quotas, TREE_SAMPLE))
        count = int(np.clip(150_000 / quotas.sum(), 50, 150)) * (1 + 2 * lesson.final)
        members, trees = [np.flatnonzero(lesson.codes == code) for code in range(len(sizes))], []
        for _ in range(count):
            drawn = map(random.choice, members, quotas, repeat(False))
            picked, seed = np.concatenate(list(drawn)), int(random.integers(2**31))
            model = ExtraTreeClassifier(
                max_depth=depth, max_features=tried, min_samples_leaf=2, random_state=seed
            )
            trees.append(_grown(model, lesson.rows[picked], lesson.codes[picked]))
        return cls(Trees.of(trees, [tree.value[:, 0] / count for tree in trees]))

    def logits(self, rows: Array) -> Array:
        return np.log(self.trees.sums(rows) + FLOOR)

    def credits(self, rows: Array, typical: Array, classes: Array) -> Array:
        return 4 * self.trees.credits(rows, typical, classes)  # the log-odds' slope at a half


@dataclass(frozen=True, eq=False)
class Boosting:
    """Trees that each correct the last ones, on a sample of mostly those rows that need it."""

    trees: Trees

    @classmethod
    def fit(cls, lesson: Lesson, random: np.random.Generator) -> Boosting:
        rows, start = lesson.rows, np.log(lesson.sizes)
        truth = lesson.codes == np.arange(len(start))[:, None]
        logits, trees, values = np.tile(start[:, None], len(rows)), [], []
        sample, patience = min(TREE_SAMPLE / 2, len(rows) / 2), 1 + lesson.final
        for _ in range(ROUNDS * patience):
            guesses = softmax(logits, axis=0)
            errors = truth - guesses
            curvature = np.maximum((guesses * (1 - guesses)).sum(axis=0), 2 * FLOOR)
            need = np.abs(errors).sum(axis=0) + curvature
            chances = np.minimum(need * sample / need.sum(), 1)
            picked = np.flatnonzero(random.random(len(rows)) < chances)
            steps, weights = (errors / curvature).T[picked], (curvature / chances)[picked]
            tree, means = _correction(rows[picked], steps, weights, lesson.tried(0.5, 32), random)
            support = tree.weighted_n_node_samples[:, None]
            trees.append(tree)
            values.append(RATE / patience * means * support / (support + DAMPING))
            logits += Trees.of([tree], values[-1:]).sums(rows).T
        values[0] += start
        return cls(Trees.of(trees, values))

    def logits(self, rows: Array) -> Array:
        return self.trees.sums(rows)

    def credits(self, rows: Array, typical: Array, classes: Array) -> Array:
        return self.trees.credits(rows, typical, classes) * _lead(self.trees.values.shape[1])


LEARNERS: dict[str, Learner] = {
    "boosting": Boosting.fit,
    "forest": Forest.fit,
    "regression": Regression.fit,
    "short regression": Regression.fit_short,
}


def without_advice() -> AbstractContextManager[object]:
    """scikit-learn warns of slow fits and tiny classes. The held-out figures judge those."""
    return warnings.catch_warnings(action="ignore", category=UserWarning)


def class_quota(sizes: Array, limit: int) -> int:
    """The most examples of one class that keep all within `limit`. Small classes stay whole."""
    ordered = np.sort(sizes)
    shares = (limit - (np.cumsum(ordered) - ordered)) // np.arange(len(ordered), 0, -1)
    return int(shares.max())


def _correction(
    rows: Array, steps: Array, weights: Array, tried: int, random: np.random.Generator
) -> tuple[Any, Array]:
    """A tree, and the mean step of each class at each of its nodes."""
    seed = int(random.integers(2**31))
    model = ExtraTreeRegressor(
        max_depth=DEPTH, max_features=tried, min_samples_leaf=5, random_state=seed
    )
    if steps.shape[1] > 2:
        tree = _grown(model, rows, steps, weights)
        return tree, tree.value[:, :, 0]
    tree = _grown(model, rows, steps[:, 1], weights)  # the other class's step is its opposite
    return tree, tree.value[:, 0] * [-1, 1]


def _grown(model: Any, *examples: Array) -> Any:
    with config_context(skip_parameter_validation=True):  # which takes longer than a small tree
        return model.fit(*examples, check_input=False).tree_


def _lead(classes: int) -> float:
    """What a class gains on the others when its logit rises by 1, and all still add up to 0."""
    return classes / (classes - 1)
