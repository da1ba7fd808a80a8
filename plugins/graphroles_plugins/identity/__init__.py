"""The encoder for features that are vectors already."""

from __future__ import annotations

import graphroles

WIDEST = 4096  # the widest vector that Neo4j can index


class Identity(graphroles.FeatureEncoder):
    """Keeps the features as they are or, in fewer dimensions, the columns that vary most."""

    name = "identity"

    def fit(self, sample: graphroles.Sample, run: graphroles.Run) -> graphroles.State:
        import numpy as np

        rows, shares = sample.features.astype(float), sample.weights / sample.weights.sum()
        variances = shares @ (rows * rows) - (shares @ rows) ** 2
        varied = np.argsort(-variances, kind="stable")[: run.dimensions or WIDEST]
        return {"columns": np.sort(varied)}

    def transform(self, features: graphroles.Matrix, state: graphroles.State) -> graphroles.Array:
        whole = len(state["columns"]) == features.shape[1]
        return graphroles.dense(features if whole else features[:, state["columns"]])


@graphroles.hookimpl
def graphroles_encoders() -> list[graphroles.FeatureEncoder]:
    return [Identity()]
