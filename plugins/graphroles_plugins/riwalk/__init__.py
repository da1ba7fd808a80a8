"""RiWalk: a walk calls each node by how it lies to the start, so like starts meet like names."""

from __future__ import annotations

from typing import Literal

import graphroles
from graphroles import option

from .pmi import Pmi

CITATION = (
    "Ma, Qin, Qiu, Zheng and Wang. RiWalk: Fast Structural Node Embedding via Role "
    "Identification. ICDM 2019."
)
SPREAD_WORK = 2**24  # the budgets of all nodes together, which a small graph may afford
MOST_STEPS = 2e12  # about an hour
VARIANT = (
    "Name a node by its distance from the start and its degree (sp), or by how many of its "
    "neighbours are nearer, as near and farther (wl)."
)


class Visits(graphroles.Features):
    """How often a short walk from each node is expected to meet each of RiWalk's tokens.

    The matrix is sparse. Its first 16 columns say how far the node's own degree fills each bin.
    """

    name = "visits"
    variant: Literal["sp", "wl"] = option("sp", VARIANT)
    hops: int = option(4, "The farthest that a walk goes.", at_least=1, at_most=16)
    budget: int = option(
        512,
        "Walks go on from a node only if each of its links takes one in this many. Small graphs "
        "get more. 0 is no limit.",
        at_least=0,
    )

    def fit(self, graph: graphroles.Graph, run: graphroles.Run) -> graphroles.State:
        import numpy as np

        budget = max(self.budget, SPREAD_WORK >> graph.node_count.bit_length())
        return {"tolerance": np.array(1 / budget if self.budget else 0.0)}

    def compute(
        self, graph: graphroles.Graph, state: graphroles.State, run: graphroles.Run
    ) -> graphroles.Matrix:
        from .visits import expected_visits

        tolerance = float(state["tolerance"])
        return expected_visits(graph.simple, self.variant, self.hops, tolerance, run)

    def memory(self, nodes: int, edges: int, dimensions: int) -> float:
        if not self.budget and 2 * nodes * edges * self.hops > MOST_STEPS:
            raise graphroles.LimitError(
                f"Whole walks would cross {edges:,} edges from each of {nodes:,} nodes. "
                "Use the default settings, which bound them."
            )
        return nodes * (1000 if self.variant == "wl" else 600)


class Relabelled(graphroles.Walks):
    """Walks near each start, on which all other nodes are renamed by how they lie to it."""

    name = "relabelled"
    variant: Literal["sp", "wl"] = option("sp", VARIANT)
    hops: int = option(4, "The farthest that a walk goes.", at_least=1, at_most=16)

    def walker(
        self, graph: graphroles.Graph, features: graphroles.Matrix | None, run: graphroles.Run
    ) -> graphroles.Walker:
        from .walks import relabelling_walker

        return relabelling_walker(graph.simple, self.variant, self.hops, run)

    def memory(self, nodes: int, edges: int, dimensions: int) -> float:
        if 2 * nodes * edges > MOST_STEPS or nodes > 100_000:
            raise graphroles.LimitError(
                f"These walks need the distances between all {nodes:,} nodes. "
                "Use the default settings, which don't."
            )
        return nodes**2


@graphroles.hookimpl
def graphroles_methods() -> list[graphroles.Method]:
    stages = {"features": "none", "walks": Relabelled(), "encoder": "skipgram"}
    return [
        graphroles.Method(
            name="riwalk",
            summary="The degrees that short walks meet at each distance",
            citation=CITATION,
            features=Visits(),
            encoder=Pmi(),
            presets={"paper": stages | {"walk_count": 80, "walk_length": 10, "epochs": 5}},
        )
    ]


@graphroles.hookimpl
def graphroles_walks() -> list[graphroles.Walks]:
    return [Relabelled()]
