"""DRNE: a node's vector is what an LSTM makes of its neighbours' vectors."""

from __future__ import annotations

import graphroles
from graphroles import option

from ..resd import TORCH_BYTES, require_torch
from .options import LstmOptions

CITATION = (
    "Tu, Cui, Wang, Yu and Zhu. Deep Recursive Network Embedding with Regular Equivalence. "
    "KDD 2018."
)
MOST_STEPS = 500_000  # about an hour
MOST_UPDATES = 1e12  # each step moves every node's vector


class Lstm(LstmOptions, graphroles.FeatureEncoder):
    """An LSTM reads a node's neighbours by degree. Neighbours of like degree share a vector."""

    name = "lstm"
    steps: int = option(100, "Training steps, whatever the graph's size.", at_least=1)
    bins_per_doubling: int = option(4, "The degree bins of the rings.", at_least=1, at_most=4)

    def check(self) -> None:
        require_torch("The lstm encoder of drne", self.device)

    def fit(self, sample: graphroles.Sample, run: graphroles.Run) -> graphroles.State:
        from .training import train_on_rings

        return train_on_rings(sample, self, self.steps, self.bins_per_doubling, run)

    def transform(self, features: graphroles.Matrix, state: graphroles.State) -> graphroles.Array:
        from .reading import read_rings

        return read_rings(features, state, self.neighbours)

    def memory(self, nodes: int, edges: int, dimensions: int) -> float:
        return TORCH_BYTES


class Recursive(LstmOptions, graphroles.GraphEncoder):
    """Learns a free vector for each node, which an LSTM must find again from its neighbours'."""

    name = "recursive"
    epochs: int = option(20, "Passes over all nodes.", at_least=1)

    def check(self) -> None:
        require_torch("The recursive encoder of drne", self.device)

    def encode(
        self,
        graph: graphroles.Graph,
        features: graphroles.Matrix | None,
        state: graphroles.State,
        run: graphroles.Run,
    ) -> graphroles.Array:
        from .training import train_on_graph

        return train_on_graph(graph.simple, self, self.epochs, run)

    def memory(self, nodes: int, edges: int, dimensions: int) -> float:
        steps = self.epochs * nodes // self.batch
        if steps > MOST_STEPS or steps * nodes * dimensions > MOST_UPDATES:
            raise graphroles.LimitError(
                f"{self.epochs} epochs over {nodes:,} nodes are {steps:,} training steps. "
                "Use the default preset and encoder, which fit on representatives."
            )
        return TORCH_BYTES + 16 * nodes * dimensions + 80 * edges


@graphroles.hookimpl
def graphroles_methods() -> list[graphroles.Method]:
    paper = {"features": "none", "encoder": Recursive(), "neighbours": 100, "batch": 16}
    return [
        graphroles.Method(
            name="drne",
            summary="An LSTM over each node's neighbours, which must also predict its degree",
            citation=CITATION,
            features="rings",
            encoder=Lstm(),
            options={"hops": 1},
            presets={"paper": paper},
            dimensions=64,
        )
    ]


@graphroles.hookimpl
def graphroles_encoders() -> list[graphroles.GraphEncoder]:
    return [Recursive()]
