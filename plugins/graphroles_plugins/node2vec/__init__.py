"""node2vec, which at p = q = 1 is DeepWalk."""

from __future__ import annotations

import graphroles
from graphroles import option

from ..ppmi import FOR_COMMUNITIES
from ..skipgram import AS_PUBLISHED


class Biased(graphroles.Walks):
    """Walks along the links, biased by where the previous step came from."""

    name = "biased"
    uses = ("direction", "weights")
    p: float = option(1.0, "Above 1, a walk steps back less often.", at_least=1e-6, at_most=1e6)
    q: float = option(
        1.0, "Above 1, a walk stays near; below, it roams.", at_least=1e-6, at_most=1e6
    )

    def memory(self, nodes: int, edges: int, dimensions: int) -> float:
        return 32 * nodes + 2 * edges * (28 if self.p == self.q == 1 else 56)

    def walker(
        self, graph: graphroles.Graph, features: graphroles.Matrix | None, run: graphroles.Run
    ) -> graphroles.Walker:
        import numpy as np

        shares = np.ones((graph.node_count, 1))
        return graphroles.Walker.biased([graph.adjacency], shares, [(self.p, self.q)])


@graphroles.hookimpl
def graphroles_methods() -> list[graphroles.Method]:
    return [
        graphroles.Method(
            name="node2vec",
            summary="Communities from links alone, by random walks",
            citation="Grover and Leskovec, node2vec: Scalable Feature Learning for "
            "Networks, KDD 2016",
            finds="communities",
            walks=Biased(),
            encoder="ppmi",
            options=FOR_COMMUNITIES,
            presets={"paper": AS_PUBLISHED},
            dimensions=128,
        )
    ]
