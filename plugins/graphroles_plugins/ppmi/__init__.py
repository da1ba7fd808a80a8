"""Skip-Gram's optimum, computed instead of sampled (Levy and Goldberg, NeurIPS 2014)."""

from __future__ import annotations

import graphroles
from graphroles import option

FOR_COMMUNITIES = {"window": 5, "contexts": 96, "nodes_per_dimension": 48.0, "min_rank": 32}
"""The options of methods that walk the graph itself."""


class Ppmi(graphroles.WalkEncoder):
    """Factorises the positive pointwise mutual information of nodes that share walks."""

    name = "ppmi"
    samples: int = option(100, "Walks of one window's length from each node.", at_least=1)
    window: int = option(10, "Steps within which two nodes count as met.", at_least=1)
    contexts: int = option(256, "Most-met nodes that are kept for each node.", at_least=1)
    nodes_per_dimension: float = option(
        16.0, "Limits the rank on small graphs, where trailing dimensions are noise.", above=0
    )
    min_rank: int = option(8, "The rank that even a small graph is given.", at_least=1)
    power_steps: int = option(2, "Power iterations of the randomised SVD.", at_least=1)
    unit: bool = option(True, "Scale the vectors to unit length.")

    def encode(self, walker: graphroles.Walker, run: graphroles.Run) -> graphroles.Array:
        from .counts import cooccurrences, to_ppmi
        from .svd import factorise

        counts = cooccurrences(walker, self.samples, self.window, self.contexts, run)
        rank = self._rank(walker.token_count, run.dimensions)
        return factorise(to_ppmi(counts), rank, self.power_steps, self.unit, run)

    def _rank(self, tokens: int, dimensions: int | None) -> int:
        supported = max(round(tokens / self.nodes_per_dimension), self.min_rank)
        return supported if dimensions is None else min(dimensions, supported)


@graphroles.hookimpl
def graphroles_encoders() -> list[graphroles.WalkEncoder]:
    return [Ppmi()]
