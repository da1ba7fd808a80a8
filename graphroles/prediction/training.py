"""Cross-fitting: every node is scored by a model that saw neither it nor its class."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..compute.arrays import Array
from ..compute.run import Run
from ..measuring.measure import Measures
from .blend import Blend, Mix
from .cases import FOLDS, PARTS, Cases
from .learners import LEARNERS, Fitted, Lesson, class_quota, without_advice
from .nearby import Nearby, Sight
from .scale import Scale

MOST_LEARNT = 20_000
MOST_TESTED, FEWEST_TESTED = 30_000, 2000
"""Of all examples, and of each class that has so many."""
FEWEST_BOOSTED = 250
"""Examples for each class, on average."""
NO_FOLD = FOLDS
BLOCK = 2**11
CASE_SHARE = 0.2
"""With positives only, a score is the chance of a case in a crowd that has this share of them."""


@dataclass(frozen=True, eq=False)
class Scorer:
    """A model, with the view of the graph that it scores from."""

    evidence: Measures
    sight: Sight
    scale: Scale
    blend: Blend

    def rows(self, nodes: Array) -> Array:
        """The nodes' columns in their own units."""
        return np.hstack([self.evidence.rows(nodes), self.sight.rows(nodes)])


@dataclass(frozen=True, eq=False)
class Trained:
    scorers: list[Scorer]
    scorer_of: Array
    """For each node of the graph, an index into `scorers`."""
    tested: Array
    """The places, among the examples, of those that the quality is measured on."""
    chances: Array
    """Their held-out probability of each class."""

    def blocks(self, nodes: Array) -> Iterator[tuple[Scorer, Array]]:
        """Each scorer, with the places among `nodes` of those that are its to score."""
        for number, scorer in enumerate(self.scorers):
            if len(places := np.flatnonzero(self.scorer_of[nodes] == number)):
                yield scorer, places


@dataclass(frozen=True, eq=False)
class Learnt:
    """The examples that are learnt from."""

    places: Array
    """Among all examples."""
    cases: Cases
    nearby: Nearby
    evidence: Array
    ends: Array

    @classmethod
    def of(cls, cases: Cases, evidence: Measures, nearby: Nearby) -> Learnt:
        examples = cases.examples
        places = np.flatnonzero(examples.ranks < class_quota(examples.sizes, MOST_LEARNT))
        nodes = examples.nodes[places]
        return cls(places, cases, nearby, evidence.rows(nodes), nearby.by_part(nodes))

    def rows(self, hidden: int) -> Array:
        """Their columns, with the classes of one fold hidden, and those of each row's own part."""
        parts = np.arange(PARTS)
        seen = (self.cases.parts[self.places, None] != parts) & (parts % FOLDS != hidden)
        ends = np.einsum("npgc,ng->npc", self.ends, seen.astype(np.float32))
        return np.hstack([self.evidence, self.nearby.described(ends)])


def train(cases: Cases, evidence: Measures, nearby: Nearby, run: Run) -> Trained:
    """A model for each fold, which scores the known nodes in it, and final ones for the rest."""
    examples, folds, priors = cases.examples, cases.parts % FOLDS, _priors(cases)
    learnt = Learnt.of(cases, evidence, nearby)
    scale = Scale.of(learnt.rows(NO_FOLD))
    # With positives only there are two final models, so that each unknown node is scored by
    # one that didn't take it for innocent.
    halves, known = (
        (cases.draws & 1).astype(int) * cases.positives_only,
        cases.known[examples.nodes],
    )
    models = [(fold, folds == fold) for fold in range(FOLDS)]
    for half in range(1 + cases.positives_only):
        models.append((NO_FOLD, (halves[examples.nodes] == half) & ~known))

    def fit(number: int, name: str) -> Fitted:
        hidden, left_out = models[number]
        kept = ~left_out[learnt.places]
        rows, codes = scale(learnt.rows(hidden)[kept]), examples.codes[learnt.places[kept]]
        random = np.random.default_rng([run.seed, number, list(LEARNERS).index(name)])
        return LEARNERS[name](Lesson(rows, codes, hidden == NO_FOLD), random)

    tasks = [(number, name) for name in priors for number in reversed(range(len(models)))]
    with without_advice():
        results = run.map(lambda one: fit(*tasks[one.start]), len(tasks), size=1, label="Learning")
        fitted = dict(zip(tasks, results, strict=True))

    sights = [nearby.seeing(folds != fold) for fold in (*range(FOLDS), NO_FOLD)]
    scorers = []
    for number, (hidden, _) in enumerate(models):
        members = {name: fitted[number, name] for name in priors}
        blend = Blend(members, Mix(np.array(list(priors.values())), np.zeros(len(cases.values))))
        scorers.append(Scorer(evidence, sights[hidden], scale, blend))
    scorer_of = FOLDS + halves
    scorer_of[examples.nodes[known]] = folds[known]
    return _tested(cases, scorers, scorer_of, run)


def _priors(cases: Cases) -> dict[str, float]:
    """The learners that are worth fitting, and their weights before any is tested."""
    if cases.positives_only:  # boosting would learn to clear the cases among the unknown
        return {"forest": 0.9, "regression": 0.1}
    if len(cases.examples.nodes) < FEWEST_BOOSTED * len(cases.values):
        return {"forest": 0.4, "regression": 0.3, "short regression": 0.3}
    return {"boosting": 0.4, "forest": 0.4, "regression": 0.2}


def _tested(cases: Cases, scorers: list[Scorer], scorer_of: Array, run: Run) -> Trained:
    """Score the held-out examples, and mix the learners by how well each did on them."""
    examples = cases.examples
    quotas = np.maximum(examples.sizes * MOST_TESTED / len(examples.nodes), FEWEST_TESTED)
    tested = np.flatnonzero(examples.ranks < quotas[examples.codes])
    nodes, codes = examples.nodes[tested], examples.codes[tested]
    folds, counts = cases.parts[tested] % FOLDS, _counts(cases, codes)
    logits = np.empty((len(scorers[0].blend.members), len(tested), len(cases.values)))

    def test(fold: slice) -> None:
        scorer, here = scorers[fold.start], folds == fold.start
        logits[:, here] = scorer.blend.logits(scorer.scale(scorer.rows(nodes[here])))

    def mixed(number: slice) -> Scorer:
        scorer: Scorer = scorers[number.start]
        others = folds != number.start  # it isn't chosen by the examples that judge it
        mix = scorer.blend.mix.fitted(logits[:, others], codes[others], counts[others])
        return replace(scorer, blend=replace(scorer.blend, mix=mix))

    list(run.map(test, FOLDS, size=1))
    final, chances = list(run.map(mixed, len(scorers), size=1)), np.empty(logits.shape[1:])
    for fold in range(FOLDS):
        chances[folds == fold] = final[fold].blend.mix.chances(logits[:, folds == fold])
    return Trained(final, scorer_of, tested, chances)


def _counts(cases: Cases, codes: Array) -> Array:
    """What each tested example counts for when the learners are mixed."""
    sizes = np.bincount(codes)
    if cases.positives_only:
        return np.where(codes == 1, 1, sizes[1] / sizes[0] * (1 / CASE_SHARE - 1))
    shares = cases.examples.sizes / len(cases.examples.codes)
    return np.take(shares * len(codes) / sizes, codes)
