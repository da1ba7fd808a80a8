"""struc2vec: nodes are alike if the degrees around them are, wherever they lie."""

from __future__ import annotations

from typing import Literal

import graphroles
from graphroles import option

CITATION = (
    "Ribeiro, Saverese and Figueiredo. struc2vec: Learning Node Representations from Structural "
    "Identity. KDD 2017."
)


class Multilayer(graphroles.Walks):
    """Walks among structurally similar nodes, with one layer for each ring."""

    name = "multilayer"
    needs = "rings"
    representatives: int = option(
        1024, "Distinct ring patterns to walk among; 0 walks among all nodes.", at_least=0
    )
    partners: Literal["rings", "degree", "all"] = option(
        "rings", "Compare a node with the nearest by ring statistics or by degree, or with all."
    )
    compress: bool = option(True, "Compare rings as (degree, count) pairs, not node by node.")
    stay: float = option(0.3, "The chance of a step within the layer.", above=0, at_most=1)
    anchors: int = option(6, "Representatives that each node is placed among.", at_least=1)
    bins_per_doubling: int = option(4, "Degree bins; 0 keeps exact degrees.", at_least=0, at_most=4)

    @property
    def sample_size(self) -> int:
        return self.representatives

    def walker(
        self, graph: graphroles.Graph, features: graphroles.Matrix, run: graphroles.Run
    ) -> graphroles.Walker:
        from .layers import multilayer_walker
        from .sequences import Sequences

        rings = Sequences.of(features, self.bins_per_doubling, self.compress)
        return multilayer_walker(rings, self.partners, self.stay, run)

    def place(
        self, features: graphroles.Matrix, state: graphroles.State, vectors: graphroles.Array
    ) -> graphroles.Array:
        from .placing import place
        from .sequences import Sequences

        rings = Sequences.of(features, self.bins_per_doubling, self.compress)
        return place(rings, Sequences(**state), vectors, self.anchors)

    def memory(self, nodes: int, edges: int, dimensions: int) -> float:
        walked = min(self.representatives or nodes, nodes)
        pairs = walked * (walked if self.partners == "all" else 3 * walked.bit_length())
        if pairs > 2e7:
            raise graphroles.LimitError(
                f"These options would compare {pairs:,} pairs of nodes. "
                "Use the default settings, which fit on representatives."
            )
        return pairs * 250


@graphroles.hookimpl
def graphroles_methods() -> list[graphroles.Method]:
    paper = {"hops": 6, "bins_per_doubling": 0, "budget": 0, "representatives": 0}
    skipgram = {"encoder": "skipgram", "hierarchical": True, "negative": 5, "epochs": 5}
    return [
        graphroles.Method(
            name="struc2vec",
            summary="Compares the degrees in rings around each node",
            citation=CITATION,
            features="rings",
            walks=Multilayer(),
            encoder="ppmi",
            dimensions=128,
            options={"samples": 50, "window": 10, "contexts": 256, "nodes_per_dimension": 16},
            presets={"paper": paper | skipgram | {"partners": "degree"}},
        )
    ]
