"""Cross-fitting: every node is scored by a model that saw neither it nor its class."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from ..compute.arrays import Array
from ..compute.run import Run
from ..measuring.measure import Measures
from .blend import Blend, Mix
from .cases import FOLDS, PARTS, Cases
from .learners import LEARNERS, Fitted
from .nearby import Nearby, Sight
from .scale import Scale

MOST_LEARNT = 20_000
MOST_TESTED = 50_000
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


def train(cases: Cases, evidence: Measures, nearby: Nearby, run: Run) -> Trained:
    examples, parts = cases.examples, cases.parts
    folds, count = parts % FOLDS, len(examples.names)
    learnt = np.flatnonzero(examples.ranks < _quota(examples.sizes, MOST_LEARNT))
    fixed, ends = evidence.rows(examples.nodes[learnt]), nearby.by_part(examples.nodes[learnt])
    others = (parts[learnt, None] != np.arange(PARTS)).astype(np.float32)

    def rows_hiding(fold: int) -> Array:
        seen = others * (np.arange(PARTS) % FOLDS != fold)
        return np.hstack([fixed, nearby.described(np.einsum("npgc,ng->npc", ends, seen))])

    scale = Scale.of(rows_hiding(FOLDS))
    # The last models see every known case. With positives only there are two of them, so that
    # an unknown node is scored by the one that didn't take it for innocent.
    halves = (cases.draws & 1).astype(int) * cases.positives_only
    held = [(fold, folds == fold) for fold in range(FOLDS)]
    for half in range(1 + cases.positives_only):
        held.append((FOLDS, (halves == half)[examples.nodes] & ~cases.known[examples.nodes]))
    lessons = []
    for fold, out in held:
        kept = ~out[learnt]
        lessons.append((scale(rows_hiding(fold)[kept]), examples.codes[learnt][kept]))

    learners = list(LEARNERS.values())

    def fit(task: slice) -> Fitted:
        lesson, learner = divmod(int(task.start), len(LEARNERS))
        random = np.random.RandomState([run.seed, task.start])
        return learners[learner](*lessons[lesson], count, random)

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fitted = list(run.local.map(fit, len(held) * len(LEARNERS), size=1, label="Learning"))
    members = [fitted[start:][: len(LEARNERS)] for start in range(0, len(fitted), len(LEARNERS))]
    sights = [nearby.seeing(folds != fold) for fold in range(FOLDS + 1)]

    quotas = np.maximum(np.ceil(examples.sizes * MOST_TESTED / len(folds)), 100)
    tested = np.flatnonzero(examples.ranks < quotas[examples.codes])
    logits = np.empty((len(LEARNERS), len(tested), count))
    for fold in range(FOLDS):
        if (here := folds[tested] == fold).any():
            nodes = examples.nodes[tested[here]]
            rows = scale(np.hstack([evidence.rows(nodes), sights[fold].rows(nodes)]))
            logits[:, here] = [member.logits(rows) for member in members[fold]]
    codes = examples.codes[tested]
    counts = _counts(cases, codes)
    chances, scorers = np.empty((len(tested), count)), []
    for number, (fold, _) in enumerate(held):
        here = folds[tested] == fold  # the mix too is chosen without the cases that judge it
        mix = Mix.fitted(logits[:, ~here], codes[~here], counts[~here])
        chances[here] = mix.chances(logits[:, here])
        scorers.append(Scorer(evidence, sights[fold], scale, Blend(members[number], mix)))
    scorer_of = FOLDS + halves
    known = cases.known[examples.nodes]
    scorer_of[examples.nodes[known]] = folds[known]
    return Trained(scorers, scorer_of, tested, chances)


def _quota(sizes: Array, limit: int) -> int:
    """The most examples of one class that keep all within `limit`. Small classes stay whole."""
    ordered = np.sort(sizes)
    shares = (limit - (np.cumsum(ordered) - ordered)) // np.arange(len(ordered), 0, -1)
    return int(shares.max())


def _counts(cases: Cases, codes: Array) -> Array:
    """What each tested example counts for when the learners are mixed."""
    sizes = np.bincount(codes)
    if cases.positives_only:
        return np.where(codes == 1, 1, sizes[1] / sizes[0] * (1 / CASE_SHARE - 1))
    shares = cases.examples.sizes / len(cases.examples.codes)
    return np.take(shares * len(codes) / sizes, codes)
