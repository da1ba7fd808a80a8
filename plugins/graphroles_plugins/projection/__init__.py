"""The plain encoder: a linear map of the feature rows."""

from __future__ import annotations

import graphroles
from graphroles import option


class Projection(graphroles.FeatureEncoder):
    """Centres and scales the features, and keeps their principal components."""

    name = "projection"
    standardise: bool = option(True, "Give every column the same spread first.")
    width: int = option(64, "The most dimensions to keep, unless a number is given.", at_least=1)

    def fit(self, sample: graphroles.Sample, run: graphroles.Run) -> graphroles.State:
        from .axes import fit_axes

        return fit_axes(sample, self.standardise, run.dimensions or self.width)

    def transform(self, features: graphroles.Matrix, state: graphroles.State) -> graphroles.Array:
        vectors: graphroles.Array = features @ state["axes"] - state["centre"]
        return vectors


@graphroles.hookimpl
def graphroles_encoders() -> list[graphroles.FeatureEncoder]:
    return [Projection()]
