"""The conditions that a rule may be made of: round values near the edges of a role's range."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..compute.arrays import Array
from ..measuring.measure import DURATIONS, Measure
from .role import COMPARISONS, Condition

TAILS = (0.0, 0.02, 0.05, 0.1, 0.16)
"""The shares of the members that a threshold may leave out."""
MOST_CANDIDATES = 600


@dataclass(frozen=True, eq=False)
class Candidates:
    """Conditions that hold for most members, and leave out the most other nodes."""

    names: Sequence[str]
    measures: Array
    comparisons: Array
    thresholds: Array
    holding: Array
    """A row for each sampled node and a column for each condition: 1 where it holds, else 0."""

    @classmethod
    def of(cls, columns: Sequence[Measure], values: Array, members: Array) -> Candidates:
        ordered, last = np.sort(values[members], axis=0), int(members.sum()) - 1
        # A mean over neighbours is no whole number.
        units = np.array(["number" if x.hops and x.unit == "count" else x.unit for x in columns])
        tried = [("==", np.round(ordered[last // 2]), np.isin(units, ["count", "share", "flag"]))]
        for tail in (int(share * last) for share in TAILS):
            tried.append((">=", _round_down(ordered[tail], units), units != "flag"))
            tried.append(("<=", -_round_down(-ordered[last - tail], units), units != "flag"))
        tried[0][2][(units == "flag") & (tried[0][1] == 0)] = False  # which has no wording
        found = {
            (int(measure), comparison, float(thresholds[measure]))
            for comparison, thresholds, usable in tried
            for measure in np.flatnonzero(usable)
        }
        ranked = sorted(found, key=lambda each: (each[1] != "==", each))
        by_measure = np.ascontiguousarray(values.T)
        holding = np.array([COMPARISONS[how](by_measure[at], value) for at, how, value in ranked])
        useful = holding[:, members].mean(axis=1) >= 0.8
        picks = np.where(useful, holding.sum(axis=1), len(values) + 1)
        kept = np.argsort(picks, kind="stable")[: min(MOST_CANDIDATES, int(useful.sum()))]
        # One that holds for every member stays, so that there is always a choice.
        always = [at for at, each in enumerate(ranked) if each[:2] == (0, ">=")][:1]
        kept = np.union1d(kept, always)
        measures, comparisons, thresholds = (
            np.array(each)[kept] for each in zip(*ranked, strict=True)
        )
        names = [column.name for column in columns]
        return cls(names, measures, comparisons, thresholds, holding[kept].T.astype(np.float32))

    def condition(self, place: int) -> Condition:
        value = float(f"{self.thresholds[place]:.7g}") + 0.0
        return Condition(self.names[self.measures[place]], str(self.comparisons[place]), value)


def _round_down(values: Array, units: Array) -> Array:
    """To two significant digits, but whole counts and percents, and in hours or days."""
    sizes, base = np.abs(values.astype(float)), np.ones(len(values))
    for seconds in sorted(DURATIONS.values()):
        base[(units == "seconds") & (sizes >= seconds)] = seconds
    steps = base * 10 ** (np.floor(np.log10(np.maximum(sizes / base, 1e-30))) - 1)
    steps = np.where(
        units == "share", 0.01, np.where(units == "count", np.maximum(steps, 1), steps)
    )
    steps[sizes == 0] = 1
    nearest = (np.round(values / steps) * steps).astype(np.float32)
    return np.where(nearest <= values, nearest, np.floor(values / steps) * steps).astype(np.float32)
