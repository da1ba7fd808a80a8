"""How far to trust the scores, judged on examples that were held out."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn.linear_model import LogisticRegression

from ..compute.arrays import Array
from ..explaining.explanation import QUALITIES
from .cases import FOLDS, Cases
from .learners import without_advice

RESAMPLES = 100
WIDTH = 1.96 * 2**0.5
"""In standard errors. A fresh check has an error of its own, as large as ours."""
MORE_TO_LEARN = 1 - (1 - 1 / FOLDS) ** 0.5
"""The share of their error that the final models may shed, as they learn from one fold more."""
FEWEST_RANKED = 10


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    """19 in 20 checks on as many new cases should fall between `low` and `high`."""
    chance: float
    """What guessing gives."""
    degree: float
    """What the number of neighbours alone gives."""
    lower_bound: bool = False
    """With positives only, unknown cases count as errors, so the truth is higher."""

    def line(self, title: str, form: str = ".3f") -> str:
        value, low, high, chance, degree = (
            format(each, form)
            for each in (self.value, self.low, self.high, self.chance, self.degree)
        )
        bound = "at least " if self.lower_bound else ""
        return f"{title}: {bound}{value} ({low} to {high}); chance {chance}, degree alone {degree}"


class Ranking:
    """Examples from the best score down, equal scores together. `weights` count each example."""

    def __init__(self, scores: Array, hits: Array) -> None:
        self.levels, self.hits = np.unique(-scores, return_inverse=True)[1], hits

    def _counts(self, weights: Array) -> tuple[Array, Array]:
        hits = weights * self.hits
        return np.bincount(self.levels, hits), np.bincount(self.levels, weights - hits)

    def roc_auc(self, weights: Array) -> float:
        hits, misses = self._counts(weights)
        return float((hits.cumsum() - hits / 2) @ misses / (hits.sum() * misses.sum()))

    def average_precision(self, weights: Array) -> float:
        hits, misses = self._counts(weights)
        return float((hits.cumsum() / (hits + misses).cumsum()) @ hits / hits.sum())

    def hits_before(self, weights: Array, depth: float, of_misses: bool) -> float:
        """The hits within the first `depth` examples, or before so many misses."""
        hits, misses = self._counts(weights)
        passed = (misses if of_misses else hits + misses).cumsum()
        return float(np.interp(depth, np.r_[0, passed], np.r_[0, hits.cumsum()]))


@dataclass(frozen=True, eq=False)
class Quality:
    cases: Cases
    tested: Array
    chances: Array

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        found, weights = {}, self._weights
        if self.cases.hunted is not None:
            rate = weights[self._hits].sum() / weights.sum()
            found["roc_auc"] = self._ranked(Ranking.roc_auc, 0.5)
            found["average_precision"] = self._ranked(Ranking.average_precision, rate)
        if not self.cases.positives_only:
            ours, plain = (each.argmax(axis=1) == self._codes for each in self._contestants)
            found["accuracy"] = self._estimate(
                lambda counts: float(np.average(ours, weights=counts)),
                np.bincount(self._codes, weights).max() / weights.sum(),
                np.average(plain, weights=weights),
                len(ours),
            )
        return found

    def expected_hits(self, top: int) -> Estimate | None:
        """The cases among the `top` best unknown nodes. None unless a class is hunted."""
        top = min(top, self._unknown)
        if self.cases.hunted is None or top < 1:
            return None
        cases, total = self._weights[self._hits].sum(), self._weights.sum()
        if self.cases.positives_only:
            return self._ranked(
                lambda ranking, counts: min(ranking.hits_before(counts, top, True), top),
                top * cases / total,
                most=top,
                examples=top,
            )
        depth = min(max(top / self._unknown * total, FEWEST_RANKED), total)
        return self._ranked(
            lambda ranking, counts: ranking.hits_before(counts, depth, False) * top / depth,
            top * cases / total,
            most=top,
            examples=depth * len(self.tested) / total,
        )

    @property
    def beats_chance(self) -> bool:
        leading = next(iter(self.estimates.values()))
        return leading.low > leading.chance

    def summary(self, top: int) -> list[str]:
        lines = [f"{self._learnt_from()} On those held out, with the likely range:"]
        lines += [f"  {each.line(QUALITIES[name])}" for name, each in self.estimates.items()]
        if hits := self.expected_hits(top):
            lines.append(f"  {hits.line(f'Hits in the top {min(top, self._unknown):,}', ',.0f')}")
        if not self.beats_chance:
            lines.append("This is no better than chance: don't rely on these scores.")
        elif self.cases.positives_only:
            lines.append(
                "All are lower bounds, since a case that nobody has found counts as a miss. "
                "They assume that at least as many cases are hidden as are known."
            )
            lines.append(self._likely_hits(min(top, self._unknown)))
        else:
            lines.append("They hold if the known nodes are a fair sample of the others.")
        return lines

    def _likely_hits(self, top: int) -> str:
        """The hidden cases should rank as the held-out ones do, which bounds their number."""
        cases, others = (np.sort(-self.chances[side, 1]) for side in (self._hits, ~self._hits))
        depths = (np.searchsorted(others, cases, "right") + 1) * self._unknown / len(others)
        recalls = np.arange(1, len(cases) + 1) / len(cases)
        steady = len(cases) // 3  # the first few depths are mostly luck
        purest = steady + np.argmin((depths / recalls)[steady:])
        hidden = min(depths[purest] / recalls[purest], self._unknown)
        hits = top if top <= depths[purest] else hidden * np.interp(top, depths, recalls)
        return (
            f"If the very best scores are all cases, about {float(f'{hidden:.2g}'):,.0f} are "
            f"hidden, and the top {top:,} holds about {min(hits, top):,.0f}."
        )

    def _learnt_from(self) -> str:
        examples, hunted = self.cases.examples, self.cases.hunted
        if self.cases.positives_only:
            return f"Learnt from {examples.sizes[1]:,} known cases, and no known innocents."
        if hunted is None:
            which = f"in {len(examples.names)} classes"
        else:
            which = f"of which {examples.sizes[hunted]:,} are {examples.names[hunted]!r}"
        return f"Learnt from {len(examples.nodes):,} known nodes, {which}."

    @property
    def _unknown(self) -> int:
        return int((~self.cases.known[self.cases.scored]).sum())

    @cached_property
    def _codes(self) -> Array:
        return np.take(self.cases.examples.codes, self.tested)

    @cached_property
    def _hits(self) -> Array:
        return np.equal(self._codes, self.cases.hunted or 0)

    @cached_property
    def _weights(self) -> Array:
        """How many nodes each tested example stands for."""
        sizes = self.cases.examples.sizes
        if self.cases.positives_only:
            sizes[0] = self._unknown
        return np.take(sizes / np.bincount(self._codes), self._codes)

    @cached_property
    def _contestants(self) -> tuple[Array, Array]:
        """Our held-out chances, and those of a regression on the degree and its square."""
        logs = np.log1p(self.cases.graph.degrees[self.cases.examples.nodes[self.tested]])
        logs = (logs - logs.mean()) / (logs.std() or 1)
        rows, folds = np.c_[logs, logs**2], self.cases.parts[self.tested] % FOLDS
        plain = np.empty_like(self.chances)
        for fold in np.unique(folds):
            here = folds == fold
            with without_advice():
                model = LogisticRegression().fit(rows[~here], self._codes[~here])
            plain[here] = model.predict_proba(rows[here])
        return self.chances, plain

    def _ranked(
        self,
        score: Callable[[Ranking, Array], float],
        chance: float,
        most: float = 1,
        examples: float | None = None,
    ) -> Estimate:
        ours, plain = (
            Ranking(each[:, self.cases.hunted], self._hits) for each in self._contestants
        )
        examples = examples or min(self._hits.sum(), (~self._hits).sum())
        baseline = score(plain, self._weights)
        return self._estimate(lambda counts: score(ours, counts), chance, baseline, examples, most)

    def _estimate(
        self,
        score: Callable[[Array], float],
        chance: float,
        degree: float,
        examples: float,
        most: float = 1,
    ) -> Estimate:
        """By the Bayesian bootstrap. A faultless sample may have just missed one fault."""
        random, weights = np.random.default_rng(0), self._weights
        draws = [score(weights * random.exponential(size=len(weights))) for _ in range(RESAMPLES)]
        value, margin = score(weights), WIDTH * np.hypot(np.std(draws), most / examples)
        gain = MORE_TO_LEARN * max(min(most - value, value - chance), 0)
        low, high = np.clip([value - margin, value + margin + gain], 0, most).tolist()
        bound = self.cases.positives_only
        return Estimate(float(value), low, high, float(chance), float(degree), bound)
