"""GraphWave: nodes are alike if heat spreads from them alike."""

from __future__ import annotations

from math import log, sqrt

import graphroles
from graphroles import option

from ..identity import Identity

CITATION = (
    "Donnat, Zitnik, Hallac and Leskovec. Learning Structural Node Embeddings via Diffusion "
    "Wavelets. KDD 2018."
)
SPREAD_WORK = 2**26  # the budgets of all nodes together, which a small graph may afford
MOST_STEPS = 2e12  # about an hour
KEPT_HEAT = (0.95, 0.80)  # by the slowest mode, at the authors' two scales


class Wavelets(graphroles.Features):
    """The characteristic function of the heat that spreads from each node.

    For each scale and each point t, the columns are the real and the imaginary part of the sum,
    over all nodes u, of exp(i t heat(u)) - 1.
    """

    name = "wavelets"
    scales: tuple[float, ...] = option(
        (0.5, 2.0), "How long the heat spreads.", above=0, at_most=100
    )
    automatic: bool = option(False, "Use the authors' two scales, which grow with the graph.")
    points: int = option(25, "Points at which the function is sampled.", at_least=1, at_most=512)
    last_point: float = option(100.0, "The points are evenly spaced up to this.", above=0)
    order: int = option(30, "The highest term of the Chebyshev series.", at_least=1, at_most=1000)
    budget: int = option(
        1024,
        "A node passes heat on only if each neighbour gets one part in this many. Small graphs "
        "get more. 0 is no limit.",
        at_least=0,
    )
    average: bool = option(False, "Take the mean over all nodes, as the paper does, not the sum.")

    def check(self) -> None:
        if not self.scales:
            raise graphroles.OptionError("The option scales is empty. Give one, such as 1.")

    def fit(self, graph: graphroles.Graph, run: graphroles.Run) -> graphroles.State:
        import numpy as np

        count = graph.node_count
        # The authors take 1 / count for the smallest eigenvalue that isn't zero.
        automatic = [-log(kept) * sqrt(count / 2) for kept in KEPT_HEAT]
        budget = max(self.budget, SPREAD_WORK >> count.bit_length())
        return {
            "scales": np.array(automatic if self.automatic else self.scales),
            "tolerance": np.array(1 / budget if self.budget else 0.0),
            "nodes": np.array(count),
        }

    def compute(
        self, graph: graphroles.Graph, state: graphroles.State, run: graphroles.Run
    ) -> graphroles.Matrix:
        from .heat import characteristic_sums, series

        tolerance = float(state["tolerance"])
        terms, step = series(state["scales"], self.order, tolerance), self.last_point / self.points
        sums = characteristic_sums(graph.simple, terms, tolerance, step, self.points, run)
        if self.average:
            sums /= int(state["nodes"])
            sums[:, ::2] += 1
        return sums

    def memory(self, nodes: int, edges: int, dimensions: int) -> float:
        if not self.budget and 2 * nodes * edges * self.order > MOST_STEPS:
            raise graphroles.LimitError(
                f"Whole wavelets would cross {edges:,} edges from each of {nodes:,} nodes. "
                "Use the default settings, which bound their spread."
            )
        # The features, and vectors that are as wide.
        return nodes * (100 + 16 * self.points * len(KEPT_HEAT if self.automatic else self.scales))


@graphroles.hookimpl
def graphroles_methods() -> list[graphroles.Method]:
    return [
        graphroles.Method(
            name="graphwave",
            summary="How heat spreads from each node",
            citation=CITATION,
            features=Wavelets(),
            encoder=Identity(),
            presets={"paper": {"automatic": True, "budget": 0, "average": True}},
        )
    ]
