"""How well vectors predict classes and links."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ..compute.arrays import Array
from ..compute.run import Run
from ..compute.threads import single_threaded_libraries

MAX_QUERIES = 1000


Fold = tuple[Array, Array]
"""The rows to learn from, and those to test on."""


def stratified(classes: Array, train: float, splits: int) -> list[Fold]:
    """The same for any seed."""
    splitter = StratifiedShuffleSplit(splits, train_size=train, random_state=0)
    return list(splitter.split(classes, classes))


def classification(
    vectors: Array, classes: Array, train: float, splits: int, run: Run
) -> tuple[Array, Array]:
    """The accuracy and the macro-F1 of each stratified split."""
    found = regressions(vectors, classes, stratified(classes, train, splits), None, run)
    accuracies, macros = np.transpose([(each["accuracy"], each["macro-F1"]) for each in found])
    return accuracies, macros


def regressions(
    vectors: Array, classes: Array, folds: Sequence[Fold], hunted: int | None, run: Run
) -> list[dict[str, float]]:
    """The `figures` of a logistic regression on each fold."""

    def score(fold: slice) -> dict[str, float]:
        known, tested = folds[fold.start]
        model = _fitted(vectors[known], classes[known])
        chances = model.predict_proba(vectors[tested])
        scores = chances[:, model.classes_ == hunted].sum(axis=1)
        return figures(classes[tested], model.classes_[chances.argmax(axis=1)], scores, hunted)

    quiet = warnings.catch_warnings(action="ignore", category=ConvergenceWarning)
    with quiet, single_threaded_libraries():
        return list(run.local.map(score, len(folds), size=1, label="Scoring"))


def figures(truth: Array, predicted: Array, scores: Array, hunted: int | None) -> dict[str, float]:
    """How right the classes are, and how well `scores` find the hunted one, if it was tested."""
    found = {
        "accuracy": np.mean(predicted == truth),
        "macro-F1": f1_score(truth, predicted, average="macro", zero_division=0),
    }
    if hunted is not None and 0 < (hits := truth == hunted).mean() < 1:
        found["average precision"] = average_precision_score(hits, scores)
        found["base rate"] = hits.mean()
        found["ROC AUC"] = roc_auc_score(hits, scores)
    return found


def neighbour_precision(vectors: Array, members: Array, count: int) -> Array:
    """For each member, the share of members among its `count` nearest other nodes."""
    queries, count = np.flatnonzero(members)[:MAX_QUERIES], min(count, len(vectors) - 1)
    index = NearestNeighbors(n_neighbors=count + 1, algorithm="brute").fit(vectors)
    with single_threaded_libraries():
        nearest = index.kneighbors(vectors[queries], return_distance=False)
    # Among equal vectors a node need not come first, nor be found at all.
    others = nearest != queries[:, None]
    others[others.all(axis=1), -1] = False
    shares: Array = (members[nearest] & others).sum(axis=1) / count
    return shares


def link_auc(vectors: Array, known: tuple[Array, Array], tested: tuple[Array, Array]) -> float:
    """Each argument is pairs of nodes and whether they are linked."""

    def described(pairs: Array) -> Array:
        first, second = vectors[pairs[:, 0]], vectors[pairs[:, 1]]
        return np.hstack([first * second, first + second])

    quiet = warnings.catch_warnings(action="ignore", category=ConvergenceWarning)
    with quiet, single_threaded_libraries():
        model = _fitted(described(known[0]), known[1])
        return float(roc_auc_score(tested[1], model.decision_function(described(tested[0]))))


def _fitted(rows: Array, classes: Array) -> Any:
    if (classes == classes[0]).all():  # a small training share can miss a rare class
        return DummyClassifier().fit(rows, classes)
    return make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)).fit(rows, classes)
