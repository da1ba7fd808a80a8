"""Scores every contestant on the same classes and splits."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from ..compute.arrays import Array
from ..compute.run import Run
from ..prediction import predict
from . import scores
from .answers import Exam
from .scores import Fold

AGREEMENTS = {"NMI": normalized_mutual_info_score, "ARI": adjusted_rand_score}
OF_CLASSES, OF_RANKS = ("accuracy", "macro-F1"), ("average precision", "base rate", "ROC AUC")
PREDICTED_FOLDS = 3

Measured = tuple[str, str, float, float | None]
"""A task, a measure, its mean and its spread."""


@dataclass(frozen=True, eq=False)
class Judge:
    exam: Exam
    folds: Mapping[str, Sequence[Fold]]
    """By how their measures' names end, such as "at 80%". Empty without classification."""
    neighbours: int | None
    run: Run

    def of_vectors(self, vectors: Array) -> Iterator[Measured]:
        """`vectors` has a row for each node that has a class."""
        classes, rare = self.exam.classes, self.exam.rare
        for title, folds in self.folds.items():
            found = scores.regressions(vectors, classes.codes, folds, self._hunted, self.run)
            yield from self._averaged(title, found)
        if self.neighbours:
            shares = scores.neighbour_precision(vectors, classes.codes == rare, self.neighbours)
            measure = f"precision@{self.neighbours} of class {classes.names[rare]}"
            yield "neighbours", measure, float(shares.mean()), float(shares.std())

    def of_roles(self, roles: Array) -> Iterator[Measured]:
        for measure, score in AGREEMENTS.items():
            yield "clustering", measure, float(score(self.exam.classes.codes, roles)), None

    def of_predict(self) -> tuple[list[Measured], float]:
        """The scores of `predict` on the first few folds, and its seconds for the first."""
        measured, seconds = list[Measured](), list[float]()
        for title, folds in self.folds.items():
            found = [self._predicted(fold, seconds) for fold in folds[:PREDICTED_FOLDS]]
            measured += self._averaged(title, found)
        return measured, seconds[0]

    @property
    def _hunted(self) -> int | None:
        return self.exam.rare if self.exam.hunted else None

    def _predicted(self, fold: Fold, seconds: list[float]) -> dict[str, float]:
        exam, (learnt, tested) = self.exam, map(self.exam.classes.where, fold)
        if exam.positives_only:
            learnt = learnt.where(learnt.codes == 1)
        names, graph = np.array(exam.classes.names, object), exam.graph
        found = predict(
            graph if seconds else replace(graph),  # a copy has no measures yet, so they are timed
            dict(zip(learnt.nodes.tolist(), names[learnt.codes], strict=True)),
            positive=None if self._hunted is None else names[self._hunted],
            seed=self.run.seed,
            threads=self.run.threads,
        )
        seconds.append(sum(found.seconds.values()))
        codes, chances = np.full(graph.node_count, -1), np.zeros(graph.node_count)
        for code, name in enumerate(names):
            codes[found.nodes[found.classes == name]] = code
        chances[found.nodes] = found.scores
        rows = tested.nodes
        return scores.figures(tested.codes, codes[rows], chances[rows], self._hunted)

    def _averaged(self, title: str, found: Sequence[Mapping[str, float]]) -> Iterator[Measured]:
        of_classes = () if self.exam.positives_only else OF_CLASSES
        for measure in OF_RANKS + of_classes if self.exam.lopsided else of_classes + OF_RANKS:
            if values := [each[measure] for each in found if measure in each]:
                spread = None if measure == "base rate" else float(np.std(values))
                yield "classification", f"{measure} {title}", float(np.mean(values)), spread
