"""Skip-Gram's optimum, computed instead of sampled (Levy and Goldberg, NeurIPS 2014)."""

from __future__ import annotations

import graphroles
from graphroles import option


class Ppmi(graphroles.WalkEncoder):
    """Factorises the positive pointwise mutual information of nodes that share walks."""

    name = "ppmi"
    samples: int = option(100, "Walks of one window's length from each node.", at_least=1)
    window: int = option(10, "Steps within which two nodes count as met.", at_least=1)
    contexts: int = option(256, "Most-met nodes that are kept for each node.", at_least=1)
    nodes_per_dimension: float = option(
        16.0, "Limits the rank on small graphs, where trailing dimensions are noise.", above=0
    )
    unit: bool = option(True, "Scale the vectors to unit length.")

    def encode(self, walker: graphroles.Walker, run: graphroles.Run) -> graphroles.Array:
        from .counts import cooccurrences, to_ppmi
        from .svd import factorise

        counts = cooccurrences(walker, self.samples, self.window, self.contexts, run)
        supported = max(round(walker.token_count / self.nodes_per_dimension), 8)
        return factorise(
            to_ppmi(counts), min(run.dimensions or supported, supported), self.unit, run
        )


@graphroles.hookimpl
def graphroles_encoders() -> list[graphroles.WalkEncoder]:
    return [Ppmi()]
