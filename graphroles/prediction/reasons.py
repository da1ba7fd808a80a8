"""Why a node scored as it did: the measures that raised its score most, in words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from ..compute.arrays import Array, Matrix
from ..compute.run import Run
from ..measuring.measure import Measure
from .training import BLOCK, Trained

MOST = 3
LEAST_SHARE = 0.1
"""Of the first reason's weight. Anything lighter would only pad the list."""


@dataclass(frozen=True, eq=False, repr=False)
class Reasons:
    """A list of up to three sentences for each scored node, worked out when it is asked for.

    A number picks one node's list. A slice, a mask or an array of rows gives an array of lists.
    """

    trained: Trained
    columns: Sequence[Measure]
    typical: Array
    """Each column's median among the scored nodes."""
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
        best = np.argsort(-credits, axis=1, kind="stable")[:, : 2 * MOST]
        credits, values = (np.take_along_axis(each, best, 1) for each in (credits, values))
        counts = (credits > np.maximum(LEAST_SHARE * credits[:, :1], 0)).sum(axis=1)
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
