"""struc2gauss: each node is a Gaussian, near those of the nodes that RoleSim finds most like it."""

from __future__ import annotations

import graphroles
from graphroles import option

from .options import GaussianOptions

CITATION = (
    "Pei, Du, Zhang, Fletcher and Pechenizkiy. struc2gauss: Structural role preserving network "
    "embedding via Gaussian embedding. Data Mining and Knowledge Discovery, 2020."
)
MOST_COMPARISONS = 3e11  # of two neighbours: about an hour


class Gaussians(GaussianOptions, graphroles.FeatureEncoder):
    """Fits Gaussians by RoleSim's matching of degree rings, and mixes them for all other nodes."""

    name = "gaussians"
    extra_columns = ("variance",)
    representatives: int = option(1024, "Distinct feature rows to fit on.", at_least=1)
    anchors: int = option(8, "Representatives that each node is placed among.", at_least=1)
    bins_per_doubling: int = option(4, "The degree bins of the rings.", at_least=1, at_most=4)

    def fit(self, sample: graphroles.Sample, run: graphroles.Run) -> graphroles.State:
        from .matching import RingMatcher
        from .training import train

        known = RingMatcher.of(sample.features, self.bins_per_doubling, self.decay)
        gaussians = train(known.most_similar(self.similar, run), self, run)
        return {"rings": known.rings, "gaussians": gaussians}

    def transform(self, features: graphroles.Matrix, state: graphroles.State) -> graphroles.Array:
        from .matching import RingMatcher
        from .training import mixtures

        known = RingMatcher(state["rings"], self.bins_per_doubling, self.decay)
        return mixtures(*known.nearest(features, self.anchors), state["gaussians"])

    def memory(self, nodes: int, edges: int, dimensions: int) -> float:
        return 4 * nodes * dimensions + 2000 * min(nodes, self.representatives)


class RoleSim(GaussianOptions, graphroles.GraphEncoder):
    """Fits a Gaussian for every node, by the RoleSim of all pairs."""

    name = "rolesim"
    extra_columns = ("variance",)
    rounds: int = option(5, "Iterations of RoleSim.", at_least=1, at_most=100)

    def encode(
        self,
        graph: graphroles.Graph,
        features: graphroles.Matrix | None,
        state: graphroles.State,
        run: graphroles.Run,
    ) -> graphroles.Array:
        from .rolesim import most_similar, rolesim
        from .training import train

        similarities = rolesim(graph.simple, self.decay, self.rounds, run)
        return train(most_similar(similarities, self.similar, run), self, run)

    def memory(self, nodes: int, edges: int, dimensions: int) -> float:
        if self.rounds * (2 * edges**2 + 10 * nodes**2) > MOST_COMPARISONS:
            raise graphroles.LimitError(
                f"RoleSim would compare all pairs of {nodes:,} nodes and of {edges:,} edges. "
                "Use the default preset and encoder, which fit on representatives."
            )
        return 12 * nodes**2


@graphroles.hookimpl
def graphroles_methods() -> list[graphroles.Method]:
    return [
        graphroles.Method(
            name="struc2gauss",
            summary="A Gaussian for each node, from how well neighbours can be matched",
            citation=CITATION,
            features="rings",
            encoder=Gaussians(),
            options={"hops": 2},
            presets={"paper": {"features": "none", "encoder": RoleSim()}},
            dimensions=32,
        )
    ]


@graphroles.hookimpl
def graphroles_encoders() -> list[graphroles.GraphEncoder]:
    return [RoleSim()]
