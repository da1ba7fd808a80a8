"""RolX: ReFeX features, factorised into non-negative memberships of a few roles."""

from __future__ import annotations

import graphroles

from .options import NmfOptions

CITATION = (
    "Henderson, Gallagher, Eliassi-Rad, Tong, Basu, Akoglu, Koutra, Faloutsos and Li. "
    "RolX: structural role extraction & mining in large graphs. KDD 2012."
)
PAPER = {
    "statistics": ("degree", "inside", "leaving"),
    "rounds": 10,
    "pruning": "bins",
    "max_columns": 512,
    "log": False,
    "factors": 8,
    "description_length": True,
    "balance": False,
    "iterations": 200,
    "representatives": 2**31,
}
BYTES_PER_ROW = 4 * 8 * 48  # a few float64 copies of ReFeX's default columns


class Nmf(NmfOptions):
    """Non-negative matrix factorisation: a vector holds the node's membership of each factor."""

    name = "nmf"

    def fit(self, sample: graphroles.Sample, run: graphroles.Run) -> graphroles.State:
        from .factors import fit_factors

        return fit_factors(sample, self, run)

    def transform(self, features: graphroles.Matrix, state: graphroles.State) -> graphroles.Array:
        from .memberships import memberships

        return memberships(features, state)

    def memory(self, nodes: int, edges: int, dimensions: int) -> float:
        return min(nodes, self.representatives) * (BYTES_PER_ROW + 32 * dimensions)


@graphroles.hookimpl
def graphroles_methods() -> list[graphroles.Method]:
    return [
        graphroles.Method(
            name="rolx",
            summary="Soft memberships of a few roles, from recursive egonet statistics",
            citation=CITATION,
            features="refex",
            encoder=Nmf(),
            presets={"paper": PAPER},
        )
    ]
