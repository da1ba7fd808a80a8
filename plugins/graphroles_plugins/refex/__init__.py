"""ReFeX (Henderson et al., KDD 2011): the features that RolX and RESD share."""

from __future__ import annotations

from typing import Literal

import graphroles
from graphroles import option

Statistic = Literal[
    "degree", "inside", "leaving", "volume", "inside_share", "outside_share", "clustering"
]


class Refex(graphroles.Features):
    """Statistics of each node's egonet, then their sums and means over neighbours, recursively."""

    name = "refex"
    statistics: tuple[Statistic, ...] = option(
        ("degree", "inside", "leaving", "inside_share", "clustering"),
        "What is measured in each egonet.",
    )
    rounds: int = option(3, "The most rounds of recursion.", at_least=0, at_most=10)
    pruning: Literal["novelty", "parents", "bins"] = option(
        "novelty",
        "Drop a new column that correlates with any kept one (novelty) or with one of the last "
        "round (parents), or whose logarithmic bins match an older one's (bins).",
    )
    correlation: float = option(
        0.95, "The most that a kept column may correlate.", above=0, at_most=1
    )
    max_columns: int = option(48, "Recursion stops at this many columns.", at_least=8)
    log: bool = option(True, "Give, and prune by, log(1 + value).")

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
