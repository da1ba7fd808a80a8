"""From a graph and its known cases to a `Prediction`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ..compute.arrays import Array
from ..compute.progress import timed
from ..compute.run import Run, usable_cores
from ..compute.threads import single_threaded_libraries
from ..errors import OptionError
from ..graph.graph import Graph, require_graph
from ..methods.method import Method
from ..methods.options import whole_number
from ..plan import MAX_SEED, Plan
from .cases import Cases, Known
from .evidence import evidence
from .leaks import giveaways
from .nearby import Nearby
from .outcome import Prediction
from .quality import Quality
from .reasons import Reasons
from .training import BLOCK, Trained, train

MOST_EXPLAINED = 100_000
"""So many of the best scores get reasons, and so does every node of the hunted class."""
SAMPLE = 5000


def predict(
    graph: Graph,
    known: Known | None = None,
    *,
    known_label: str | None = None,
    positive: Any = None,
    method: Method | str | None = None,
    seed: int = 0,
    threads: int | None = None,
    admit: Callable[[Array], None] | None = None,
    **options: Any,
) -> Prediction:
    """Score the nodes of the known cases' kinds, give reasons, and say how far to trust it.

    `known` is a mapping from id to class, a list of the ids of cases, or the name of one of
    `graph.properties`. Or else `known_label` names a label that marks the cases.
    `positive` is the hunted class, by default the rarer of two. `method` adds its vectors to what
    is learnt from, and further keywords are its options, as for `embed`. `admit` is told the nodes
    to be scored before any work is done, and may raise.
    """
    require_graph(graph)
    seed = whole_number("seed", seed, 0, MAX_SEED)
    threads = usable_cores() if threads is None else whole_number("threads", threads, 1, 1024)
    if method is None and options:
        raise OptionError(f"{min(options)} is for a method. Name one, or leave the option out.")
    plan = Plan.of(method, roles=None, seed=seed, threads=threads, **options) if method else None
    run, notes, seconds = Run(None, seed, threads), list[str](), dict[str, float]()
    with single_threaded_libraries():
        with timed(seconds, "measures", "Measuring"):
            cases = Cases.of(graph, known, known_label, positive, seed, notes)
            if admit:
                admit(cases.scored)
            result = plan.execute(cases.graph) if plan else None
            table, nearby = evidence(cases.graph, run, result), Nearby.of(cases)
        with timed(seconds, "learning"):
            trained = train(cases, table, nearby, run)
        with timed(seconds, "scoring"):
            scores, codes = _score(cases, trained, run)
            reasons = _reasons(cases, trained, scores, codes, run)
            importances = _importances(cases, reasons, scores)
            notes += giveaways(table, cases.examples, list(importances))
    settings = {
        "target": known if isinstance(known, str) else None,
        "known_label": known_label,
        "classes": cases.examples.names,
        "positive": None if cases.hunted is None else cases.examples.names[cases.hunted],
        "positives_only": cases.positives_only,
        "method": result.method if result else None,
        "method_settings": result.settings if result else None,
        "seed": seed,
        "directed": graph.directed,
        "learners": trained.scorers[-1].blend.shares,
    }
    return Prediction(
        graph=graph,
        nodes=cases.scored,
        scores=scores,
        classes=cases.values[codes],
        reasons=reasons,
        known=cases.known[cases.scored],
        importances=importances,
        settings=settings,
        notes=notes + (result.notes if result else []),
        seconds=seconds,
        held_out=Quality(cases, trained.tested, trained.chances),
    )


def _score(cases: Cases, trained: Trained, run: Run) -> tuple[Array, Array]:
    """Each scored node's score, and the code of its likeliest class."""

    def score(block: slice) -> Array:
        nodes = cases.scored[block]
        chances = np.empty((len(nodes), len(cases.values)))
        for scorer, places in trained.blocks(nodes):
            chances[places] = scorer.blend.chances(scorer.scale(scorer.rows(nodes[places])))
        scores = chances.max(axis=1) if cases.hunted is None else chances[:, cases.hunted]
        return np.column_stack([scores, chances.argmax(axis=1)])

    both = run.local.stack(score, len(cases.scored), size=2 * BLOCK, label="Scoring")
    return both[:, 0].copy(), both[:, 1].astype(int)


def _reasons(cases: Cases, trained: Trained, scores: Array, codes: Array, run: Run) -> Reasons:
    scorer, nodes, graph = trained.scorers[-1], cases.scored, cases.graph
    sample = nodes[_least(cases.draws[nodes], SAMPLE)]
    kinds = np.unique(graph.kinds[cases.examples.nodes])
    kind = (len(kinds) == 1 and graph.kind_names[kinds[0]]) or "node"
    peer = kind.lower() if kind.istitle() else kind  # "account", but "BankAccount"
    explained = np.ones(len(nodes), bool)
    if cases.hunted is not None:
        lowest = scores[_least(-scores, MOST_EXPLAINED)].min()
        explained = (scores >= lowest) | (codes == cases.hunted)
        codes = np.full(len(nodes), cases.hunted)
    columns = [*scorer.evidence.columns, *scorer.sight.nearby.columns]
    return Reasons(trained, columns, scorer.rows(sample), peer, nodes, codes, explained, run)


def _importances(cases: Cases, reasons: Reasons, scores: Array) -> dict[str, float]:
    """Each measure's share of what raised the scores, over a sample that is weighted by score."""
    rows = _least(cases.draws[cases.scored] / np.maximum(scores, 1e-9) ** 2, SAMPLE // 10)
    credits = reasons.weighed(rows)[0].clip(0).sum(axis=0, dtype=float)
    order = np.argsort(-credits, kind="stable")[: np.count_nonzero(credits)]
    return {reasons.measures[place].name: float(credits[place] / credits.sum()) for place in order}


def _least(values: Array, count: int) -> Array:
    """The places of the `count` least values, from the least up."""
    places = np.argpartition(values, min(count, len(values)) - 1)[:count]
    return places[np.argsort(values[places], kind="stable")]
