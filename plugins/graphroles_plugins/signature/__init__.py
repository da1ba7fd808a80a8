"""signature: a node's shape and its measures, in linear time and with nothing left to chance."""

from __future__ import annotations

import graphroles
from graphroles import option


class Statistics(graphroles.Features):
    """The shape around a node, and its measures of counts, amounts, times, kinds and attributes."""

    name = "statistics"
    uses = ("direction", "weights", "times", "types", "labels", "attributes")
    needs_attributes = False
    node_labels: bool = option(True, "Use the kinds of a node and of its neighbours.")

    def fit(self, graph: graphroles.Graph, run: graphroles.Run) -> graphroles.State:
        from .measured import fit_measures

        return fit_measures(graph, self.node_labels, run)

    def compute(
        self, graph: graphroles.Graph, state: graphroles.State, run: graphroles.Run
    ) -> graphroles.Matrix:
        from .measured import measured_columns
        from .released import released_columns
        from .shape import signature_rows, weighted

        released = "usual_weight" in state
        weighed = state["usual_weight" if released else "amount"] > 0
        if weighed and graph.weights is None and graph.edge_count:
            raise graphroles.InputError(
                "The model was fitted on weights. Give --weight for this graph too."
            )
        if released:
            tables = [weighted(each) for each in released_columns(graph, state, run)]
            return signature_rows(graph, lambda block: [table[block] for table in tables], run)
        return signature_rows(graph, measured_columns(graph, state, run), run)

    def memory(self, nodes: int, edges: int, dimensions: int) -> float:
        return nodes * 250


@graphroles.hookimpl
def graphroles_methods() -> list[graphroles.Method]:
    return [
        graphroles.Method(
            name="signature",
            summary="Shape, counts, amounts, times and flow, by type and direction: the default",
            features=Statistics(),
            encoder="projection",
            options={"standardise": False},
            follows_direction=True,
        )
    ]
