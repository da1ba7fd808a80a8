"""ReFeX (Henderson et al., KDD 2011): the features that RolX and RESD share."""

from __future__ import annotations

import graphroles

from .bins import logarithmic_tops as logarithmic_tops
from .options import RefexOptions


class Refex(RefexOptions):
    """Statistics of each node's egonet, then their sums and means over neighbours, recursively."""

    name = "refex"

    def check(self) -> None:
        if not self.statistics:
            raise graphroles.OptionError(
                "The option statistics is empty. Name one, such as degree."
            )

    def fit(self, graph: graphroles.Graph, run: graphroles.Run) -> graphroles.State:
        from .pruning import choose_columns

        return choose_columns(graph, self, run)

    def compute(
        self, graph: graphroles.Graph, state: graphroles.State, run: graphroles.Run
    ) -> graphroles.Matrix:
        from .columns import aggregates, egonet_statistics, joined

        rounds = [egonet_statistics(graph, self.statistics, run)]
        for number in range(1, len(state) + 1):
            rounds.append(aggregates(graph, rounds[-1], run, state[f"round{number}"]))
        return run.local.stack(joined, graph.node_count, rounds, self.log)

    def memory(self, nodes: int, edges: int, dimensions: int) -> float:
        columns = min(self.max_columns, len(self.statistics) * (2 ** (self.rounds + 1) - 1))
        return 6 * nodes * columns  # two float32 copies of the three quarters that may survive


@graphroles.hookimpl
def graphroles_features() -> list[graphroles.Features]:
    return [Refex()]
