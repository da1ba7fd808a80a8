"""Finds a rule for a role: a few conditions that hold for its members, and for few others."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..compute.arrays import Array
from ..measuring.measure import Measure
from .role import COMPARISONS, Condition

MOST_CONDITIONS = 3
PROMISED_SHARE, SOUGHT_SHARE = 0.8, 0.84
"""Of the members, for which a rule holds. The search sees a sample, so it aims higher."""
TAILS = (0.0, 0.02, 0.07, 0.15)
"""The shares of the members that a threshold may leave out."""
CONDITION_PRICE = 0.06
"""What a further condition, or a further hop within one, must add to the score of a rule."""

Rule = tuple[Condition, ...]


@dataclass(frozen=True, eq=False)
class Contest:
    """Sampled members of one role, and the nodes that a rule should tell them from."""

    columns: Sequence[Measure]
    values: Array
    weights: Array
    """How many nodes each row stands for."""
    members: Array

    @cached_property
    def _places(self) -> dict[str, int]:
        return {column.name: place for place, column in enumerate(self.columns)}

    def can_test(self, rule: Rule) -> bool:
        return all(condition.measure in self._places for condition in rule)

    def picked(self, rule: Rule) -> Array:
        """The rows for which all conditions hold."""
        picked = np.ones(len(self.values), bool)
        for condition in rule:
            picked &= condition.holds(self.values[:, self._places[condition.measure]])
        return picked

    def recall(self, rule: Rule) -> float:
        return float(self.picked(rule)[self.members].mean())

    def precision(self, rule: Rule) -> float:
        picked = self.picked(rule)
        return float(self.weights[picked & self.members].sum() / max(self.weights @ picked, 1e-9))

    def fit(self, rule: Rule) -> float:
        """From 0 to 1: how well the rule picks the members."""
        return float(_fit(np.array(self.recall(rule)), np.array(self.precision(rule))))

    def score(self, rule: Rule, free: int = 0) -> float:
        """The fit, less a price for each condition but the first `free`."""
        prices = [self._prices[self._places[each.measure]] for each in rule[free:]]
        return self.fit(rule) * (1 - sum(prices))

    def extended(self, rule: Rule) -> Rule:
        """The rule with as many further conditions as are worth their price, and one at least."""
        while len(rule) < MOST_CONDITIONS:
            longer = (*rule, self._best_condition(rule))
            if rule and self.score(longer, len(rule)) <= self.fit(rule):
                break
            rule = longer
        return rule

    @cached_property
    def _prices(self) -> Array:
        """Among equals, the measure that comes first is the plainer one."""
        hops = np.array([column.hops for column in self.columns])
        prices: Array = CONDITION_PRICE * (1 + hops + np.arange(len(hops)) / len(hops) / 2)
        return prices

    def _best_condition(self, rule: Rule) -> Condition:
        picked, size = self.picked(rule), self.weights @ self.members
        inside, outside = self.values[picked & self.members], self.values[picked & ~self.members]
        weight_in, weight_out = (self.weights[picked & x] for x in (self.members, ~self.members))
        best, best_score = Condition(self.columns[0].name, ">=", 0), -1.0
        for comparison, thresholds in self._thresholds(inside):
            compare = COMPARISONS[comparison]
            hits = weight_in @ compare(inside, thresholds)
            total = hits + weight_out @ compare(outside, thresholds)
            scores = _fit(hits / size, hits / np.maximum(total, 1e-9)) * (1 - self._prices)
            scores[hits / size < SOUGHT_SHARE] = -1
            scores[self._flags & ((comparison != "==") | (thresholds != 1))] = -1
            if scores[place := int(scores.argmax())] > best_score + 1e-9:
                value = float(f"{thresholds[place]:.6g}")
                best, best_score = (
                    Condition(self.columns[place].name, comparison, value),
                    scores[place],
                )
        return best

    @cached_property
    def _flags(self) -> Array:
        return np.array([column.unit == "flag" for column in self.columns])

    def _thresholds(self, inside: Array) -> Iterator[tuple[str, Array]]:
        """Candidates for every measure at once, at round values."""
        ordered, last = np.sort(inside, axis=0), len(inside) - 1
        units = np.array([column.unit for column in self.columns])
        yield "==", np.round(ordered[last // 2]) * np.isin(units, ["count", "flag", "share"])
        for tail in TAILS:
            yield ">=", _round_down(ordered[int(tail * last)], units)
            yield "<=", -_round_down(-ordered[last - int(tail * last)], units)


def find_rule(contest: Contest, first: Rule, shapes: Iterable[Rule], earlier: Rule) -> Rule:
    """The best rule that begins with the conditions `first`.

    The `earlier` rule stays while it does nearly as well, so that names don't flicker. Each of the
    `shapes` has a name of one or two words, so its conditions cost nothing.
    """
    plain = contest.extended(first)
    scored = [(contest.score(plain, len(first)), plain)]
    for shape in shapes:
        begun = (*first, *shape)
        if len(begun) <= MOST_CONDITIONS and contest.recall(begun) >= SOUGHT_SHARE:
            rule = contest.extended(begun)
            if contest.fit(begun) >= contest.fit(rule) / 2:  # else the shape says too little
                scored.append((contest.score(rule, len(begun)), rule))
    best = max(scored, key=lambda pair: pair[0])[1]
    usable = earlier and earlier[: len(first)] == first and contest.can_test(earlier)
    if usable and contest.recall(earlier) >= SOUGHT_SHARE - 0.02:
        return earlier if contest.fit(earlier) >= 0.95 * contest.fit(best) else best
    return best


def _fit(recall: Array, precision: Array) -> Array:
    """Their harmonic mean."""
    mean: Array = 2 * recall * precision / np.maximum(recall + precision, 1e-9)
    return mean


def _round_down(values: Array, units: Array) -> Array:
    """To two significant digits, but whole counts, whole percents, and whole hours or days."""
    sizes = np.abs(values.astype(float))
    base = np.ones(len(values))
    for seconds in (60, 3600, 86400, 365.25 * 86400):
        base[(units == "seconds") & (sizes >= seconds)] = seconds
    steps = base * 10 ** (np.floor(np.log10(np.maximum(sizes / base, 1e-30))) - 1)
    steps = np.where(
        units == "share", 0.01, np.where(units == "count", np.maximum(steps, 1), steps)
    )
    steps[sizes == 0] = 1
    nearest = (np.round(values / steps) * steps).astype(np.float32)
    return np.where(nearest <= values, nearest, np.floor(values / steps) * steps).astype(np.float32)
