"""After COANE: walks that keep within communities, joined with the topics of the text on them.

The paper's outline is known to us, but not its formulas. The margin and its schedule are our own.
"""

from __future__ import annotations

from dataclasses import replace

import graphroles

from ..ppmi import FOR_COMMUNITIES
from ..skipgram import AS_PUBLISHED
from .options import MarginOptions

MAX_DRAWS = 1e13  # more than a day's sampling on a few cores


class Margin(MarginOptions):
    """Walks that avoid crossing between the communities that a topic model finds in them."""

    name = "margin"
    needs = "any"
    uses = ("direction", "weights")

    def memory(self, nodes: int, edges: int, dimensions: int) -> float:
        draws = nodes * self.rounds * self.round_length * self.round_sweeps
        if draws > MAX_DRAWS:
            raise graphroles.LimitError(
                f"The community model would make {draws:.0e} draws for {nodes:,} nodes, which "
                "takes days. Use the default preset, or fewer rounds and sweeps."
            )
        model = nodes * (10 * self.round_length + 16 * self.communities)
        text = 12 * nodes * min(self.topics, dimensions // 2)
        return 2 * edges * 48 + max(model, text)

    def walker(
        self, graph: graphroles.Graph, features: graphroles.Matrix | None, run: graphroles.Run
    ) -> graphroles.Walker:
        from .margins import steered_links
        from .text import topic_part

        links = steered_links(self, graph.adjacency, run)
        walker = graphroles.Walker.over(links)
        if not (topics := min(self.topics, (run.dimensions or 0) // 2)):
            return walker
        return replace(walker, joined=topic_part(self, topics, features, links, walker, run))


RECONSTRUCTION = {
    "rescale": False,
    "margin_onset": 3,
    "margin_growth": 0.2,
    "rounds": 10,
    "round_length": 80,
    "round_sweeps": 20,
    "pooled_nodes": 10,
    "documents": 100_000,
    "document_words": 100,
    "topic_sweeps": 50,
    "unit": True,
}


@graphroles.hookimpl
def graphroles_methods() -> list[graphroles.Method]:
    return [
        graphroles.Method(
            name="coane",
            summary="Communities from links, joined with the topics of their text",
            citation="After Gao, Gong, Xie and Zhong, Community-Oriented Attributed Network "
            "Embedding, Knowledge-Based Systems 2020",
            finds="communities",
            features="attributes",
            walks=Margin(),
            encoder="ppmi",
            options=FOR_COMMUNITIES,
            presets={"paper": AS_PUBLISHED | RECONSTRUCTION},
            dimensions=128,
        )
    ]
