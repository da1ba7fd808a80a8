"""Why a node scored as it did: the measures that raised its score most, in words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from ..compute.arrays import Array, Matrix
from ..compute.run import Run
from ..measuring.measure import Measure
from .training import BLOCK, Trained

MOST = 3
LEAST_SHARE = 0.1
"""Of the first reason's weight. Anything lighter would only pad the list."""
CANDIDATES = 8
FOR_EACH_HOP = 0.8
"""A fact about the node itself is easier to check than one about its neighbours."""


@dataclass(frozen=True, eq=False, repr=False)
class Reasons:
    """A list of up to three sentences for each scored node, worked out when it is asked for.

    A number picks one node's list. A slice, a mask or an array of rows gives an array of lists.
    """

    trained: Trained
    columns: Sequence[Measure]
    sample: Array
    """The columns of a random sample of the scored nodes."""
    peer: str
    nodes: Array
    classes: Array
    """For each of the nodes, the class that its score is for."""
    explained: Array
    """Whether each scores high enough to get reasons."""
    run: Run

    def __len__(self) -> int:
        return len(self.nodes)

    def __iter__(self) -> Iterator[list[str]]:
        return iter(list(self[:]))

    def __getitem__(self, rows: Any) -> Any:
        picked = self._rows[rows]
        lists = self.run.local.stack(
            lambda block: self._sentences(picked.ravel()[block]), picked.size, size=BLOCK
        )
        return lists if picked.ndim else lists[0]

    def tolist(self) -> list[list[str]]:
        return list(self)

    @cached_property
    def typical(self) -> Array:
        """Each column's median."""
        return np.asarray(np.quantile(self.sample, 0.5, axis=0, method="lower"))

    @cached_property
    def measures(self) -> list[Measure]:
        """The columns, with one for all that share a measure."""
        return list(dict.fromkeys(self.columns))

    def weighed(self, rows: Array) -> tuple[Array, Array]:
        """For each row and each of `measures`: what it adds to the log-odds, and its value."""
        credits = np.empty((len(rows), len(self.measures)), np.float32)
        values = np.empty_like(credits)
        for scorer, places in self.trained.blocks(self.nodes[rows]):
            own = scorer.rows(self.nodes[rows[places]])
            typical, classes = scorer.scale(self.typical), self.classes[rows[places]]
            credits[places] = scorer.blend.credits(scorer.scale(own), typical, classes) @ self._sums
            values[places] = own[:, self._firsts]
        return credits, values

    def named(self, rows: Array) -> list[list[tuple[int, str]]]:
        """For each row its reasons, weightiest first: a place in `measures`, and the sentence."""
        credits, values = self.weighed(rows)
        credits *= FOR_EACH_HOP ** np.array([each.hops for each in self.measures], np.float32)
        best, counts = _varied(credits, self._novelty)
        values = np.take_along_axis(values, best, 1)
        named = []
        for places, own, count in zip(best.tolist(), values.tolist(), counts.tolist(), strict=True):
            reasons: list[tuple[int, str]] = []
            for place, value in zip(places[:count], own, strict=False):
                if len(reasons) < MOST and (sentence := self._sentence(place, value)):
                    reasons.append((place, sentence))
            named.append(reasons)
        return named

    def _sentences(self, rows: Array) -> Array:
        lists = np.fromiter(([] for _ in range(len(rows))), object, len(rows))
        if len(places := np.flatnonzero(self.explained[rows])):
            for place, reasons in zip(places, self.named(rows[places]), strict=True):
                lists[place] = [sentence for _, sentence in reasons]
        return lists

    def _sentence(self, place: int, value: float) -> str | None:
        """None where the value reads the same as the typical one, which would explain nothing."""
        measure, usual = self.measures[place], self._usual[place]
        if measure.unit == "flag":
            if value:
                return f"{measure.phrase} (typical {self.peer}: no)"
            return f"not: {measure.phrase} (typical {self.peer}: yes)"
        if "{}" not in measure.phrase:
            return measure.phrase
        own = measure.shown(value)
        return None if own == usual else f"{measure.said(own)} (typical {self.peer}: {usual})"

    @cached_property
    def _novelty(self) -> Array:
        """For each two measures, the share of one's variance that the other doesn't explain."""
        rows = self.trained.scorers[0].scale(self.sample)[:, self._firsts].astype(float)
        rows = normalize(rows - rows.mean(axis=0), axis=0)
        return np.asarray(1 - (rows.T @ rows) ** 2, np.float32)

    @cached_property
    def _rows(self) -> Array:
        return np.arange(len(self))

    @cached_property
    def _usual(self) -> list[str]:
        values = self.typical[self._firsts].tolist()
        return [measure.shown(value) for measure, value in zip(self.measures, values, strict=True)]

    @cached_property
    def _places(self) -> Array:
        places = {measure: place for place, measure in enumerate(self.measures)}
        return np.array([places[column] for column in self.columns])

    @cached_property
    def _firsts(self) -> Array:
        return np.unique(self._places, return_index=True)[1]

    @cached_property
    def _sums(self) -> Matrix:
        count = len(self.columns)
        return sparse.csr_array((np.ones(count, np.float32), (np.arange(count), self._places)))


def _varied(credits: Array, novelty: Array) -> tuple[Array, Array]:
    """Each row's weightiest columns, and how many of them count. Those that restate one lose."""
    width, rows = min(CANDIDATES, credits.shape[1]), np.arange(len(credits))
    best = np.sort(np.argpartition(-credits, width - 1, axis=1)[:, :width], axis=1)
    left = np.take_along_axis(credits, best, 1).clip(0)
    least, picks, counts = LEAST_SHARE * left.max(axis=1), [], np.zeros(len(rows), int)
    for _ in range(MOST + 1):  # one to spare, as a value may read the same as the typical one
        place = left.argmax(axis=1)
        counts += left[rows, place] > least
        picks.append(best[rows, place])
        left *= novelty[picks[-1][:, None], best]
        left[rows, place] = 0
    return np.column_stack(picks), counts
