"""Finds a rule for a role: a few conditions that hold for its members, and for few others."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..compute.arrays import Array
from ..measuring.measure import Measure
from .role import Condition
from .thresholds import Candidates

MOST_CONDITIONS = 3
PROMISED_SHARE = 0.8
"""Of the members, for which a rule holds."""
CONDITION_PRICE, WORD_PRICE = 0.02, 0.008
"""The share of a rule's fit that a condition costs, and each word that it takes to say."""
VAGUE = 0.55
"""Below this precision, a rule is worth a wider search and any number of words."""
STAYS = 0.9
"""The share of the best rule's fit at which an earlier one stays. A new name is many writes."""
OTHER_SIDE = 0.5
"""Measures that correlate less than this show different sides of a role."""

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
    def places(self) -> dict[str, int]:
        return {column.name: place for place, column in enumerate(self.columns)}

    @cached_property
    def least_recall(self) -> float:
        """A little more than is promised, and more still where the members are a sample."""
        sampled = self.weights[self.members][0] > 1
        return PROMISED_SHARE + (0.03 if sampled else 1e-6)

    def picked(self, rule: Rule) -> Array:
        """The rows for which all conditions hold."""
        picked = np.ones(len(self.values), bool)
        for condition in rule:
            picked &= condition.holds(self.values[:, self.places[condition.measure]])
        return picked

    def recall(self, rule: Rule) -> float:
        return float(self.picked(rule)[self.members].mean())

    def precision(self, rule: Rule) -> float:
        picked = self.picked(rule)
        return float(self.weights[picked & self.members].sum() / max(self.weights @ picked, 1e-9))

    def fit(self, rule: Rule) -> float:
        """From 0 to 1: how well the rule picks the members."""
        return float(_fit(np.array(self.recall(rule)), np.array(self.precision(rule))))

    def score(self, rule: Rule, free: int) -> float:
        """The fit, less a price for each condition but the first `free`."""
        prices = [self._prices[self.places[each.measure]] for each in rule[free:]]
        return self.fit(rule) * (1 - sum(prices))

    def extended(self, rule: Rule, least: int = 0) -> Rule:
        """The rule with the further conditions that are worth their price, and `least` in all."""
        while len(rule) < MOST_CONDITIONS:
            longer = (*rule, self.best_condition(rule))
            if len(rule) >= least and self.score(longer, len(rule)) <= self.fit(rule):
                break
            rule = longer
        return rule

    def sharpened(self, first: Rule) -> Rule:
        """The most precise rule that begins with `first`, with little regard for its length.

        Each condition may leave out only its share of the members. Then each is chosen again.
        """
        rule, slack = first, 1 - self.least_recall
        for step in range(1, (room := MOST_CONDITIONS - len(first)) + 1):
            rule = (*rule, self.best_condition(rule, 1 - slack * step / room, 0.2))
        for _ in range(room):
            others = (*first, *rule[len(first) + 1 :])
            rule = max(
                (*others, rule[len(first)]),
                (*others, self.best_condition(others, None, 0.2)),
                key=self.fit,
            )
        return tuple(dict.fromkeys(rule))

    def best_condition(
        self,
        rule: Rule,
        recall: float | None = None,
        thrift: float = 1.0,
        among: Array | None = None,
    ) -> Condition:
        """The best one to add, `among` some measures. `thrift` scales their prices."""
        picked, measures = self.picked(rule), self._candidates.measures
        weights = np.array(
            [self.weights * picked * self.members, self.weights * picked], np.float32
        )
        hits, total = weights @ self._candidates.holding
        recalls = hits / (self.weights @ self.members)
        scores = _fit(recalls, hits / np.maximum(total, 1e-9)) * (
            1 - thrift * self._prices[measures]
        )
        scores[recalls < (recall or self.least_recall) - 1e-6] = -1
        if among is not None:
            scores[~among[measures]] = -1
        return self._candidates.condition(int(scores.round(5).argmax()))

    def rounded_out(self, rule: Rule) -> Rule:
        """The rule, and a plain count that is telling too and shows another side of the role."""
        plain = np.array(
            [
                x.unit == "count" and bool(x.needs) and len(x.phrase.split()) <= 3
                for x in self.columns
            ]
        )
        if not plain.any():
            return rule
        logs = np.log1p(
            np.abs(self.values[:, [self.places[rule[-1].measure], *np.flatnonzero(plain)]])
        )
        spread = np.cov(logs.T, aweights=self.weights, ddof=0)
        related = spread[0, 1:] / np.sqrt(np.maximum(spread[0, 0] * np.diag(spread)[1:], 1e-12))
        plain[plain] = related < OTHER_SIDE
        if not plain.any():
            return rule
        extra = (self.best_condition((), among=plain),)
        telling = self.fit(extra) >= 0.4 and self.precision(extra) >= 2 * self.precision(())
        return rule + extra if telling and self.recall(rule + extra) >= self.least_recall else rule

    @cached_property
    def _candidates(self) -> Candidates:
        return Candidates.of(self.columns, self.values, self.members)

    @cached_property
    def _prices(self) -> Array:
        """A measure that follows direction or type says more than one of the bare shape."""
        words = [
            len(each.phrase.split())
            + 4 * each.hops
            + 2 * (not each.needs)
            - (each.topic == "types")
            for each in self.columns
        ]
        return np.array([CONDITION_PRICE + WORD_PRICE * count for count in words])


def find_rule(contest: Contest, first: Rule, shapes: Iterable[Rule], earlier: Rule) -> Rule:
    """The best rule that begins with the conditions `first`.

    The `earlier` rule stays while it does nearly as well, so that names don't flicker. Each of the
    `shapes` has a name of a few words, so its conditions cost nothing.
    """
    alone = first and contest.members.all()
    plain = contest.extended(first, len(first) + (not alone))
    single = len(plain) == len(first) + 1
    scored = []
    for shape in shapes:
        begun = (*first, *shape)
        if len(begun) <= MOST_CONDITIONS and contest.recall(begun) >= contest.least_recall:
            rule = contest.extended(begun)
            if contest.fit(begun) >= contest.fit(rule) / 2:  # else the shape says too little
                scored.append((contest.score(rule, len(begun)), rule))
    scored.append(
        (contest.score(plain, len(first)), contest.rounded_out(plain) if single else plain)
    )
    best = max(scored, key=lambda pair: pair[0])[1]
    if contest.precision(best) < VAGUE:
        sharper = contest.sharpened(first)
        best = sharper if contest.precision(sharper) > 1.1 * contest.precision(best) else best
    known = earlier[: len(first)] == first and all(x.measure in contest.places for x in earlier)
    if earlier and known and contest.recall(earlier) >= (PROMISED_SHARE + contest.least_recall) / 2:
        return earlier if contest.fit(earlier) >= STAYS * contest.fit(best) else best
    return best


def _fit(recall: Array, precision: Array) -> Array:
    """Their harmonic mean."""
    mean: Array = 2 * recall * precision / np.maximum(recall + precision, 1e-9)
    return mean
