"""Skip-Gram's optimum, computed instead of sampled (Levy and Goldberg, NeurIPS 2014)."""

from __future__ import annotations

import graphroles
from graphroles import option

FOR_COMMUNITIES = {
    "window": 5,
    "contexts": 96,
    "nodes_per_dimension": 32.0,
    "min_rank": 32,
    "smoothing": 0.5,
}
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
    smoothing: float = option(
        0.0, "How far a vector moves to the mean of the nodes that it met.", at_least=0, at_most=1
    )
    unit: bool = option(True, "Scale the vectors to unit length.")

    def memory(self, nodes: int, edges: int, dimensions: int) -> float:
        kept = min(self.contexts, self.samples * self.window, nodes)
        return nodes * (12 * kept + 8 * (self._rank(nodes, dimensions) + 16))

    def encode(self, walker: graphroles.Walker, run: graphroles.Run) -> graphroles.Array:
        from .counts import cooccurrences, to_ppmi
        from .vectors import factorise, smooth

        counts = cooccurrences(walker, self.samples, self.window, self.contexts, run)
        rank = self._rank(walker.token_count - walker.extra_tokens, run.dimensions)
        unit = self.unit and rank > 1  # a single number of unit length says nothing
        vectors = factorise(to_ppmi(counts, run), rank, self.power_steps, unit, run)
        return smooth(vectors, counts, self.smoothing, unit, run) if self.smoothing else vectors

    def _rank(self, tokens: int, dimensions: int | None) -> int:
        supported = max(round(tokens / self.nodes_per_dimension), self.min_rank)
        return supported if dimensions is None else min(dimensions, supported)


@graphroles.hookimpl
def graphroles_encoders() -> list[graphroles.WalkEncoder]:
    return [Ppmi()]
