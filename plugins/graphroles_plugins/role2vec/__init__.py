"""role2vec: walks are written as types of node, and each type gets a vector."""

from __future__ import annotations

import graphroles
from graphroles import option

from ..skipgram import AS_PUBLISHED

CITATION = (
    "Ahmed, Rossi, Lee, Willke, Zhou, Kong and Eldardiry. Learning Role-based Graph Embeddings. "
    "StarAI workshop at IJCAI 2018."
)


class Motifs(graphroles.Features):
    """Counts of a node's links, of the open paths of two links at and from it, and of triangles."""

    name = "motifs"

    def compute(
        self, graph: graphroles.Graph, state: graphroles.State, run: graphroles.Run
    ) -> graphroles.Matrix:
        import numpy as np

        degrees, triangles = graph.degrees.astype(float), graph.triangles
        in_the_middle = degrees * (degrees - 1) / 2 - triangles
        at_an_end = graph.simple.adjacency @ (degrees - 1) - 2 * triangles
        return np.c_[degrees, in_the_middle, at_an_end, triangles]

    def memory(self, nodes: int, edges: int, dimensions: int) -> float:
        return 80 * nodes + 24 * edges


class Attributed(graphroles.Walks):
    """Walks along the links, written as types: nodes whose features fall into the same bins."""

    name = "attributed"
    needs = "any"
    bin_share: float = option(
        0.25, "The share of the nodes left that each bin takes.", at_least=0.01, at_most=0.99
    )
    most_types: int = option(4096, "Rarer types join the nearest of this many.", at_least=1)
    merge: bool = option(True, "Walk among the types, as often as their nodes are linked.")

    @property
    def places_rows(self) -> bool:
        return self.merge

    def walker(
        self, graph: graphroles.Graph, features: graphroles.Matrix, run: graphroles.Run
    ) -> graphroles.Walker:
        from .node_types import fit_types, merged_walker

        state, types = fit_types(graphroles.dense(features), self.bin_share, self.most_types, run)
        if self.merge:
            return merged_walker(graph.simple, types, state)
        return graphroles.Walker.over(graph.simple.adjacency, tokens=types)

    def place(
        self, features: graphroles.Matrix, state: graphroles.State, vectors: graphroles.Array
    ) -> graphroles.Array:
        from .node_types import types_of

        placed: graphroles.Array = vectors[types_of(graphroles.dense(features), state)]
        return placed

    def memory(self, nodes: int, edges: int, dimensions: int) -> float:
        return 60 * nodes + 56 * edges + 4000 * min(nodes, self.most_types)


@graphroles.hookimpl
def graphroles_methods() -> list[graphroles.Method]:
    return [
        graphroles.Method(
            name="role2vec",
            summary="Types of node from motif counts, and the types that lie near each",
            citation=CITATION,
            features=Motifs(),
            walks=Attributed(),
            encoder="ppmi",
            dimensions=128,
            # Merging keeps the chances of single steps exactly, and of no longer ones.
            options={"window": 1, "samples": 2000, "nodes_per_dimension": 4},
            presets={"paper": AS_PUBLISHED | {"bin_share": 0.5, "merge": False}},
        )
    ]
