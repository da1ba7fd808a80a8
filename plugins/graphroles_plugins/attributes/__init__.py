"""Node attributes as features, and what the methods that link similar nodes share."""

from __future__ import annotations

from collections.abc import Iterator

import graphroles
from graphroles import option

ASSUMED_COLUMNS = 128  # memory is estimated before any attribute has been read
PLAIN_COSINES = {"rescale": False, "latent": 0}
"""The options under which nodes are compared as the papers do."""


class Attributes(graphroles.Features):
    """The node attributes, scaled so that no unit dominates, with the sources side by side."""

    name = "attributes"
    uses = ("attributes",)
    structural = False
    rescale: bool = option(True, "Weigh words by rarity, and standardise long lists of numbers.")
    source_weights: tuple[str, ...] = option(
        (), "How much each property counts, as in title:2,tags:0.5. Others count 1."
    )

    def check(self) -> None:
        self._weights()

    def memory(self, nodes: int, edges: int, dimensions: int) -> float:
        return 4 * ASSUMED_COLUMNS * nodes

    def compute(
        self, graph: graphroles.Graph, state: graphroles.State, run: graphroles.Run
    ) -> graphroles.Matrix:
        from .sources import join

        names, weights = [each.name for each in graph.attributes], self._weights()
        if unknown := weights.keys() - set(names):
            raise graphroles.OptionError(
                f"source_weights names {min(unknown)!r}, which is not among the attributes: "
                f"{', '.join(names)}."
            )
        return join(graph, dict.fromkeys(names, 1.0) | weights, self.rescale)

    def _weights(self) -> dict[str, float]:
        weights = {}
        for pair in self.source_weights:
            name, _, number = pair.rpartition(":")
            if not (name and number.replace(".", "", 1).isdecimal() and float(number) <= 1e6):
                raise graphroles.OptionError(
                    f"source_weights can't hold {pair!r}. Write a name and a weight from 0 to a "
                    "million, as in title:2."
                )
            weights[name.strip()] = float(number)
        return weights


class SimilarityWalks(graphroles.Walks):
    """The base of walks that step along links, or to nodes with similar features."""

    needs = "any"
    uses = ("direction", "weights")
    latent: int = option(
        64, "Compare texts in this many latent directions. 0 compares their words.", at_least=0
    )
    search_effort: int = option(
        16_384, "On large graphs, the most candidates to try for a node's neighbours.", at_least=64
    )

    def layers(
        self, graph: graphroles.Graph, features: graphroles.Matrix, count: int, run: graphroles.Run
    ) -> Iterator[tuple[graphroles.Matrix, float]]:
        """For each source: the cosines of each node's `count` most similar, and its weight."""
        from .neighbours import similar_nodes
        from .sources import latent_rows, split

        for rows, weight in split(graph, features):
            rows = latent_rows(rows, self.latent, run)
            yield similar_nodes(rows, count, self.search_effort, run), weight

    def layer_memory(self, nodes: int, edges: int, count: float) -> float:
        """The larger of the search (sorted rows and their index) and the walker's tables."""
        links = 2 * edges + count * nodes
        return max(nodes * (8 * ASSUMED_COLUMNS + 24 * count), 44 * links)


@graphroles.hookimpl
def graphroles_features() -> list[graphroles.Features]:
    return [Attributes()]
