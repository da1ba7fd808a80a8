"""How well vectors predict classes and links."""

import warnings
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ..compute.arrays import Array
from ..compute.run import Run
from ..compute.threads import single_threaded_libraries

MAX_QUERIES = 1000


def classification(
    vectors: Array, classes: Array, train: float, splits: int, run: Run
) -> tuple[Array, Array]:
    """The accuracy and the macro-F1 of each stratified split. Splits are the same for any seed."""
    splitter = StratifiedShuffleSplit(splits, train_size=train, random_state=0)
    folds = list(splitter.split(vectors, classes))

    def score(fold: slice) -> tuple[float, float]:
        known, tested = folds[fold.start]
        predicted = _fitted(vectors[known], classes[known]).predict(vectors[tested])
        macro = f1_score(classes[tested], predicted, average="macro", zero_division=0)
        return np.mean(predicted == classes[tested]), macro

    quiet = warnings.catch_warnings(action="ignore", category=ConvergenceWarning)
    with quiet, single_threaded_libraries():
        accuracies, macros = np.transpose(
            list(run.local.map(score, splits, size=1, label="Scoring"))
        )
    return accuracies, macros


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
