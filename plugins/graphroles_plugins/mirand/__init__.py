"""MIRand: links and attributes stay in layers, and each node prefers its more informative one."""

from __future__ import annotations

import math

import graphroles
from graphroles import option

from ..attributes import PLAIN_COSINES, SimilarityWalks
from ..ppmi import FOR_COMMUNITIES
from ..skipgram import AS_PUBLISHED


class Informative(SimilarityWalks):
    """Each step prefers the layer in which the node has fewer strong neighbours."""

    name = "informative"
    density: float = option(
        1.0, "Similar nodes for each node, as a multiple of the mean degree.", above=0
    )
    max_neighbours: int = option(64, "The most similar nodes that density may ask for.", at_least=1)
    p: float = option(1.0, "node2vec's p along links.", at_least=1e-6, at_most=1e6)
    q: float = option(1.0, "node2vec's q along links.", at_least=1e-6, at_most=1e6)
    attribute_p: float = option(1.0, "p among similar nodes.", at_least=1e-6, at_most=1e6)
    attribute_q: float = option(1.0, "q among similar nodes.", at_least=1e-6, at_most=1e6)

    def memory(self, nodes: int, edges: int, dimensions: int) -> float:
        return self.layer_memory(nodes, edges, self._neighbours(nodes, edges))

    def walker(
        self, graph: graphroles.Graph, features: graphroles.Matrix | None, run: graphroles.Run
    ) -> graphroles.Walker:
        import numpy as np

        count = self._neighbours(graph.node_count, graph.simple.edge_count)
        layers = [(graph.adjacency, 1.0), *self.layers(graph, features, count, run)]
        shares = np.column_stack([weight * informativeness(layer) for layer, weight in layers])
        biases = [(self.p, self.q)] + [(self.attribute_p, self.attribute_q)] * (len(layers) - 1)
        return graphroles.Walker.biased([layer for layer, _ in layers], shares, biases)

    def _neighbours(self, nodes: int, edges: int) -> int:
        mean_degree = 2 * max(math.ceil(edges / max(nodes, 1)), 1)
        return max(round(min(self.density * mean_degree, self.max_neighbours)), 1)


def informativeness(layer: graphroles.Matrix) -> graphroles.Array:
    """1 / ln(e + the number of a node's links that weigh at least the layer's mean)."""
    import numpy as np

    mean = layer.data.sum(dtype=float) / max(layer.nnz, 1)
    strong = np.r_[
        0, np.cumsum(layer.data >= mean * (1 - 1e-6))
    ]  # equal weights may average higher
    return np.asarray(1 / np.log(np.e + np.diff(strong[layer.indptr])))


@graphroles.hookimpl
def graphroles_methods() -> list[graphroles.Method]:
    return [
        graphroles.Method(
            name="mirand",
            summary="Communities from links and attributes, balanced node by node",
            citation="Bandyopadhyay, Biswas, Kara and Murty, A Multilayered Informative Random "
            "Walk for Attributed Social Network Embedding, ECAI 2020",
            finds="communities",
            features="attributes",
            walks=Informative(),
            encoder="ppmi",
            options=FOR_COMMUNITIES,
            presets={"paper": AS_PUBLISHED | PLAIN_COSINES | {"max_neighbours": 1000}},
            dimensions=128,
        )
    ]
