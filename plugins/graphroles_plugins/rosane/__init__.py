"""RoSANE: links and attribute likeness, fused into one graph that is then walked."""

from __future__ import annotations

import graphroles
from graphroles import option

from ..attributes import PLAIN_COSINES, SimilarityWalks
from ..ppmi import FOR_COMMUNITIES
from ..skipgram import AS_PUBLISHED


class Fused(SimilarityWalks):
    """Each step follows a link or, with a fixed chance, goes to a node with similar attributes."""

    name = "fused"
    link_share: float = option(0.8, "The chance that a step follows a link.", at_least=0, at_most=1)
    neighbours: int = option(
        30, "Similar nodes for each node and source.", at_least=1, at_most=1000
    )

    def memory(self, nodes: int, edges: int, dimensions: int) -> float:
        return self.layer_memory(nodes, edges, self.neighbours)

    def walker(
        self, graph: graphroles.Graph, features: graphroles.Matrix | None, run: graphroles.Run
    ) -> graphroles.Walker:
        import numpy as np

        sources = list(self.layers(graph, features, self.neighbours, run))
        layers = [graph.adjacency, *(layer for layer, _ in sources)]
        shares = np.column_stack([np.diff(layer.indptr) > 0 for layer in layers]).astype(float)
        linked, alike = shares[:, :1], shares[:, 1:]
        # What a node lacks goes to its other sources first, and only then to its links.
        alike *= [weight for _, weight in sources]
        total = alike.sum(axis=1, keepdims=True)
        alike *= np.where(linked, 1 - self.link_share, 1) / np.where(total, total, 1)
        linked *= np.where(total, self.link_share, 1)
        return graphroles.Walker.biased(layers, shares, [(1, 1)] * len(layers))


@graphroles.hookimpl
def graphroles_methods() -> list[graphroles.Method]:
    return [
        graphroles.Method(
            name="rosane",
            summary="Communities from links and attributes, even where links are few",
            citation="Hou, He and Tang, RoSANE: Robust and Scalable Attributed Network Embedding "
            "for Sparse Networks, Neurocomputing 2020",
            finds="communities",
            features="attributes",
            walks=Fused(),
            encoder="ppmi",
            options=FOR_COMMUNITIES,
            presets={"paper": AS_PUBLISHED | PLAIN_COSINES | {"epochs": 5}},
            dimensions=128,
        )
    ]
