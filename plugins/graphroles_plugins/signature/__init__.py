"""signature: typed, directed local statistics, in linear time and with nothing left to chance."""

from __future__ import annotations

import graphroles
from graphroles import option


class Statistics(graphroles.Features):
    """Degrees by type and direction, weights, labels, triangles and cores, over a few hops."""

    name = "statistics"
    uses = ("direction", "weights", "types", "labels")
    node_labels: bool = option(True, "Use the labels of a node and of its neighbours.")

    def fit(self, graph: graphroles.Graph, run: graphroles.Run) -> graphroles.State:
        from .schema import fit_schema

        return fit_schema(graph, self.node_labels)

    def compute(
        self, graph: graphroles.Graph, state: graphroles.State, run: graphroles.Run
    ) -> graphroles.Matrix:
        from .schema import schema_columns
        from .shape import signature_rows

        return signature_rows(graph, list(schema_columns(graph, state, run)), run)

    def memory(self, nodes: int, edges: int, dimensions: int) -> float:
        return nodes * 250


@graphroles.hookimpl
def graphroles_methods() -> list[graphroles.Method]:
    return [
        graphroles.Method(
            name="signature",
            summary="Local statistics by type, direction and label: the default",
            features=Statistics(),
            encoder="projection",
            options={"standardise": False},
            follows_direction=True,
        )
    ]
