"""The baseline that every other method has to beat."""

from __future__ import annotations

import graphroles


class Degree(graphroles.Features):
    """The logarithm of a node's number of neighbours."""

    name = "degree"

    def compute(
        self, graph: graphroles.Graph, state: graphroles.State, run: graphroles.Run
    ) -> graphroles.Matrix:
        import numpy as np

        return np.log1p(graph.degrees)[:, None]


@graphroles.hookimpl
def graphroles_methods() -> list[graphroles.Method]:
    summary = "The logarithm of the degree: the baseline"
    return [
        graphroles.Method(name="degree", summary=summary, features=Degree(), encoder="projection")
    ]
