"""A sample of the nodes of one kind, in which each role is set against the others."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..compute.arrays import Array
from ..measuring.measure import Measure, Measures
from ..measuring.shape import SHAPE
from .naming import value_in_words
from .rules import Contest
from .subject import Subject

SAMPLED, FEWEST_SAMPLED = 8000, 300
"""Nodes of all roles together, and of each."""
COMMON = 0.1
"""A measure can set a role apart only if this share of some role's members have any of it."""
TRAITS, MOST_MEASURES = 4, 24
TELLING = 0.25
"""The contrast, in standard deviations, below which a measure sets nothing apart."""


@dataclass(frozen=True, eq=False)
class RoleSample:
    """Some nodes of each role. Those that only serve as context count as one more."""

    nodes: Array
    parts: Array
    """Which role each node is of."""
    weights: Array
    """How many nodes each stands for."""
    columns: Sequence[Measure]
    values: Array
    ruling: int
    """How many of the columns may enter a rule. The rest are a plugin's own."""

    @classmethod
    def of(cls, subject: Subject, members: Sequence[Array]) -> RoleSample:
        """`members` are each role's nodes, from its centre outwards."""
        most = max(SAMPLED // len(members), FEWEST_SAMPLED)
        drawn = [x[np.linspace(0, len(x) - 1, min(len(x), most)).astype(int)] for x in members]
        nodes, sizes = np.concatenate(drawn), np.array(list(map(len, drawn)))
        parts = np.arange(len(drawn)).repeat(sizes)
        weights = (np.array(list(map(len, members))) / np.maximum(sizes, 1))[parts]
        table = Measures.joined([x for x in (subject.measures, subject.own_measures) if x])
        values = table.rows(nodes)
        having = np.array([(values[parts == x] != 0).mean(axis=0) for x in np.unique(parts)])
        kept = (having.max(axis=0) >= COMMON) | (np.arange(values.shape[1]) < len(SHAPE))
        columns = [table.columns[at] for at in np.flatnonzero(kept).tolist()]
        ruling = int(kept[: len(subject.measures.columns)].sum())
        return cls(nodes, parts, weights, columns, values[:, kept], ruling)

    def contest(self, part: int) -> Contest:
        ruling = slice(self.ruling)
        return Contest(
            self.columns[ruling], self.values[:, ruling], self.weights, self.parts == part
        )

    @cached_property
    def _deviations(self) -> Array:
        """Each scaled value less the mean of all nodes, in standard deviations."""
        scaled = np.array(
            [x.scaled(self.values[:, at]) for at, x in enumerate(self.columns)], float
        ).T
        shares = self.weights / self.weights.sum()
        usual = shares @ scaled
        variance = shares @ np.square(scaled - usual)
        varies = variance > 1e-9 * usual**2 + 1e-12
        deviations: Array = varies * (scaled - usual) / np.sqrt(variance + ~varies)
        return deviations

    def contrasts(self, part: int, wanted: set[str]) -> dict[str, Any]:
        """A role's `measures`, `contrasts`, `traits` and `phrases`, the `wanted` ones included."""
        columns, own = self.columns, self.parts == part
        medians, contrasts = _median(self.values[own]), self._deviations[own].mean(axis=0)
        # A trait must show in the typical member, and not just in a few extreme ones.
        shown = np.maximum(contrasts * np.sign(_median(self._deviations[own])), 0)
        worded = np.array([each.unit != "flag" for each in columns]) | (medians != 0)
        strength = (shown * worded / [1 + each.hops for each in columns]).round(4)
        ranked = np.argsort(-strength, kind="stable").tolist()
        kept = {
            each.name: at
            for at, each in enumerate(columns)
            if at < len(SHAPE) or each.name in wanted or at in ranked[:MOST_MEASURES]
        }
        return {
            "measures": {name: tidy(medians[at]) for name, at in kept.items()},
            "contrasts": {name: tidy(contrasts[at]) for name, at in kept.items()},
            "traits": [columns[at].name for at in ranked[:TRAITS] if strength[at] > TELLING],
            "phrases": {
                name: columns[at].said(value_in_words(columns[at], medians[at]))
                for name, at in kept.items()
                if worded[at]
            },
        }


def tidy(value: float) -> float:
    """To four digits."""
    return float(f"{value:.4g}") if abs(value) > 1e-6 else 0.0


def _median(rows: Array) -> Array:
    """For each column, a value that some row has."""
    middle: Array = np.sort(rows, axis=0)[(len(rows) - 1) // 2]
    return middle
